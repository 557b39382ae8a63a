// The counts in the status bar, and the mode that decides which buttons and commands show.
import * as vscode from 'vscode';
import { isRed } from './nodes';
import { summarize, type Mode, type Summary } from './summary';
import { asLabel, formatTotals } from './text';
import type { Part, Workspace } from './workspace';

function activity(mode: Mode, parts: Part[]): string | false {
  const sum = (key: 'done' | 'planned') =>
    parts.reduce((all, { root }) => all + (root.state?.[key] ?? 0), 0);
  if (mode === 'stopped') return '$(play) Start Testing';
  if (mode === 'paused') return '$(debug-pause) Paused';
  if (mode === 'starting') return '$(sync~spin) Starting';
  return sum('planned') > 0 && `$(sync~spin) ${sum('done')}/${sum('planned')}`;
}

/** Also for what fails outside any test, such as a file that does not load. */
function isFailing({ root, project }: Part): boolean {
  if (project !== undefined)
    return [...root.files.values()].some((file) => file.project === project && isRed(file.state));
  const status = root.state?.status.status;
  return status === 'failed' || status === 'errored';
}

function tooltip(workspace: Workspace, { problems }: Summary): string {
  const projects = workspace.roots.flatMap(({ state }) => state?.projects ?? []);
  const lines = projects.map(({ name, totals }) => `${name}: ${formatTotals(totals)}`);
  return ['Live Test Runner', ...lines, ...problems].join('\n');
}

export function registerStatusBar(context: vscode.ExtensionContext, workspace: Workspace): void {
  const item = vscode.window.createStatusBarItem('tests', vscode.StatusBarAlignment.Left, 10);
  item.name = 'Live Test Runner';
  let shownMode: Mode | undefined;

  const draw = () => {
    const { shown, chosen, roots } = workspace;
    const summary = summarize(shown);
    const { mode, totals, problems } = summary;
    const red = totals.failed > 0 || problems.length > 0 || shown.some(isFailing);
    const stale =
      totals.tests > 0 && totals.stale > 0 && !shown.some(({ root }) => root.state?.planned);
    item.text = [
      '$(beaker)',
      chosen && asLabel(chosen.project),
      totals.passed > 0 && `$(check) ${totals.passed}`,
      red && `$(error) ${totals.failed || ''}`.trim(),
      totals.skipped > 0 && `$(debug-step-over) ${totals.skipped}`,
      stale && `$(history) ${totals.stale} stale`,
      activity(mode, shown),
    ]
      .filter(Boolean)
      .join(' ');
    item.tooltip = tooltip(workspace, summary);
    item.accessibilityInformation = { label: `Tests ${mode}: ${formatTotals(totals)}` };
    item.command = mode === 'stopped' ? 'livetest.start' : 'livetest.menu';
    item.backgroundColor =
      red && mode !== 'stopped'
        ? new vscode.ThemeColor('statusBarItem.errorBackground')
        : undefined;
    if (roots.some(({ files, attached }) => attached || files.size > 0)) item.show();
    else item.hide();
    if (mode !== shownMode)
      void vscode.commands.executeCommand('setContext', 'livetest.mode', mode);
    shownMode = mode;
  };
  context.subscriptions.push(item, workspace.onDidChangeState(draw));
}
