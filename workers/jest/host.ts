// The host: Jest's config, its list of tests, its transformers and its global hooks.
import type * as wire from '#schema';
import type { Host, Tracer } from '../runtime/adapter';
import { rethrowIfByChance } from '../runtime/failure';
import { plainWarning } from '../runtime/plain/host';
import { isInPackage } from '../runtime/trace/paths';
import { aftermathCounts } from './aftermath';
import { type Configs, hasHooks, readConfigs } from './config';
import { coverageRules } from './coverage';
import { findMock, listGroups } from './listing';
import type { Question } from './messages';
import { jestMajor, jestVersion, loadRuntime, setStarter, showArguments } from './packages';
import { JestCommand, plainJestHost } from './plain';
import { plainReason, plainReasons, unknownVersionReason, wholeReason } from './plainReasons';
import { SetupEnv } from './setupEnv';
import { findOrphans, orphanFailure } from './snapshots';
import { argumentsFrom } from './starter';
import { Transforms, failureData } from './transforms';
import { TsJest } from './typescript/tsJest';
import type { Crawled, Syntax } from './types';

type HookName = 'globalSetup' | 'globalTeardown';

/** What Jest offers a transformer for a file that no test loads. */
const EVERY_SYNTAX: Syntax = {
  supportsDynamicImport: true,
  supportsExportNamespaceFrom: true,
  supportsStaticESM: true,
  supportsTopLevelAwait: true,
};

class JestHost implements Host {
  readonly warnings: string[];
  readonly coverageCommand?: string[];
  readonly withoutSetup: boolean;
  private readonly tsJest: TsJest;
  private readonly transforms = new Map<string, Promise<Transforms>>();
  private readonly setupEnv = new SetupEnv({
    rehearse: async () => {
      await this.begin([...this.contexts.keys()]);
      await this.end();
    },
    unload: () => {
      this.transforms.clear();
      for (const path of Object.keys(require.cache)) {
        if (!path.endsWith('.node')) delete require.cache[path];
      }
    },
  });
  private contexts = new Map<string, Crawled>();
  private testFiles = 0;
  private batch: string[] = [];
  /** The workspace's modules that this batch's hooks have loaded. */
  private hookModules: string[] = [];

  constructor(
    readonly version: string,
    private readonly request: wire.Load,
    private readonly configs: Configs,
    private readonly tracer: Tracer,
  ) {
    if (configs.enforcesCoverage)
      this.coverageCommand = new JestCommand(request.args).coverageCommand(request.cacheDir);
    this.withoutSetup = !hasHooks(configs);
    this.warnings = plainReasons(configs).map(plainWarning);
    this.tsJest = new TsJest(request.root, tracer);
  }

  async list() {
    this.tsJest.forgetFiles();
    const { contexts, groups, inputs } = await listGroups(this.configs, this.tracer);
    this.contexts = contexts;
    this.testFiles = groups.flatMap((group) => group.files).length;
    const failure = orphanFailure(await this.orphans(groups));
    return { groups: groups.map((group) => this.plainIfNeeded(group)), inputs, failure };
  }

  changed(paths: string[]): void {
    this.tsJest.changed(paths);
  }

  async answer(group: string, text: string, proof?: string) {
    const question = JSON.parse(text) as Question;
    if (question.about === 'mock') return findMock(this.contexts.get(group)!, question.name);
    if (question.about === 'aftermath') return this.aftermath();
    const path = question.about === 'module' ? question.path : undefined;
    try {
      if (question.about === 'ambient') return (await this.transformsOf(group)).ambient();
      if (question.about === 'brought')
        return (await this.transformsOf(group)).brought(question.test);
      return await this.setupEnv.transforming(question.setupNames?.split('=') ?? [], async () =>
        (await this.transformsOf(group)).answer(question, proof),
      );
    } catch (error) {
      rethrowIfByChance(error);
      // A transformer or its config is broken. The host holds both, and restarts when they change.
      return { data: path === undefined ? '' : failureData(path, error), inputs: [] };
    }
  }

  async begin(groups: string[]): Promise<string> {
    // Each plain run evaluates the hooks' modules afresh.
    for (const path of this.hookModules.splice(0)) delete require.cache[path];
    this.batch = groups;
    return (await this.setupEnv.learn(() => this.runHooks('globalSetup'))).join('=');
  }

  end(): Promise<void> {
    return this.runHooks('globalTeardown');
  }

  async cover(paths: string[]): Promise<wire.CoverageRules> {
    const rules = coverageRules(this.configs.globalConfig, [...this.contexts.values()], paths);
    const remapped = new Map<string, wire.CoverageQuestion>();
    for (const [group, { hasteFS }] of this.contexts) {
      const transforms = await this.transformsOf(group);
      for (const path of rules.files) {
        if (!hasteFS.exists(path) || !transforms.remapsCoverage(path)) continue;
        const question: Question = {
          about: 'module',
          path,
          reader: 'sandbox',
          syntax: EVERY_SYNTAX,
          ambient: '',
        };
        remapped.set(path, { path, group, question: JSON.stringify(question) });
      }
    }
    return {
      ...rules,
      questions: rules.explicit ? [...remapped.values()] : [],
      // On the way back to the source, an older Jest loses the arm of each omitted `else`.
      writtenElseOnly: jestMajor() < 30 && remapped.size > rules.files.length / 2,
    };
  }

  /** It depends on the number of test files, and on this machine's cores. */
  private aftermath(): { data: string; inputs: wire.Input[] } {
    return {
      data: aftermathCounts(this.configs.globalConfig, this.testFiles) ? 'counts' : '',
      inputs: [
        { kind: 'tree', key: this.request.root },
        { kind: 'place', key: 'copy' },
      ],
    };
  }

  private plainIfNeeded(group: wire.Group): wire.Group {
    const config = this.configOf(group.name);
    const reason = plainReason(config);
    if (reason === undefined) return group;
    const command = new JestCommand(this.request.args);
    return command.group(group, reason, this.configs.globalConfig, config.displayName?.name);
  }

  /** Jest looks only in the projects that have tests, and deletes what it finds under `-u`. */
  private async orphans(groups: wire.Group[]): Promise<string[]> {
    if (this.configs.globalConfig.updateSnapshot === 'all') return [];
    const found: string[] = [];
    for (const { name } of groups.filter((group) => group.files.length > 0)) {
      const load = async (path: string) =>
        (await this.transformsOf(name)).withModule(path, () => Promise.resolve());
      found.push(...(await findOrphans(this.contexts.get(name)!, load, this.tracer)));
    }
    return found;
  }

  private configOf(group: string) {
    const config = this.configs.projects.get(group);
    if (!config) throw new Error(`Jest's config has no project "${group}".`);
    return config;
  }

  private transformsOf(group: string): Promise<Transforms> {
    const transforms =
      this.transforms.get(group) ??
      Transforms.load(this.configOf(group), {
        globalConfig: this.configs.globalConfig,
        tsJest: this.tsJest,
        setupEnv: this.setupEnv,
        tracer: this.tracer,
      });
    this.transforms.set(group, transforms);
    return transforms;
  }

  /** Each module runs once, with the first project that names it; the top level's runs last. */
  private async runHooks(name: HookName): Promise<void> {
    const hooks = this.batch.map((group) => ({ group, path: this.configOf(group)[name] }));
    if (hooks.length > 0) hooks.push({ ...hooks[0], path: this.configs.globalConfig[name] });
    const done = new Set<string>();
    for (const { group, path } of hooks) {
      if (!path || done.has(path)) continue;
      done.add(path);
      await this.runHook(name, path, group);
    }
  }

  private async runHook(name: HookName, path: string, group: string): Promise<void> {
    const transforms = await this.transformsOf(group);
    const before = new Set(Object.keys(require.cache));
    try {
      await transforms.withModule(path, async (hook) => {
        if (typeof hook !== 'function') throw new TypeError('It must export a function.');
        await hook(this.configs.globalConfig, this.configOf(group));
      });
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown));
      const failure = new Error(`The ${name} ${path} failed: ${error.message}`);
      throw Object.assign(failure, { stack: error.stack });
    } finally {
      const loaded = Object.keys(require.cache).filter((file) => !before.has(file));
      this.hookModules.push(...loaded.filter((file) => !isInPackage(file)));
    }
  }
}

export async function load(request: wire.Load, tracer: Tracer): Promise<Host> {
  process.env.NODE_ENV ??= 'test';
  const starter = setStarter(request.starter);
  const version = jestVersion();
  const unknown = unknownVersionReason();
  if (unknown) return plainJestHost(version, unknown, request);
  loadRuntime(tracer);
  showArguments(request.args);
  const args = starter ? await argumentsFrom(starter, request.args) : request.args;
  const configs = { ...(await readConfigs(args, request.cacheDir, tracer)), starter };
  const reason = wholeReason(configs, args);
  if (reason) return plainJestHost(version, reason, request);
  return new JestHost(version, request, configs, tracer);
}
