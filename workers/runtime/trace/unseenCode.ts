// What stands in for the reads of a process, a thread or an addon that a config, a transformer, a
// preload or a global setup starts.
import type * as wire from '#schema';
import { callers, isToolFile, principals } from './callers';
import { historyInputs, readsOnlyHistory } from './git';
import { isAbsolute, toPath } from './paths';
import type { Command } from './recorder';

/** How packages tell glibc from musl, to choose their addon. */
const LIBC_PROBE = /^(which |command -v )?(\S*\/)?(ldd|getconf)\b/;

/** `standIn` is for all that such code may have read of the workspace. */
export function inputsOfCommand(command: Command | undefined, standIn: wire.InputKind) {
  const { line = '', folder = '.' } = command ?? {};
  const history = (withIndex: boolean): wire.Input[] => [
    ...historyInputs(toPath(folder)!, withIndex),
  ];
  if (readsOnlyHistory(line)) return history(false);
  const anything: wire.Input[] = [
    { kind: standIn, key: '' },
    { kind: 'env', key: '*' },
  ];
  return /\bgit\b/.test(line) ? [...anything, ...history(true)] : anything;
}

/** Call it while the code is being started. A known tool reads only what its adapter declares. */
export function inputsOfUnseenCode(detail: string, command: Command | undefined): wire.Input[] {
  const starter = isAbsolute(detail) ? detail : principals(callers())[0];
  if (isToolFile(starter ?? '') || LIBC_PROBE.test(command?.line ?? '')) return [];
  return inputsOfCommand(command, 'unseen');
}
