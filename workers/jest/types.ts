// The parts of Jest that the adapter touches. Jest belongs to the project, so its own types are not
// at hand. A name that starts with `_` is private to Jest, and the same from 27 to 30.

export type CoverageThreshold = Partial<
  Record<'statements' | 'branches' | 'functions' | 'lines', number>
>;

export interface GlobalConfig {
  collectCoverage: boolean;
  collectCoverageFrom: string[];
  coverageProvider: 'babel' | 'v8';
  coverageThreshold?: Record<string, CoverageThreshold>;
  detectOpenHandles: boolean;
  expand: boolean;
  filter?: string;
  forceExit: boolean;
  globalSetup?: string;
  globalTeardown?: string;
  maxWorkers: number;
  rootDir: string;
  runInBand?: boolean;
  seed?: number;
  shard?: object;
  skipFilter: boolean;
  testSequencer: string;
  updateSnapshot: 'all' | 'new' | 'none';
  workerIdleMemoryLimit?: number;
}

export interface ProjectConfig {
  globals: object;
  cacheDirectory: string;
  coveragePathIgnorePatterns: string[];
  detectLeaks: boolean;
  displayName?: { name: string };
  /** What `sandboxInjectedGlobals` is called before Jest 28. */
  extraGlobals?: string[];
  globalSetup?: string;
  globalTeardown?: string;
  injectGlobals: boolean;
  moduleNameMapper: [pattern: string, target: unknown][];
  modulePathIgnorePatterns: string[];
  prettierPath?: string;
  resolver?: string;
  rootDir: string;
  roots: string[];
  runner: string;
  runtime?: string;
  sandboxInjectedGlobals: string[];
  setupFiles: string[];
  setupFilesAfterEnv: string[];
  snapshotFormat?: object;
  snapshotResolver?: string;
  testEnvironment: string;
  testEnvironmentOptions: Record<string, unknown>;
  testPathIgnorePatterns: string[];
  testRunner: string;
  transform: [pattern: string, path: string, options: unknown][];
  transformIgnorePatterns: string[];
}

/** The haste names and the manual mocks of a project. */
export interface ModuleMapJson {
  map: [string, unknown][];
  mocks: [string, string][];
  duplicates: [string, unknown][];
  rootDir: string;
}

export interface ModuleMap {
  getMockModule(name: string): string | undefined;
  toJSON(): ModuleMapJson;
}

export interface Resolver {
  getModulePaths(folder: string): string[];
  resolveModule(importer: string, specifier: string, options: { conditions: string[] }): string;
}

export interface FindOptions {
  basedir: string;
  conditions?: string[];
  extensions?: string[];
  moduleDirectory?: string[];
  paths?: string[];
  resolver?: string;
}

export interface ResolverClass {
  findNodeModule(specifier: string, options: FindOptions): string | null;
  /** From Jest 28. */
  findNodeModuleAsync?(specifier: string, options: FindOptions): Promise<string | null>;
  clearDefaultResolverCache(): void;
}

export interface ResolvePackage {
  preloadResolver?(path: string | undefined): Promise<void>;
}

export interface Context {
  config: ProjectConfig;
  moduleMap: ModuleMap;
  resolver: Resolver;
}

export interface Crawled extends Context {
  hasteFS: { exists(path: string): boolean; getAllFiles(): string[] };
}

export interface TestFile {
  context: Context;
  path: string;
}

/** What the code's reader can do, which decides what a transformer may leave in it. */
export interface Syntax {
  supportsDynamicImport: boolean;
  supportsExportNamespaceFrom: boolean;
  supportsStaticESM: boolean;
  supportsTopLevelAwait: boolean;
}

export interface TransformOptions extends Syntax {
  isInternalModule?: boolean;
}

export interface Transformed {
  code: string;
  map?: string | object | null;
}

export interface Transformer {
  canInstrument?: boolean;
  process?(source: string, path: string, options: object): Transformed | undefined;
  processAsync?(source: string, path: string, options: object): Promise<Transformed | undefined>;
}

export interface TransformerEntry {
  transformer: Transformer;
  transformerConfig?: unknown;
}

export interface TransformResult {
  code: string;
  originalCode: string;
  sourceMapPath: string | null;
}

export interface ScriptTransformer {
  _cache: { configString: string };
  _transformCache: Map<string, TransformerEntry>;
  _getTransformer(path: string): TransformerEntry | null;
  /** From Jest 30.5, on a Node that can strip types. */
  _shouldStripTypes?(path: string): boolean;
  loadTransformers(): Promise<void>;
  shouldTransform(path: string): boolean;
  canTransformSync?(path: string): boolean;
  transform(path: string, options: TransformOptions, source: string): TransformResult;
  transformAsync(path: string, options: TransformOptions, source: string): Promise<TransformResult>;
  transformJson(path: string, options: TransformOptions, source: string): string;
  transformSource(path: string, source: string, options: Syntax): { code: string };
  requireAndTranspileModule(
    path: string,
    use: (exported: unknown) => Promise<void>,
  ): Promise<unknown>;
}

export interface TransformPackage {
  /** In Jest 26, in place of the function. */
  ScriptTransformer: new (config: ProjectConfig) => object;
  createScriptTransformer?(config: ProjectConfig): Promise<ScriptTransformer>;
}

export interface CircusTest {
  type: 'test';
  name: string;
  parent: CircusBlock;
  mode?: 'skip' | 'only' | 'todo';
  concurrent: boolean;
  duration?: number | null;
  errors: unknown[];
  invocations: number;
  status?: 'skip' | 'todo' | 'done' | null;
}

export interface CircusBlock {
  type: 'describeBlock';
  name: string;
  parent?: CircusBlock;
  children: (CircusBlock | CircusTest)[];
}

export interface CircusState {
  rootDescribeBlock: CircusBlock;
  unhandledErrors: unknown[];
  /** From Jest 30.5. */
  describeRetryOptions?: WeakMap<CircusBlock, unknown>;
}

export interface Expect {
  getState(): { currentConcurrentTestName?: () => string | undefined };
}

export type CircusEvent =
  | { name: 'setup'; runtimeGlobals: { expect: Expect } }
  | { name: 'run_start' | 'teardown' }
  | { name: 'test_start' | 'test_skip' | 'test_todo' | 'test_done'; test: CircusTest };

export interface Sandbox {
  Math: Math;
  process: { env: object; exit(code?: unknown): void };
  [key: symbol]: unknown;
}

export interface Environment {
  global: Sandbox;
  getVmContext(): object | null;
  handleTestEvent?(event: CircusEvent, state: CircusState): unknown;
}

export interface AssertionResult {
  ancestorTitles: string[];
  title: string;
  status: string;
  duration?: number | null;
  failureMessages: string[];
}

export interface FileResult {
  leaks: boolean;
  snapshot: { added: number; updated: number; uncheckedKeys: string[] };
  testExecError?: unknown;
  testResults: AssertionResult[];
}
