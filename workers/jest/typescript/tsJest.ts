// Makes ts-jest, which checks types across files, fit for a host that outlives edits. Its language
// service reads the sources through us, and each answer names the files that decided it.
import { relative } from 'node:path';
import type * as wire from '#schema';
import type { Tracer } from '../../runtime/adapter';
import { isInPackage } from '../../runtime/trace/paths';
import type { Transformer } from '../types';
import type { Program, TypeScript } from './api';
import { digestOf } from './sources';
import { type Grounds, type Setting, TypeService } from './typeService';

interface Compiler {
  /** ts-jest wraps the real one. Angular's preset does not. */
  _compilerInstance?: Compiler;
  program?: Program;
}

interface ConfigSet {
  compilerModule: TypeScript;
  parsedTsConfig: { fileNames: string[] };
  isTestFile(path: string): boolean;
}

interface TsJestTransformer extends Transformer {
  constructor: { _cachedConfigSets: unknown[] };
  _compiler?: Compiler;
  _configsFor(options: object): ConfigSet;
  _createCompiler(configSet: ConfigSet, cacheFS: unknown): void;
}

const CONFIG_NAME = /\/(?:\.babelrc|babel\.config|tsconfig|package\.json)[^/]*$/;

function isTsJest(transformer: Transformer): transformer is TsJestTransformer {
  return '_createCompiler' in transformer && '_configsFor' in transformer;
}

/** TypeScript's search for sources, which must not restart the host. Answers declare its outcome. */
function isSearch({ kind, key }: wire.Input): boolean {
  const isPackage = isInPackage(`${key}/`);
  return (kind === 'kind' || kind === 'folder') && !isPackage && !CONFIG_NAME.test(key);
}

export class TsJest {
  private readonly registries = new Map<TypeScript, object>();
  private readonly transformers = new Set<TsJestTransformer>();
  /** By ts-jest's compiler, which transformers may share. Isolated modules have none. */
  private readonly services = new Map<object | undefined, TypeService>();
  private readonly retired: TypeService[] = [];
  private borrowed: string[] = [];

  constructor(
    private readonly root: string,
    private readonly tracer: Tracer,
  ) {}

  /** Leaves any other transformer alone. */
  adopt(transformer: Transformer, setupFiles: string[]): void {
    if (!isTsJest(transformer)) return;
    this.transformers.add(transformer);
    const createCompiler = transformer._createCompiler.bind(transformer);
    transformer._createCompiler = (configSet, cacheFS) => {
      const ts = configSet.compilerModule;
      const shared = configSet.parsedTsConfig.fileNames.filter((f) => !configSet.isTestFile(f));
      // A plain run compiles the setup files first, and their global types stay.
      const roots = [...shared, ...setupFiles.filter((path) => !isInPackage(path))];
      const setting: Setting = {
        ts,
        registry: this.registryOf(ts),
        roots,
        isTestFile: (path) => configSet.isTestFile(path),
        // Custom transformers get this program, and ts-jest would leave them its first for good.
        compiling: (program) => ((compiler._compilerInstance ?? compiler).program = program),
      };
      let service: TypeService | undefined;
      const createLanguageService: TypeScript['createLanguageService'] = (host) => {
        service = new TypeService(setting, host, this.tracer);
        return service.languageService;
      };
      configSet.compilerModule = Object.create(ts, {
        createLanguageService: { value: createLanguageService },
      }) as TypeScript;
      createCompiler(configSet, cacheFS);
      const compiler = transformer._compiler!;
      if (service) this.services.set(compiler, service);
      // Only now, so that the new program could take over the parsed files.
      for (const old of this.retired.splice(0)) old.languageService.dispose();
    };
  }

  changed(paths: string[]): void {
    for (const service of this.services.values()) service.changed(paths);
  }

  /** ts-jest never looks twice whether a file exists, so it starts afresh. */
  forgetFiles(): void {
    this.retired.push(...this.services.values());
    this.services.clear();
    for (const transformer of this.transformers) {
      transformer.constructor._cachedConfigSets.length = 0;
    }
  }

  /** A digest of which files declare global types, and the inputs that decide it. */
  ambient(transformer: Transformer, options: object) {
    const service = this.serviceOf(transformer, options);
    if (!service) return undefined;
    const { paths, inputs } = this.searching(() => service.ambient());
    const names = paths.map((path) => relative(this.root, path));
    const tree: wire.Input = { kind: 'tree', key: this.root };
    return { digest: digestOf(names), inputs: [...inputs, tree] };
  }

  /** The further files with global types that a test file brings, and the inputs that decide it. */
  broughtBy(transformer: Transformer, options: object, test: string) {
    const service = this.serviceOf(transformer, options);
    return service && this.searching(() => service.broughtBy(test));
  }

  /** From now on, modules are compiled with the global types of these files too. */
  borrow(paths: string[]): void {
    this.borrowed = paths;
  }

  /** The grounds of the transform of `path` now, if it would give what it did under this proof. */
  confirm(transformer: Transformer, options: object, path: string, proof: string) {
    const service = this.serviceOf(transformer, options);
    return service && this.searching(() => service.confirm(path, proof));
  }

  /**
   * Runs a transform, and adds the other sources that decide it to `grounds`, also when it throws.
   * ts-jest compiles before it first waits, so this serves `processAsync` too.
   */
  tracing<T>(transformer: Transformer, options: object, grounds: Grounds, action: () => T): T {
    const service = this.serviceOf(transformer, options);
    if (!service) return action();
    try {
      return this.searching(action);
    } finally {
      const compiled = service.takeCompiled();
      grounds.inputs = grounds.inputs.concat(compiled?.inputs ?? []);
      grounds.proof = compiled?.proof;
    }
  }

  private registryOf(ts: TypeScript): object {
    const registry =
      this.registries.get(ts) ?? ts.createDocumentRegistry(ts.sys.useCaseSensitiveFileNames);
    this.registries.set(ts, registry);
    return registry;
  }

  private serviceOf(transformer: Transformer, options: object): TypeService | undefined {
    if (!isTsJest(transformer)) return undefined;
    this.searching(() => transformer._configsFor(options));
    const service = this.services.get(transformer._compiler);
    if (service) service.borrowed = this.borrowed;
    return service;
  }

  private searching<T>(action: () => T): T {
    // A capture that ends in an error would pass its inputs on, and type errors are common.
    const { value: outcome } = this.tracer.captureSync(() => {
      try {
        return { value: action() };
      } catch (error) {
        return { error };
      }
    }, isSearch);
    if ('error' in outcome) throw outcome.error;
    return outcome.value;
  }
}
