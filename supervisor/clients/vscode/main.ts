// The extension's entry. It only draws: all that it shows comes from `ltrctl lsp`.
import * as vscode from 'vscode';
import { registerCommands } from './commands';
import { CoverageView } from './coverage';
import { registerDecorations } from './decorations';
import { Explorer } from './explorer';
import { Feed } from './feed';
import { Logs } from './logs';
import { platformProblem } from './platform';
import { registerProfiles } from './profiles';
import { ResultsPanel } from './results';
import { Runs } from './runs';
import { registerStatusBar } from './statusBar';
import { registerTimeline } from './timeline/replay';
import { Workspace } from './workspace';

let workspace: Workspace | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const problem = platformProblem(context.extension.packageJSON, process);
  if (problem) return refuse(context, problem);

  const logs = new Logs(context);
  workspace = new Workspace(context, logs.main);
  const controller = vscode.tests.createTestController('livetest', 'Live Test Runner');
  const coverage = new CoverageView(context, workspace);
  const runs = new Runs(context, controller, workspace, coverage);
  const explorer = new Explorer(context, controller, workspace, new Feed(controller, runs));
  const results = new ResultsPanel(context, workspace);
  context.subscriptions.push(controller);

  logs.follow(workspace);
  registerProfiles(controller, { workspace, explorer, runs, coverage });
  registerCommands(context, { workspace, explorer, results, coverage, logs });
  registerDecorations(context, workspace, coverage);
  registerStatusBar(context, workspace);
  registerTimeline(context, workspace);
  workspace.open();
}

export async function deactivate(): Promise<void> {
  await workspace?.close();
}

/** Says why nothing works: now, and at each command. */
function refuse(context: vscode.ExtensionContext, problem: string): void {
  const tell = () => void vscode.window.showWarningMessage(problem);
  for (const { command } of context.extension.packageJSON.contributes.commands)
    context.subscriptions.push(vscode.commands.registerCommand(command, tell));
  void vscode.commands.executeCommand('setContext', 'livetest.mode', 'unsupported');
  tell();
}
