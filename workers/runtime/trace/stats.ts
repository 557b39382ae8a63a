// Notices when the workspace's code reads a stat's permissions, owner or times. Most stats are
// taken for the kind or the size, and must not make a checkout or a `touch` rerun their tests.
import fs from 'node:fs';
import type * as wire from '#schema';
import { callersOf, type Hook, packageOf, principals } from './callers';
import { isInPackage } from './paths';
import { peek, peekRealPath } from './peek';
import { record } from './recorder';

/** Node assigns these before `ino`, which tells whose stat it is, */
const EARLY_FIELDS = ['mode', 'nlink', 'uid', 'gid'];
/** and these after it. */
const TIMES = ['mtime', 'ctime', 'birthtime'].flatMap((name) => [name, `${name}Ms`, `${name}Ns`]);
/** Node's own uses of the fields, as in `isFile()`. */
const NODES_READERS = /(^|\.)(_checkModeProperty|BigIntStats|is[A-Z]\w+)$/;
const ASSERTIONS = /^(expect|chai)$/;
const OPEN = { enumerable: true, configurable: true };

const { defineProperty } = Object;
const pathsByInode = new Map<number, Set<string>>();
const watched = new WeakMap<object, Set<string>>();

function isReadByUser(hook: Hook): boolean {
  const sites = callersOf(hook);
  const [first] = sites;
  if (
    first?.getFileName()!.startsWith('node:') &&
    NODES_READERS.test(first.getFunctionName() ?? '')
  )
    return false;
  const reader = principals(sites).find((file) => !ASSERTIONS.test(packageOf(file) ?? ''));
  return reader !== undefined && reader !== __filename && !isInPackage(reader);
}

function define(stats: object, name: string, value: unknown): void {
  const paths = watched.get(stats);
  if (paths === undefined) {
    defineProperty(stats, name, { ...OPEN, value, writable: true });
    return;
  }
  const kind: wire.InputKind = name === 'mode' ? 'mode' : 'status';
  const get = (): unknown => {
    if (isReadByUser(get)) for (const path of paths) record(kind, path);
    return value;
  };
  defineProperty(stats, name, { ...OPEN, get, set: (next: unknown) => (value = next) });
}

/** On the prototype that both classes of stats share, these take the constructors' assignments. */
function takeAssignments(): void {
  const shared = Object.getPrototypeOf(fs.Stats.prototype) as object;
  for (const name of ['ino', ...TIMES]) {
    defineProperty(shared, name, {
      configurable: true,
      set(this: Record<string, unknown>, value: unknown) {
        const paths = name === 'ino' ? pathsByInode.get(Number(value)) : undefined;
        if (paths !== undefined) {
          for (const early of EARLY_FIELDS) {
            const before = this[early];
            watched.set(this, paths);
            define(this, early, before);
          }
        }
        define(this, name, value);
      },
    });
  }
}

/** A stat of this path is about to be taken. */
export function watchStatsOf(path: string): void {
  const found = peek(path);
  const target = found?.isSymbolicLink() ? peek(peekRealPath(path) ?? path) : undefined;
  for (const { ino } of [found ?? [], target ?? []].flat()) {
    if (pathsByInode.size === 0) takeAssignments();
    pathsByInode.set(ino, (pathsByInode.get(ino) ?? new Set<string>()).add(path));
  }
}
