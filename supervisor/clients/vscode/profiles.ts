// What the Testing view's own buttons do: run, run continuously, debug, and show coverage.
import * as vscode from 'vscode';
import type { Batch } from '#schema';
import { debugTests, runTests, showingErrors, startTesting } from './actions';
import type { CoverageView } from './coverage';
import type { Explorer } from './explorer';
import { describeBatch } from './logs';
import type { Runs } from './runs';
import type { Target, Workspace } from './workspace';

interface Views {
  workspace: Workspace;
  explorer: Explorer;
  runs: Runs;
  coverage: CoverageView;
}

export function registerProfiles(controller: vscode.TestController, views: Views): void {
  const { workspace, explorer, runs, coverage } = views;
  const targetsOf = ({ include, exclude }: vscode.TestRunRequest): Target[] =>
    include || exclude?.length
      ? explorer.targets(include ?? explorer.projects, exclude)
      : workspace.roots.map((root) => ({ root }));

  const run = (request: vscode.TestRunRequest, token: vscode.CancellationToken, all: boolean) =>
    runs.during(request, async (testRun) => {
      const tell = (batch: Batch) => testRun.appendOutput(`${describeBatch(batch)}\r\n`);
      for (const target of targetsOf(request)) tell(await runTests(target, all, token));
    });

  const continuously = async (request: vscode.TestRunRequest, token: vscode.CancellationToken) => {
    const targets = targetsOf(request);
    const leave = ({ root, project }: Target) =>
      project ? root.command('stop', { project }) : root.command('pause');
    token.onCancellationRequested(showingErrors(() => Promise.all(targets.map(leave))));
    await Promise.all(targets.map(startTesting));
  };

  const add = (
    kind: keyof typeof vscode.TestRunProfileKind,
    handle: (request: vscode.TestRunRequest, token: vscode.CancellationToken) => Promise<void>,
  ) => {
    const profile = controller.createRunProfile(
      kind,
      vscode.TestRunProfileKind[kind],
      showingErrors(handle),
      true,
    );
    profile.loadDetailedCoverage = (_, file) => coverage.detail(file);
    return profile;
  };

  runs.profile = add('Run', (request, token) =>
    request.continuous ? continuously(request, token) : run(request, token, true),
  );
  runs.profile.supportsContinuousRun = true;
  add('Debug', (request) => debugTests(targetsOf(request)));
  add('Coverage', async (request, token) => {
    await coverage.setShown(true);
    await run(request, token, false);
  });
}
