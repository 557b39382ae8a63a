// Keeps what a transformer makes of unsaved text off the disk: generated files, and caches that
// go by the saved file's time. Each path that it changes gets a stand-in, which only this process
// sees. It lies below the tracer, which so records the paths that were named.
import fs from 'node:fs';
import { around, binding } from './intercept';
import { basename, isIgnored, join, toPath } from './paths';
import { peek } from './peek';
import { isRecording, unseen } from './recorder';

const { copyFileSync, mkdirSync, mkdtempSync } = fs;
const { O_CREAT, O_RDWR, O_TRUNC, O_WRONLY } = fs.constants;

type Changes = (args: unknown[]) => number[];

export function opensToWrite(flags: unknown): boolean {
  return ((flags as number) & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) !== 0;
}

function each(names: string, changes: Changes): [string, Changes][] {
  return names.split(' ').map((name) => [name, changes]);
}

/** By the name of the native function: the places of the arguments whose paths it changes. */
const CHANGES = new Map<string, Changes>([
  ...each('open openFileHandle readFileUtf8', ([, flags]) => (opensToWrite(flags) ? [0] : [])),
  ...each('writeFileUtf8 WriteFileJob mkdir mkdtemp unlink rmSync rmdir', () => [0]),
  ...each('chmod chown lchown utimes lutimes', () => [0]),
  ...each('copyFile cpSyncOverrideFile cpSyncCopyDir symlink', () => [1]),
  ...each('rename link', () => [0, 1]),
  ...each(
    'ReadFileJob access existsSync stat lstat readlink realpath internalModuleStat',
    () => [],
  ),
]);

const standIns = new Map<string, string>();
let folder: string | undefined;

function makeStandIn(path: string, prefix: string): string {
  folder ??= mkdtempSync(`${prefix}written-`);
  const standIn = join(folder, `${standIns.size}-${basename(path).slice(-64)}`);
  const found = peek(path);
  if (found?.isDirectory()) mkdirSync(standIn);
  else if (found?.isFile()) copyFileSync(path, standIn);
  standIns.set(path, standIn);
  return standIn;
}

function redirect(args: unknown[], changed: number[], prefix: string): void {
  for (const place of isRecording() ? changed : []) {
    const path = toPath(args[place]);
    if (path === undefined || isIgnored(path) || path.startsWith(prefix)) continue;
    args[place] = standIns.get(path) ?? unseen(() => makeStandIn(path, prefix));
  }
  if (standIns.size > 0) args[0] = standIns.get(toPath(args[0]) ?? '') ?? args[0];
}

/** Their names start with `prefix`. Nothing changes until the function that it returns is called. */
export function prepareStandIns(prefix: string): () => void {
  const native = binding('fs');
  let begun = false;
  const divert = (owner: object, name: string, changes: Changes): void =>
    around(owner, name, (call, args) => {
      if (begun) redirect(args, changes(args), prefix);
      return call();
    });
  for (const name of Object.keys(native)) {
    // Node 20.8 and 20.9 have separate functions for some synchronous forms.
    const changes = CHANGES.get(name) ?? CHANGES.get(name.replace(/Sync$/, ''));
    if (changes === undefined) continue;
    if (/^[a-z]/.test(name)) divert(native, name, changes);
    else divert(native[name].prototype, 'run', changes);
  }
  return () => (begun = true);
}
