// The commands of the manifest. Lenses, the Testing view's menus and the palette all call them.
import * as vscode from 'vscode';
import { debugTests, runTests, showingErrors, single, startTesting } from './actions';
import type { CoverageView } from './coverage';
import type { Explorer } from './explorer';
import type { Logs } from './logs';
import { nodesOf } from './nodes';
import type { ResultsPanel } from './results';
import type { Root } from './root';
import { pickProject, pickRoot, showMenu } from './switcher';
import { openTimeline } from './timeline/replay';
import type { Target, Workspace } from './workspace';

interface Views {
  workspace: Workspace;
  explorer: Explorer;
  results: ResultsPanel;
  coverage: CoverageView;
  logs: Logs;
}

/** What a command is called with: by a lens, by the menu of a test or a failure, or with nothing. */
export type Argument =
  { root: string; ids?: string[] } | vscode.TestItem | { test: vscode.TestItem } | undefined;

/** The tests that an argument names; without one, the test, suite or file at the cursor. */
export function testsOf(
  views: Pick<Views, 'workspace' | 'explorer'>,
  argument: Argument,
): Target[] {
  return namedBy(views, argument) ?? atCursor(views.workspace);
}

function namedBy(views: Pick<Views, 'workspace' | 'explorer'>, argument: Argument) {
  if (argument && 'test' in argument) return views.explorer.targets([argument.test]);
  if (argument && 'children' in argument) return views.explorer.targets([argument]);
  const root = views.workspace.roots.find(({ path }) => path === argument?.root);
  return root && [{ root, ids: argument?.ids }];
}

function atCursor(workspace: Workspace): Target[] {
  const editor = vscode.window.activeTextEditor;
  const place = editor && workspace.locate(editor.document.uri);
  const file = place?.root.files.get(place.path);
  if (!editor || !place || !file) throw new Error('put the cursor in a test file first');
  const cursor = editor.selection.active.line + 1;
  const around = [...nodesOf(file)].filter(
    ({ line = Infinity, endLine = line }) => line <= cursor && cursor <= endLine,
  );
  // A template's cases share its lines.
  const node = around.find(({ template }) => template) ?? around.at(-1);
  return [{ root: place.root, ids: [node?.id ?? file.path] }];
}

async function copyReport(roots: Root[], logs: Logs): Promise<void> {
  const ask = (root: Root) => root.request<{ report: string }>('livetest/report', {});
  const answers = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: 'Checking the projects' },
    () => Promise.all(roots.map(ask)),
  );
  const content = [...answers.map(({ report }) => report), `Editor: ${logs.versions}\n`].join('\n');
  await vscode.env.clipboard.writeText(content);
  const document = await vscode.workspace.openTextDocument({ language: 'markdown', content });
  await vscode.window.showTextDocument(document);
  void vscode.window.showInformationMessage(
    'Copied. Check it for private things before you share it.',
  );
}

async function toggleRunOnType(): Promise<void> {
  const settings = vscode.workspace.getConfiguration('livetest');
  await settings.update('runOnType', !settings.get('runOnType'), vscode.ConfigurationTarget.Global);
}

export function registerCommands(context: vscode.ExtensionContext, views: Views): void {
  const { workspace, explorer, results, coverage, logs } = views;
  const parts = (argument?: Argument): Target[] => {
    if (workspace.roots.length === 0) throw new Error('no open folder has a package.json');
    return namedBy(views, argument) ?? workspace.shown;
  };
  const each = (targets: Target[], action: (target: Target) => Promise<unknown>) =>
    Promise.all(targets.map(action));
  const saveAndRun = async (targets: Target[], action: (target: Target) => Promise<unknown>) => {
    // As VS Code's own Run buttons do.
    if (vscode.workspace.getConfiguration('testing').get('saveBeforeTest'))
      await vscode.workspace.saveAll();
    return each(targets, action);
  };
  const attached = (targets: Target[]) => targets.filter(({ root }) => root.attached);
  const everywhere = () => attached(workspace.roots.map((root) => ({ root })));
  const send = (name: string) => (target: Target) => target.root.command(name);

  const commands: Record<string, (argument?: Argument) => unknown> = {
    start: (argument) => each(parts(argument), startTesting),
    stop: (argument) =>
      each(attached(parts(argument)), ({ root, project }) => root.command('stop', { project })),
    stopAll: () => each(everywhere(), send('stop')),
    restart: () => each(parts(), send('restart')),
    pause: (argument) => each(attached(parts(argument)), send('pause')),
    resume: (argument) => each(attached(parts(argument)), send('resume')),
    runAffected: () => saveAndRun(parts(), send('runAffected')),
    run: (argument) => saveAndRun(testsOf(views, argument), (target) => runTests(target, true)),
    debug: (argument) => debugTests(testsOf(views, argument)),
    timeline: (argument) => openTimeline(testsOf(views, argument)),
    updateSnapshots: (argument) =>
      saveAndRun(testsOf(views, argument), ({ root, project, ids }) =>
        root.command('updateSnapshots', { project, ids }),
      ),
    results: (argument) => results.show(single(testsOf(views, argument))),
    showCoverage: () => coverage.setShown(true),
    hideCoverage: () => coverage.setShown(false),
    toggleRunOnType,
    menu: () => showMenu(workspace),
    selectProject: () => pickProject(workspace, explorer),
    selectRoot: pickRoot,
    showLog: () => logs.main.show(true),
    showTiming: () => logs.timing.show(true),
    copyReport: () => copyReport(workspace.roots, logs),
  };
  for (const [name, command] of Object.entries(commands)) {
    const handle = showingErrors((argument?: Argument) =>
      workspace.ready.then(() => command(argument)),
    );
    context.subscriptions.push(vscode.commands.registerCommand(`livetest.${name}`, handle));
  }
}
