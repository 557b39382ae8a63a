// Traces Node's own module loaders: the code that they load, and how they find it. They resolve in
// native code and remember the outcome, so the inputs are worked out from each request.
import Module, { isBuiltin } from 'node:module';
import { parseArgs } from 'node:util';
import type * as wire from '#schema';
import { type Route, offerModule } from './claims';
import { startsUnseenCode, traceBuiltin } from './effects';
import { noteImport } from './env';
import { esmLoader } from './esmLoader';
import { addResolution, addScope, importInputs } from './imports';
import { around, before } from './intercept';
import { isInPackage, join, toPath, urlToPath } from './paths';
import { peekText } from './peek';
import { isRecording, recordLoaded, unseen } from './recorder';

interface Resolution {
  url: string;
}

/** What `node:module` has beyond its declared types. */
interface Loader {
  registerHooks?(hooks: {
    resolve(
      specifier: string,
      context: { parentURL?: string; conditions?: Iterable<string> },
      next: (specifier: string, context: object) => Resolution,
    ): Resolution;
  }): void;
  _resolveFilename: unknown;
  _cache: Record<string, unknown>;
  globalPaths: string[];
}

const loader = Module as unknown as Loader;
const REPEATED = { type: 'string', multiple: true } as const;
const PRELOAD_FLAGS = { 'env-file': REPEATED, 'env-file-if-exists': REPEATED };
const ASSIGNED_NAME = /[\w.]+(?=[ \t]*=)/g;
/** The hooks behind `mock.module` of node:test, which read only the modules that they load. */
const MOCK_HOOKS = 'internal/test_runner/mock/loader';

let hooksHaveAliases = false;

/** For hooks that map specifiers to files of the workspace, on a thread where nothing is traced. */
export function expectAliases(): void {
  hooksHaveAliases = true;
}

function add(kind: wire.InputKind, key: string): void {
  recordLoaded({ kind, key });
}

function addCode(file: string, route: Route): void {
  if (!offerModule(file, route)) add('file', file);
  addScope(add, file);
}

/** Stands in for the importer of a request that has only a folder. */
function fileIn(folder: string): string {
  return join(toPath(folder)!, 'index.js');
}

function traceRequire(call: () => unknown, [request, parent, , options]: unknown[]): unknown {
  if (typeof request !== 'string' || isBuiltin(request) || !isRecording()) return call();
  let resolved: string | undefined;
  try {
    return (resolved = call() as string);
  } finally {
    const { filename, paths = [] } = (parent ?? {}) as Partial<Module>;
    if (resolved !== undefined) noteImport(filename ?? '', request, resolved);
    const starts = (options as { paths?: unknown } | undefined)?.paths;
    if (Array.isArray(starts)) {
      for (const start of starts) addResolution(add, fileIn(String(start)), request, resolved);
    } else {
      const folders = [...paths, ...loader.globalPaths];
      addResolution(add, filename ?? fileIn('.'), request, resolved, folders);
    }
  }
}

function addImport(specifier: string, parentUrl: unknown, resolution?: Resolution): void {
  const importer = urlToPath(parentUrl as string | undefined) ?? fileIn('.');
  const resolved = urlToPath(resolution?.url);
  addResolution(add, importer, specifier, resolved);
  if (hooksHaveAliases && !isInPackage(importer)) {
    importInputs(importer, specifier, resolved).forEach(recordLoaded);
    if (resolution === undefined) add('tree', toPath('.')!);
  }
  if (resolved === undefined) return;
  noteImport(importer, specifier, resolved);
  addCode(resolved, 'import');
}

/** Hooks on a thread answer with a promise. */
function traceImport<Result>(specifier: string, parentUrl: unknown, call: () => Result): Result {
  traceBuiltin(specifier);
  if (isBuiltin(specifier) || /^(?!file:)\w+:/.test(specifier) || !isRecording()) return call();
  const found = (resolution?: unknown) => addImport(specifier, parentUrl, resolution as Resolution);
  let result: Result;
  try {
    result = call();
  } catch (error) {
    found();
    throw error;
  }
  if (result instanceof Promise) result.then(found, () => found());
  else found(result);
  return result;
}

function addCodeAt(url: unknown): void {
  const file = urlToPath(String(url));
  if (file !== undefined) addCode(file, 'import');
}

function traceImports(): void {
  if (loader.registerHooks) {
    return loader.registerHooks({
      resolve(specifier, context, next) {
        const call = (): Resolution => next(specifier, context);
        const required = [...(context.conditions ?? [])].includes('require');
        return required ? call() : traceImport(specifier, context.parentURL, call);
      },
    });
  }
  const prototype = Object.getPrototypeOf(esmLoader()) as object;
  const trace = (name: string) =>
    around(prototype, name, (call, [specifier, parentUrl]) =>
      traceImport(String(specifier), parentUrl, call),
    );
  trace('defaultResolve');
  // Hooks on a thread do their own resolving and reading.
  before(prototype, 'load', addCodeAt);
  let tracesThread = false;
  const traceThread = (): void => {
    if (!tracesThread) ['resolve', 'resolveSync'].forEach(trace);
    tracesThread = true;
  };
  if (process.versions.pnp !== undefined) traceThread();
  before(prototype, 'register', traceThread);
}

/** Only the first hooks start a thread, and the tracer would not hear of the others. */
export function traceRegistering(): void {
  around(Object.getPrototypeOf(esmLoader()) as object, 'register', (call, [specifier]) => {
    if (specifier !== MOCK_HOOKS) startsUnseenCode('loader hooks');
    return unseen(call);
  });
}

/** What Node's flags have loaded before this program started. */
function addPreloads(): void {
  const flags = [...process.execArgv, ...(process.env.NODE_OPTIONS ?? '').split(' ')];
  const { values } = parseArgs({ args: flags, options: PRELOAD_FLAGS, strict: false });
  const required = Object.keys(loader._cache).filter((file) => file !== __filename);
  for (const file of required) addCode(file, 'require');

  const envFiles = [values['env-file'], values['env-file-if-exists']].flat();
  // Node has set those that the caller had not, so no later caller's environment can be put in place.
  for (const file of envFiles) {
    const text = typeof file === 'string' ? peekText(file) : undefined;
    for (const [name] of text?.matchAll(ASSIGNED_NAME) ?? []) add('env', name);
  }
  for (const file of envFiles) if (typeof file === 'string') add('file', toPath(file)!);
}

let tracedResolver: unknown;

/** Call it again after code that may have put a resolver in the place of Node's. */
export function traceRequires(): void {
  if (loader._resolveFilename !== tracedResolver) around(Module, '_resolveFilename', traceRequire);
  tracedResolver = loader._resolveFilename;
}

export function traceLoaders(): void {
  addPreloads();
  traceImports();
  traceRequires();
  before(Module, '_load', (request) => traceBuiltin(String(request)));
  before(Module.prototype, 'load', (file) => addCode(String(file), 'require'));
}
