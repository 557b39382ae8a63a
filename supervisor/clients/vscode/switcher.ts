// The lists to pick from: the status bar's menu, the projects, and the root to pin.
import { dirname, relative } from 'node:path';
import * as vscode from 'vscode';
import type { Explorer } from './explorer';
import { summarize } from './summary';
import { asLabel, formatTotals } from './text';
import type { Part, Workspace } from './workspace';

export async function showMenu(workspace: Workspace): Promise<void> {
  const paused = summarize(workspace.shown).mode === 'paused';
  const rows = [
    ['$(output) Show Results', 'livetest.resultsPanel.focus'],
    ['$(list-tree) Show Tests', 'workbench.view.testing.focus'],
    ['$(project) Select Project', 'livetest.selectProject'],
    ['$(run-all) Run Affected Tests Now', 'livetest.runAffected'],
    paused
      ? ['$(debug-continue) Resume', 'livetest.resume']
      : ['$(debug-pause) Pause', 'livetest.pause'],
    ['$(debug-stop) Stop', 'livetest.stop'],
    ['$(list-flat) Show Log', 'livetest.showLog'],
  ];
  const items = rows.map(([label, command]) => ({ label, command }));
  const picked = await vscode.window.showQuickPick(items, { title: 'Live Test Runner' });
  if (picked) await vscode.commands.executeCommand(picked.command);
}

export async function pickProject(workspace: Workspace, explorer: Explorer): Promise<void> {
  const row = (label: string, parts: Part[], where?: string) => {
    const { mode, totals } = summarize(parts);
    const icon = mode === 'stopped' ? 'circle-outline' : totals.failed > 0 ? 'error' : 'pass';
    const description = [where, mode, formatTotals(totals)].filter(Boolean).join(' · ');
    return { label: `$(${icon}) ${asLabel(label)}`, description: asLabel(description) };
  };
  const { roots } = workspace;
  const projects = roots.flatMap((root) =>
    (root.state?.projects ?? []).map(({ name }) => {
      const part = { root, project: name };
      return { ...row(name, [part], roots.length > 1 ? root.folder.name : undefined), part };
    }),
  );
  const everything = roots.map((root) => ({ root }));
  const picked = await vscode.window.showQuickPick(
    [{ ...row('All projects', everything), part: undefined }, ...projects],
    { placeHolder: 'The project for the status bar, the results, Start and Stop' },
  );
  if (!picked) return;
  await workspace.choose(picked.part);
  if (picked.part) await explorer.reveal(picked.part);
}

export async function pickRoot(): Promise<void> {
  const first = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  if (!first) throw new Error('open a folder first');
  const manifests = await vscode.workspace.findFiles('**/package.json', '**/node_modules/**');
  const folders = manifests.map(({ fsPath }) => relative(first, dirname(fsPath)) || '.').sort();
  const picked = await vscode.window.showQuickPick(
    [
      { label: '$(search) Detect all projects', path: undefined },
      ...folders.map((path) => ({ label: `$(folder) ${asLabel(path)}`, path })),
    ],
    { placeHolder: 'The one folder to test' },
  );
  if (picked)
    await vscode.workspace.getConfiguration('livetest').update('projectRoot', picked.path);
}
