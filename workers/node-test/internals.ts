// The parts of Node that node:test's adapter stands on, and that have no public name.
import { internalRequire } from '../runtime/trace/esmLoader';

type Translator = (url: string, ...rest: unknown[]) => unknown;

/** A test, a suite, a hook or the root. */
export interface Test {
  name: string;
  parent: Test | null;
  root: Test;
  fn: () => unknown;
  concurrency: number;
  passed: boolean;
  skipped: boolean;
  isTodo: boolean;
  filtered?: boolean;
  error: TestError | null;
  diagnostics: string[];
  startTime: bigint | null;
  endTime: bigint | null;
  reporter: NodeJS.EventEmitter;
  /** From Node 22 on, which leaves out of its report what the flags filter. */
  applyFilters?(): void;
}

export interface TestError extends Error {
  failureType?: string;
}

export interface SnapshotFile {
  snapshotFile: string;
  snapshots: Record<string, string>;
  readFile(): void;
  setSnapshot(id: string, value: string): void;
}

type Class<Instance> = (abstract new () => Instance) & { prototype: object };

interface Modules {
  'internal/bootstrap/realm': {
    internalBinding(name: string): unknown;
    BuiltinModule: { exists(id: string): boolean; map: Map<string, { exports: unknown }> };
  };
  'internal/deps/amaro/dist/index': {
    transformSync(source: string, options: object): { code: string; map?: string };
  };
  'internal/deps/cjs-module-lexer/lexer': { parse(source: string): unknown };
  'internal/errors': Partial<Record<'prepareStackTraceCallback', unknown>>;
  'internal/modules/esm/translators': { translators: Map<string, Translator> };
  'internal/modules/typescript': {
    stripTypeScriptModuleTypes(source: string, path: string): string;
  };
  'internal/options': { getOptionValue(name: string): unknown };
  'internal/test_runner/reporter/v8-serializer': unknown;
  'internal/test_runner/snapshot': { SnapshotManager: Class<object> };
  'internal/test_runner/test': { Test: Class<Test>; Suite: Class<Test> };
  'internal/test_runner/utils': { parseCommandLine(): { updateSnapshots?: boolean } };
  'internal/util': { decorateErrorStack(error: unknown): void };
}

export interface SourcePosition {
  scriptResourceName: string;
  sourceLine: string;
  lineNumber: number;
  startColumn: number;
}

interface Bindings {
  cjs_lexer: { parse(source: string): unknown };
  errors: object;
  module_wrap: {
    ModuleWrap: new (url: string, context: undefined, code: string, line: 0, column: 0) => object;
  };
  util: {
    privateSymbols: { entry_point_promise_private_symbol?: symbol };
    getPromiseDetails(promise: unknown): [state: number] | undefined;
  };
}

export function internal<Id extends keyof Modules>(id: Id): Modules[Id] {
  return internalRequire()(id) as Modules[Id];
}

export function hasInternal(id: keyof Modules): boolean {
  return internal('internal/bootstrap/realm').BuiltinModule.exists(id);
}

export function internalBinding<Name extends keyof Bindings>(name: Name): Bindings[Name] {
  return internal('internal/bootstrap/realm').internalBinding(name) as Bindings[Name];
}
