// Traces the file system below `node:fs`, where the sync, callback, promise and stream forms of an
// operation meet. The public functions stay Node's own, so tests can spy on them and replace them.
import fs from 'node:fs';
import { callers, isFinderFile, principals } from './callers';
import { isClaimedRead } from './claims';
import { around, before, beforeNew, binding } from './intercept';
import { canOverwrite, peek, peekLink, peekNames } from './peek';
import { dirname, isInPackage, join, ownFile, resolve, toPath, upwards } from './paths';
import { isRecording, record, recordEffect, recordWrite } from './recorder';
import { watchStatsOf } from './stats';

type Listener = (path: string, ...rest: unknown[]) => void;

const { COPYFILE_EXCL, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY } = fs.constants;
const { R_OK, W_OK, X_OK } = fs.constants;

function readFile(path: string): void {
  if (!isClaimedRead(path)) record('file', path);
}

function readKind(path: string): void {
  record('kind', path);
}

function readFolder(path: string): void {
  record('folder', path);
}

/** Node builds these operations from stats, and gives their callers no sizes. */
function wantsOnlyKind(site: NodeJS.CallSite): boolean {
  const file = site.getFileName()!;
  if (file === 'node:fs') return /^(realpath|LOOP|rm)/.test(site.getFunctionName() ?? '');
  return /^node:internal\/fs\/(rimraf|cp|glob|utils)/.test(file);
}

/** Sizes and times follow the bytes. Resolvers look only at the kind, and stat a great deal. */
function readStatus(path: string): void {
  readKind(path);
  if (isInPackage(path)) return;
  const sites = callers();
  if (sites.some(wantsOnlyKind) || isFinderFile(principals(sites)[0] ?? '')) return;
  readFile(path);
  watchStatsOf(path);
}

/** Node also takes such a stat for each file that it reads whole. */
function readOpenStatus(descriptor: unknown): void {
  if (!isRecording() || !/stat(Sync)?$/.test(callers()[0]?.getFunctionName() ?? '')) return;
  const path = peekLink(`/proc/self/fd/${String(descriptor)}`);
  if (path?.startsWith('/') && !isInPackage(path)) watchStatsOf(path);
}

function readAccess(path: string, mode: unknown): void {
  (((mode as number) & X_OK) !== 0 ? readStatus : readKind)(path);
  if (((mode as number) & (R_OK | W_OK)) === 0 || isInPackage(path)) return;
  if (!isFinderFile(principals(callers())[0] ?? '')) record('mode', path);
}

function readRealPath(path: string): void {
  for (const part of upwards(path)) readKind(part);
}

function walk(path: string, visit: (path: string, found: fs.Stats | undefined) => void): void {
  const found = peek(path);
  visit(path, found);
  if (!found?.isDirectory()) return;
  for (const name of peekNames(path)) walk(join(path, name), visit);
}

function readEntry(path: string, found: fs.Stats | undefined): void {
  readKind(path);
  (found?.isDirectory() ? readFolder : readFile)(path);
}

function readAllFolders(path: string): void {
  walk(path, (below, found) => (below === path || found?.isDirectory()) && readFolder(below));
}

/** The outcome depends on whether something is there. */
function change(path: string): void {
  readKind(path);
  recordWrite(path);
}

function overwrite(path: string): void {
  if (!canOverwrite(path)) return change(path);
  readKind(dirname(path));
  recordWrite(path);
  ownFile(path);
}

/** Makes a file or a folder, and fails or does nothing when there is one. */
function create(path: string): void {
  readKind(dirname(path));
  change(path);
  if (peek(path) === undefined) ownFile(path);
}

function open(path: string, flags: unknown): void {
  const has = (flag: number): boolean => ((flags as number) & flag) !== 0;
  if (!has(O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) return readFile(path);
  if (has(O_CREAT) && has(O_EXCL)) return create(path);
  if (has(O_CREAT) && has(O_TRUNC)) return overwrite(path);
  if (!has(O_WRONLY)) readFile(path);
  readKind(has(O_CREAT) ? dirname(path) : path);
  recordWrite(path);
}

function makeFolder(path: string, _mode: unknown, recursive: unknown): void {
  if (peek(path) !== undefined) return readKind(path);
  const missing = recursive ? [...upwards(path)].filter((folder) => !peek(folder)) : [];
  create(missing.at(-1) ?? path);
  recordWrite(path);
}

/** Whatever is at `source` is about to be at `target` too. What was there may stay. */
function copy(source: string, target: unknown): void {
  const targetPath = toPath(target)!;
  const links: [path: string, linkTarget: string][] = [];
  walk(source, (path, found) => {
    readEntry(path, found);
    if (found?.isSymbolicLink()) links.push([targetPath + path.slice(source.length), path]);
  });
  const found = peek(source);
  if (found === undefined) return;
  (found.isDirectory() ? create : overwrite)(targetPath);
  for (const [arrival, path] of links) {
    const text = peekLink(path) ?? '';
    // A relative link that leaves the copied tree may be kept as it is, or be made absolute.
    if (!resolve(dirname(path), text).startsWith(`${source}/`)) record('workspace', '');
    ownFile(arrival, resolve(dirname(arrival), text));
  }
}

function copyFile(source: string, target: unknown, mode: unknown): void {
  readFile(source);
  if (peek(source) === undefined) return;
  (((mode as number) & COPYFILE_EXCL) !== 0 ? create : overwrite)(toPath(target)!);
}

function rename(source: string, target: unknown): void {
  copy(source, target);
  recordWrite(source);
}

/** Both names then lead to the same bytes. */
function link(existing: string, name: unknown): void {
  const path = toPath(name)!;
  change(path);
  if (peek(path) === undefined) ownFile(path, existing);
}

function symlink(target: unknown, name: unknown): void {
  const path = toPath(name);
  if (path !== undefined && isRecording()) link(resolve(dirname(path), String(target)), path);
}

/** The folder's name is known only afterwards, in one of three ways. */
function makeTemporaryFolder(call: () => unknown, [prefix, , request]: unknown[]): unknown {
  if (!isRecording()) return call();
  const made = (name: unknown): unknown => {
    const path = toPath(name);
    if (path !== undefined) {
      recordWrite(path);
      ownFile(path);
    }
    return name;
  };
  readKind(dirname(toPath(`${String(prefix)}X`)!));
  if (typeof request === 'symbol') return (call() as Promise<unknown>).then(made);
  if (request === undefined) return made(call());
  before(request as object, 'oncomplete', (_error, name) => made(name));
  return call();
}

/** By the name of the native function, whose first argument is a path. No Node has them all. */
const LISTENERS: Record<string, Listener> = {
  open,
  openFileHandle: open,
  readFileUtf8: open,
  writeFileUtf8: (path, _data, flags) => open(path, flags),
  access: readAccess,
  existsSync: readKind,
  readlink: readKind,
  statfs: readKind,
  stat: readStatus,
  lstat: readStatus,
  realpath: readRealPath,
  readdir: readFolder,
  readdirRecursive: readAllFolders,
  mkdir: makeFolder,
  copyFile,
  cpSyncCheckPaths: readKind,
  cpSyncOverrideFile: copyFile,
  cpSyncCopyDir: copy,
  CpDirJob: copy,
  ReadFileJob: open,
  WriteFileJob: open,
  rename,
  link,
  unlink: change,
  rmSync: change,
  rmdir: (path) => {
    readFolder(path);
    change(path);
  },
  chmod: change,
  chown: change,
  lchown: change,
  utimes: change,
  lutimes: change,
};

/** These take a descriptor, serve the module loaders, or have hooks of their own. */
const NEED_NO_LISTENER = new Set(
  `close read readBuffers writeBuffer writeBuffers writeString fstat fsync fdatasync ftruncate
  fchmod fchown futimes FileHandle FSReqCallback StatWatcher internalModuleStat
  internalModuleReadJSON legacyMainResolve getFormatOfExtensionlessFile symlink mkdtemp`.split(
    /\s+/,
  ),
);

function withPath(listener: Listener): (...args: unknown[]) => void {
  return (first, ...rest) => {
    const path = isRecording() ? toPath(first) : undefined;
    if (path !== undefined) listener(path, ...rest);
  };
}

function listenTo(owner: object, name: string, listener: Listener): void {
  before(owner, name, withPath(listener));
}

/** What a later Node adds may read or write anything. */
function unknownOperation(name: string): (...args: unknown[]) => void {
  return (...args) => {
    recordEffect('opaque', `the file operation ${name} of Node ${process.version}`);
    for (const path of args.map(toPath)) if (path !== undefined) walk(path, readEntry);
  };
}

function traceOperation(native: ReturnType<typeof binding>, name: string): void {
  // Node 20.8 and 20.9 have separate functions for some synchronous forms.
  const commonName = name in LISTENERS ? name : name.replace(/Sync$/, '');
  if (typeof native[name] !== 'function' || NEED_NO_LISTENER.has(commonName)) return;
  const known = commonName in LISTENERS;
  const listener = known ? withPath(LISTENERS[commonName]) : unknownOperation(name);
  if (/^[a-z]/.test(name)) return before(native, name, listener);

  // Node holds on to some of these classes, and then only `run` tells of the path, without flags.
  beforeNew(native, name, listener);
  const flags = name === 'WriteFileJob' ? O_WRONLY | O_CREAT : O_RDONLY;
  before(native[name].prototype, 'run', (path) => listener(path, flags));
}

function openFolder(path: string, options: unknown): void {
  ((options as fs.OpenDirOptions | undefined)?.recursive ? readAllFolders : readFolder)(path);
}

export function traceFiles(): void {
  const native = binding('fs');
  for (const name of Object.keys(native)) traceOperation(native, name);
  before(native, 'symlink', symlink);
  before(native, 'fstat', readOpenStatus);
  around(native, 'mkdtemp', makeTemporaryFolder);

  // These have native layers of their own, which Node does not expose.
  listenTo(fs, 'opendir', openFolder);
  listenTo(fs, 'opendirSync', openFolder);
  listenTo(fs.promises, 'opendir', openFolder);
  listenTo(fs, 'openAsBlob', readFile);
  listenTo(process, 'chdir', readKind);
  before(process, 'loadEnvFile', (argument) => {
    const path = toPath(argument ?? '.env');
    if (path !== undefined) readFile(path);
  });
}
