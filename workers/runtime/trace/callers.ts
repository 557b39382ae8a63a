// Who made the call that is being traced. The same call can be a test's read or a runner's routine.
import { runInNewContext } from 'node:vm';

const RUNNER_PACKAGES = [
  /^(jest|jest-.+|@jest\/.+|babel-jest|ts-jest)$/,
  /^(vitest|@vitest\/.+|vite|vite-node|rolldown-vite|tinypool|std-env)$/,
  /^(esbuild|rollup|@rollup\/.+|rolldown|@rolldown\/.+|@swc\/.+|lightningcss.*|@oxc-(?!node).+)$/,
  /^(unrs-resolver|@unrs\/.+|tsx)$/,
];
/** Their processes, threads and addons work on what they are given, or only list and watch files. */
const TOOL_PACKAGES = [
  /^(sass|sass-embedded.*|sync-child-process|detect-libc|fsevents|fb-watchman|@parcel\/watcher.*)$/,
  /^(next|@next\/.+|@tailwindcss\/.+|@angular\/build|lmdb|@lmdb\/.+|@msgpackr-extract\/.+)$/,
  /^(nx|@nx\/nx-.+|oxc-.+|@oxc-node\/.+|@swc-node\/.+|@ast-grep\/.+|sharp|@img\/.+|canvas)$/,
  /^(esbuild-wasm|bufferutil|utf-8-validate|@node-rs\/.+|@napi-rs\/(?!simple-git).+|@astrojs\/compiler.*)$/,
];
/** These look for files, and want only the kind from a stat. */
const FINDER_PACKAGES = [
  /^(resolve|enhanced-resolve|tsconfig-paths|get-tsconfig|tsconfck|typescript|browserslist)$/,
  /^(find-up|locate-path|path-exists|escalade|fdir|tinyglobby)$/,
];
/** These act for their caller: they pass a call on, or look into a value that they were given. */
const AGENT_PACKAGES = [
  /^(graceful-fs|jest-mock|@vitest\/spy|execa|cross-spawn|tinyexec)$/,
  /^(@jest\/(expect|snapshot).*|jest-(diff|each|matcher-utils|snapshot))$/,
  /^@vitest\/(expect|pretty-format|snapshot|utils)$/,
];
const DEPTH = 16;

export type Hook = (...args: never[]) => unknown;

/** Text, while V8 is in the middle of formatting another stack. */
let callSites: (hook: Hook) => NodeJS.CallSite[] | string;

/** In a realm of its own, the stack is safe from the hooks and limits put on `Error`. */
export function prepareCallers(): void {
  callSites = runInNewContext(`
    Error.stackTraceLimit = ${DEPTH};
    Error.prepareStackTrace = (_, sites) => sites;
    (hook) => {
      const holder = {};
      Error.captureStackTrace(holder, hook);
      return holder.stack;
    }`) as typeof callSites;
}

/** The calls that led to this running function, innermost first, without V8's built-ins. None
 * are known inside a `prepareStackTrace`. */
export function callersOf(hook: Hook): NodeJS.CallSite[] {
  const sites = callSites(hook);
  return typeof sites === 'string' ? [] : sites.filter((site) => site.getFileName());
}

/** Inside a `prepareStackTrace`: the line of a stack for the call that led to this function. */
export function callerTextOf(hook: Hook): string {
  const text = callSites(hook);
  return typeof text === 'string' ? (text.split('\n', 2)[1] ?? '') : '';
}

/** The calls that led into our hooks. */
export function callers(): NodeJS.CallSite[] {
  const sites = callersOf(callers);
  const first = sites.findIndex((site) => site.getFileName() !== __filename);
  return first < 0 ? [] : sites.slice(first);
}

export function packageOf(file: string): string | undefined {
  return /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\//.exec(file)?.[1];
}

function isIn(packages: RegExp[], file: string): boolean {
  const name = packageOf(file);
  return name !== undefined && packages.some((pattern) => pattern.test(name));
}

/** Whether this file is ours, a runner's, or that of a tool which runners are built on. */
export function isRunnerFile(file: string): boolean {
  return file === __filename || (isIn(RUNNER_PACKAGES, file) && !isIn(AGENT_PACKAGES, file));
}

export function isToolFile(file: string): boolean {
  return isRunnerFile(file) || isIn(TOOL_PACKAGES, file);
}

export function isFinderFile(file: string): boolean {
  return isRunnerFile(file) || isIn(FINDER_PACKAGES, file);
}

/** The files of those who act on their own account, innermost first. */
export function principals(sites: NodeJS.CallSite[]): string[] {
  return sites
    .map((site) => site.getFileName()!)
    .filter((file) => !file.startsWith('node:') && !isIn(AGENT_PACKAGES, file));
}
