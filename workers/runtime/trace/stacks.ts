// What a test learns from a stack: the lines of its modules, and the workspace's folder.
import util from 'node:util';
import { isUserFile, parseFrames } from '../failure';
import { callersOf, callerTextOf, type Hook } from './callers';
import { internalRequire } from './esmLoader';
import { around } from './intercept';
import { urlToPath } from './paths';
import { record } from './recorder';

type Preparer = (global: object, error: object, sites: NodeJS.CallSite[]) => unknown;
type Corrections = Record<string | symbol, unknown>;

interface Realm {
  internalBinding(name: 'errors'): { setPrepareStackTraceCallback(prepare: Preparer): void };
}

const TELLS_PLACE = /^get(FileName|ScriptNameOrSourceURL|EvalOrigin)$|^toString$/;
const TELLS_LINE = /^get(Enclosing)?(Line|Column)Number$|^get(Position|ScriptHash)$|^toString$/;

const testRealms = new WeakSet<object>();
let correct: ((site: NodeJS.CallSite) => Corrections | undefined) | undefined;

function sourceOf(name: string | null | undefined): string | undefined {
  const path = (urlToPath(name ?? '') ?? name ?? '').replace(/\?[^/]*$/, '');
  return isUserFile(path) ? path : undefined;
}

/** Packages look at stacks all the time, and keep the paths to themselves. */
function tellsPlace(hook: Hook): void {
  if (sourceOf(callersOf(hook)[0]?.getFileName())) record('place', '');
}

function watchSite(site: NodeJS.CallSite): NodeJS.CallSite {
  const path = sourceOf(site.getFileName());
  if (path === undefined) return site;
  const corrected = correct?.(site) ?? {};
  return new Proxy(site, {
    get(_, name): unknown {
      const value: unknown = Reflect.get(Object.hasOwn(corrected, name) ? corrected : site, name);
      if (typeof value !== 'function' || name === 'constructor') return value;
      return function method(): unknown {
        if (TELLS_LINE.test(String(name))) record('file', path);
        if (TELLS_PLACE.test(String(name))) tellsPlace(method);
        return value.call(site);
      };
    },
  });
}

/** This comes before Node's source maps and any `Error.prepareStackTrace`. */
function watchPreparing(): void {
  const require = internalRequire();
  const { prepareStackTraceCallback: prepare } = require('internal/errors') as {
    prepareStackTraceCallback?: Preparer;
  };
  if (prepare === undefined) return; // An early release of Node 20.
  const errors = (require('internal/bootstrap/realm') as Realm).internalBinding('errors');
  errors.setPrepareStackTraceCallback(function watched(global, error, sites) {
    if (!testRealms.has(global)) return prepare(global, error, sites);
    if (parseFrames(callerTextOf(watched)).length > 0) record('place', '');
    return prepare(global, error, sites.map(watchSite));
  });
}

/** Its first three sites are ours. */
function getCallSites(call: () => unknown, args: unknown[]): unknown {
  if (typeof args[0] === 'object') args.unshift(undefined);
  const { 0: count = 10 } = args;
  if (typeof count === 'number' && count >= 1) args[0] = Math.min(count + 3, 200);
  const sites = (call() as { scriptName: string }[]).filter(
    ({ scriptName }) => scriptName !== __filename,
  );
  const given = sites.slice(0, count as number);
  for (const path of given.flatMap(({ scriptName }) => sourceOf(scriptName) ?? []))
    record('file', path);
  if (sourceOf(given[0]?.scriptName)) record('place', '');
  return given;
}

/** In a zygote, since it takes some milliseconds. */
export function traceStacks(): void {
  around(util, 'getCallSites', getCallSites);
  if (process.features.inspector) watchPreparing();
}

export function watchStacksOf(global: object): void {
  testRealms.add(global);
}

/** `find` gives the methods to put in place of a call site's own. */
export function correctSites(find: NonNullable<typeof correct>): void {
  correct = find;
}
