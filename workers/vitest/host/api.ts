// The parts of `vitest/node` and of Vite that the host uses. Names that start with an underscore are
// private to them. What only one generation of Vitest has is declared where it is used.
import type { Writable } from 'node:stream';
import type { WorkerConfig } from '../messages';

export interface NodeEntry {
  parseCLI(argv: string[]): { filter: string[]; options: CliOptions };
  createVitest(
    mode: 'test',
    options: CliOptions,
    viteOverrides: { cacheDir: string },
    streams: { stdout: Writable; stderr: Writable },
  ): Promise<Vitest>;
  createMethodsRPC(project: Project): Methods;
}

export interface CliOptions {
  [name: string]: unknown;
  root?: string;
  config?: string;
  project?: unknown;
  browser?: unknown;
  exclude?: string | string[];
  experimental?: object;
}

export interface Methods {
  fetch(url: string, importer: string | undefined, environment: string): Promise<Fetched>;
  resolve(
    id: string,
    importer: string | undefined,
    environment: string,
  ): Promise<{ id: string } | null>;
  /** For a style sheet or an asset that a package imports, in the vm pools. */
  transform(url: string): Promise<unknown>;
  resolveSnapshotPath(file: string): string;
}

export type Fetched = { externalize: string } | Inlined;

export interface Inlined {
  code: string;
  map?: SourceMap | null;
  id: string;
  url: string;
  file: string | null;
  moduleType?: string;
}

export interface Vitest {
  config: Config;
  projects: Project[];
  /** Before Vitest 5, the sequencer takes the sizes of files from there. */
  cache: { stats?: { populateStats(root: string, specifications: object[]): Promise<void> } };
  snapshot: { resolvePath(file: string, context: object): string };
  getRootProject(): Project;
  /** These two from Vitest 4 on. */
  clearSpecificationsCache(): void;
  globTestSpecifications(filters: string[]): Promise<Specification[]>;
  /** Vitest 4. */
  _fsCache?: { getMemoryCachePath(): null };
}

export interface Specification {
  project: Project;
  moduleId: string;
  pool: string;
  /** Vitest's own object, where this is not it. */
  native?: object;
}

export interface Config {
  root: string;
  dir?: string;
  pool: string;
  isolate: boolean;
  environment: string;
  env?: Record<string, unknown>;
  execArgv: string[];
  setupFiles: string[];
  globalSetup: string[];
  coverage: { enabled: boolean; provider?: string; thresholds?: object };
  silent?: boolean | 'passed-only';
  fileParallelism?: boolean;
  maxWorkers?: number;
  /** Vitest 5, which fills in a default `maxWorkers`. */
  providedOptions?: { maxWorkers: boolean };
  browser: { enabled: boolean };
  typecheck: { enabled: boolean; include: string[]; checker: string; build?: boolean };
  snapshotOptions: { updateSnapshot: string };
  sequence: {
    groupOrder?: number;
    sequencer: new (vitest: Vitest) => { sort(specifications: object[]): Promise<object[]> };
  };
  dangerouslyIgnoreUnhandledErrors?: boolean;
  onConsoleLog?: (text: string, stream: string, entity?: object) => unknown;
  onUnhandledError?(error: object): unknown;
}

export interface Project {
  name: string;
  config: Config;
  serializedConfig: WorkerConfig;
  /** In Vite 5, the server is its one environment. */
  vite: Environment & { config: ViteConfig; environments?: Record<string, Environment> };
  /** Runs the global setup. Several projects may share one. */
  runner: object;
  matchesTestGlob(path: string, source: () => string): boolean;
  getProvidedContext(): object;
  _provided: object;
  _globalSetups: unknown;
  _initializeGlobalSetup(): Promise<void>;
  _teardownGlobalSetup(): Promise<void>;
}

export interface ViteConfig {
  root: string;
  mode: string;
  envDir: string | false;
  envPrefix?: string | string[];
  publicDir: string;
  isProduction: boolean;
  configFileDependencies: string[];
  plugins: { name: string; resolveId?: unknown }[];
  resolve: { conditions: string[] };
  ssr: { resolve?: { conditions?: string[] } };
  packageCache: Map<string, unknown>;
}

export interface SourceMap {
  version?: number;
  sources?: (string | null)[];
  names?: string[];
  mappings: string;
}

export interface ModuleNode {
  file: string | null;
  transformResult: { map: SourceMap | null } | null;
  /** Vite 5. */
  ssrTransformResult?: { map: SourceMap | null } | null;
}

export interface Environment {
  moduleGraph: {
    idToModuleMap: Map<string, ModuleNode>;
    urlToModuleMap: Map<string, unknown>;
    etagToModuleMap?: Map<string, unknown>;
    fileToModulesMap: Map<string, unknown>;
    _unresolvedUrlToModuleMap: Map<string, unknown>;
    _ssrUnresolvedUrlToModuleMap?: Map<string, unknown>;
    _hasResolveFailedErrorModules?: Set<unknown>;
  };
  pluginContainer: {
    watchFiles?: Set<string>;
    resolveId(id: string, importer?: string, options?: object): Promise<{ id: string } | null>;
    load(id: string, options?: object): Promise<unknown>;
    watchChange(path: string, change: { event: 'update' | 'delete' }): Promise<void>;
  };
}
