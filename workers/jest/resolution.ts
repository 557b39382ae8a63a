// Reports what decides each import. Jest 30 resolves in native code and every version remembers what
// it saw, so the inputs are worked out from the request and its outcome.
import { dirname } from 'node:path';
import type * as wire from '#schema';
import type { Job, Tracer } from '../runtime/adapter';
import { isInPackage } from '../runtime/trace/paths';
import { type Setup, ask } from './messages';
import { requireClass, requirePackage } from './packages';
import type {
  Context,
  FindOptions,
  ModuleMap,
  ProjectConfig,
  ResolvePackage,
  ResolverClass,
} from './types';

interface Found {
  path: string;
  inputs: wire.Input[];
}

interface HasteMapClass {
  /** In Jest 26, in place of the function. */
  ModuleMap: { fromJSON(json: object): ModuleMap };
  getStatic?(config: ProjectConfig): { getModuleMapFromJSON(json: object): ModuleMap };
}

interface RuntimeClass {
  createResolver(config: ProjectConfig, moduleMap: ModuleMap): Context['resolver'];
}

const REQUIRE_CALL = /\brequire\(\s*(['"])([^'"\n]+)\1\s*\)/g;

/** As opposed to the name of a package, or of a module that Jest maps. */
export function isPathSpecifier(specifier: string): boolean {
  return /^\.{0,2}(?:\/|$)/.test(specifier);
}

export class Resolution {
  /** Imports between packages, from the zygote, which holds their inputs; then a worker's own. */
  private readonly remembered = new Map<string, Found>();
  private readonly interned = new Map<string, wire.Input>();
  private readonly replayed = new Set<wire.Input>();
  private readonly modulePaths = new Map<string, string[]>();
  private readonly Resolver = requireClass<ResolverClass>('jest-resolve');
  private remembering = false;
  /** The export conditions of the group's environment, as a rehearsal showed them. */
  private conditions?: string[];

  constructor(
    private readonly setup: Setup,
    private readonly tracer: Tracer,
  ) {
    // Every way to a file leads through these two, each target of a `moduleNameMapper` included.
    const { Resolver } = this;
    const find = Resolver.findNodeModule.bind(Resolver);
    const findAsync = Resolver.findNodeModuleAsync?.bind(Resolver);
    Resolver.findNodeModule = (specifier, options) => this.find(find, specifier, options);
    Resolver.findNodeModuleAsync = async (specifier, options) => {
      if (!options.resolver || !findAsync) return this.find(find, specifier, options);
      let path: string | null = null;
      try {
        return (path = await findAsync(specifier, options));
      } finally {
        tracer.add(this.inputsOf(specifier, options, path));
      }
    };
  }

  /** With a resolver that has seen nothing yet. */
  newContext(config: ProjectConfig): Context {
    const HasteMap = requireClass<HasteMapClass>('jest-haste-map');
    const moduleMap =
      HasteMap.getStatic?.(config).getModuleMapFromJSON(this.setup.moduleMap) ??
      HasteMap.ModuleMap.fromJSON(this.setup.moduleMap);
    const Runtime = requireClass<RuntimeClass>('jest-runtime');
    const resolver = Runtime.createResolver(config, moduleMap);
    // These follow from the name of a module's folder, which is a real path already.
    const getModulePaths = resolver.getModulePaths.bind(resolver);
    resolver.getModulePaths = (folder) => {
      const paths =
        this.modulePaths.get(folder) ?? this.tracer.unseen(() => getModulePaths(folder));
      this.modulePaths.set(folder, paths);
      return paths;
    };
    return { config, moduleMap, resolver };
  }

  /** For a worker. Jest 29 looks for mocks of its own modules too, and never uses them. */
  async jobContext(job: Job, isInternal: () => boolean): Promise<Context> {
    await requirePackage<ResolvePackage>('jest-resolve').preloadResolver?.(
      this.setup.config.resolver,
    );
    const context = this.newContext(this.setup.config);
    const mocks = new Map<string, string>();
    context.moduleMap.getMockModule = (name) => {
      if (isPathSpecifier(name) || isInternal()) return undefined;
      if (!mocks.has(name)) mocks.set(name, ask(job, { about: 'mock', name }).data);
      return mocks.get(name) || undefined;
    };
    return context;
  }

  /** In the zygote: until `stopRemembering`, outcomes are kept for the workers. */
  startRemembering(): void {
    this.remembering = true;
  }

  stopRemembering(): void {
    this.remembering = false;
    // Nothing would report the inputs of a hit in Jest's own caches.
    this.Resolver.clearDefaultResolverCache();
  }

  /** Resolves what a package file seems to require. A wrong guess only goes unused. */
  rememberImports(importer: string, source: string): void {
    const { conditions } = this;
    if (!conditions || this.setup.config.resolver) return;
    const { resolver } = this.newContext(this.setup.config);
    resolver.getModulePaths(dirname(importer));
    this.startRemembering();
    for (const [, , specifier] of source.matchAll(REQUIRE_CALL)) {
      try {
        resolver.resolveModule(importer, specifier, { conditions });
      } catch {
        // An optional dependency, or the text of a comment.
      }
    }
    this.stopRemembering();
  }

  private find(
    find: (specifier: string, options: FindOptions) => string | null,
    specifier: string,
    options: FindOptions,
  ): string | null {
    const { basedir, conditions, extensions, paths, resolver } = options;
    // The user's own resolver may read anything, and change its mind.
    if (resolver) return this.reporting(specifier, options, () => find(specifier, options));
    if (this.remembering) this.conditions ??= conditions;
    const key = [basedir, specifier, conditions, paths, extensions?.length].join('\0');
    const known = this.remembered.get(key);
    if (known) {
      if (!this.remembering) this.replay(known.inputs);
      return known.path;
    }
    const resolve = () => this.tracer.unseen(() => find(specifier, options));
    if (!this.remembering) {
      const path = this.reporting(specifier, options, resolve);
      if (path !== null) this.remembered.set(key, { path, inputs: [] });
      return path;
    }
    const path = resolve();
    if (path !== null && isInPackage(path)) {
      const inputs = this.inputsOf(specifier, options, path).map((input) => this.intern(input));
      this.tracer.add(inputs);
      this.remembered.set(key, { path, inputs });
    }
    return path;
  }

  private reporting(specifier: string, options: FindOptions, resolve: () => string | null) {
    let path: string | null = null;
    try {
      return (path = resolve());
    } finally {
      this.tracer.add(this.inputsOf(specifier, options, path));
    }
  }

  /** Most imports share most inputs, and one object for each lets a worker skip the repeats. */
  private intern(input: wire.Input): wire.Input {
    const name = `${input.kind} ${input.key}`;
    if (!this.interned.has(name)) this.interned.set(name, input);
    return this.interned.get(name)!;
  }

  private replay(inputs: wire.Input[]): void {
    for (const input of inputs) {
      if (!this.replayed.has(input)) this.tracer.add([input]);
      this.replayed.add(input);
    }
  }

  private inputsOf(specifier: string, options: FindOptions, path: string | null): wire.Input[] {
    const importer = `${options.basedir}/index.js`;
    const inputs = this.tracer.importInputs(importer, specifier, path ?? undefined);
    // Its candidates are unknown, and in Jest 30 so is what it asks of the default resolver.
    if (options.resolver) return [...inputs, { kind: 'tree', key: this.setup.config.rootDir }];
    const searchesWorkspace =
      path === null ||
      Boolean(options.paths?.length || process.env.NODE_PATH) ||
      options.moduleDirectory?.some((folder) => folder !== 'node_modules');
    return searchesWorkspace ? inputs : inputs.filter((input) => input.kind !== 'namesake');
  }
}
