// What both the commands and the Testing view's buttons ask of a server.
import * as vscode from 'vscode';
import type { Batch } from '#schema';
import { LSPErrorCodes, ResponseError } from 'vscode-languageclient/node';
import { asNotice, messageOf } from './text';
import type { Part, Target } from './workspace';

export function showingErrors<Args extends unknown[]>(action: (...args: Args) => unknown) {
  return async (...args: Args): Promise<void> => {
    try {
      await action(...args);
    } catch (error) {
      if (error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled) return;
      void vscode.window.showErrorMessage(asNotice(`Live Test Runner: ${messageOf(error)}`));
    }
  };
}

export async function startTesting({ root, project }: Part): Promise<void> {
  await root.command('start', { project });
  if (root.state?.status.state === 'paused') await root.command('resume');
}

/** Without `all`, a target that names no test runs only what is out of date or red. */
export function runTests(target: Target, all: boolean, token?: vscode.CancellationToken) {
  const { root, project, ids } = target;
  return root.command<Batch>('run', ids ? { ids } : { project, all }, token);
}

/** For what cannot take a whole project, nor several roots. */
export function single(targets: Target[]): Target & { ids: string[] } {
  const [target] = targets;
  if (targets.length !== 1 || !target.ids)
    throw new Error('choose one test, suite or test file for this');
  return { ...target, ids: target.ids };
}

export async function debugTests(targets: Target[]): Promise<void> {
  const { root, ids } = single(targets);
  const configuration = await root.command<vscode.DebugConfiguration>('debug', { ids });
  await vscode.debug.startDebugging(root.folder, configuration);
}
