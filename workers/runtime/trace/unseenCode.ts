// What stands in for the reads of a process, a thread or an addon that a config, a transformer, a
// preload or a global setup starts.
import type * as wire from '#schema';
import { isToolFile } from './callers';
import { historyInputs, readsOnlyHistory } from './git';
import { toPath } from './paths';
import type { Origin } from './recorder';

/** How packages tell glibc from musl, to choose their addon. */
const LIBC_PROBE = /^(which |command -v )?(\S*\/)?(ldd|getconf)\b/;

/** `standIn` is for all that such code may have read of the workspace. */
export function inputsOfCommand(origin: Origin, standIn: wire.InputKind): wire.Input[] {
  const { line = '', folder = '.' } = origin;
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

/** A known tool reads only what its adapter declares. */
export function inputsOfUnseenCode(origin: Origin): wire.Input[] {
  if (isToolFile(origin.file ?? '') || LIBC_PROBE.test(origin.line ?? '')) return [];
  return inputsOfCommand(origin, 'unseen');
}
