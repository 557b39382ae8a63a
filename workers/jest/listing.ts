// Finds the test files and the manual mocks of each Jest project, as Jest does.
import { existsSync, rmSync } from 'node:fs';
import { basename, relative } from 'node:path';
import type * as wire from '#schema';
import type { Tracer } from '../runtime/adapter';
import { makeScratch } from '../runtime/scratch';
import { packageOf } from '../runtime/trace/callers';
import type { Configs } from './config';
import type { Setup } from './messages';
import { jestMajor, requireClass, requireFile, requirePackage } from './packages';
import type {
  Context,
  Crawled,
  GlobalConfig,
  ModuleMapJson,
  ProjectConfig,
  TestFile,
} from './types';

export interface Listing extends Pick<wire.Listed, 'groups' | 'inputs'> {
  /** By the name of their group. */
  contexts: Map<string, Crawled>;
}

interface RuntimeClass {
  createContext(config: ProjectConfig, options: object): Promise<Crawled>;
}

type Filter = ((paths: string[]) => unknown) & { setup?(): unknown };

interface SearchSource {
  getTestPaths(config: GlobalConfig, ...rest: unknown[]): Promise<{ tests: TestFile[] }>;
}

interface Sequencer {
  shard(tests: TestFile[], shard: object): TestFile[] | Promise<TestFile[]>;
  sort(tests: TestFile[]): TestFile[] | Promise<TestFile[]>;
}

/** Jest would make a missing cache folder again, and with it a workspace that is being deleted. */
async function crawl(config: ProjectConfig, tracer: Tracer): Promise<Crawled> {
  if (tracer.unseen(() => existsSync(config.cacheDirectory))) {
    return crawlWith(config.cacheDirectory, config, tracer);
  }
  const spare = makeScratch();
  try {
    return await crawlWith(spare, config, tracer);
  } finally {
    tracer.unseen(() => rmSync(spare, { recursive: true }));
  }
}

async function crawlWith(cache: string, config: ProjectConfig, tracer: Tracer): Promise<Crawled> {
  const { escapePathForRegex } = requirePackage<{ escapePathForRegex(path: string): string }>(
    'jest-regex-util',
  );
  const ignored = `^${escapePathForRegex(config.cacheDirectory)}`;
  const crawling = {
    ...config,
    cache: true,
    // Jest takes a cache folder that starts with the root for a regular expression.
    cacheDirectory: `/.${cache}`,
    modulePathIgnorePatterns: [...config.modulePathIgnorePatterns, ignored],
  };
  const Runtime = requireClass<RuntimeClass>('jest-runtime');
  // Its warnings about equal names would fill the log at each listing.
  const console = { log() {}, warn() {}, error() {} };
  // What the crawl reads is dropped: the supervisor lists again when files come or go.
  const { value } = await tracer.capture(() =>
    Runtime.createContext(crawling, { console, maxWorkers: 1, watch: false, watchman: false }),
  );
  return { ...value, config };
}

async function findTests(context: Crawled, globalConfig: GlobalConfig): Promise<TestFile[]> {
  const core = requirePackage<{ SearchSource: new (context: Context) => SearchSource }>(
    '@jest/core',
  );
  const { filter: filterPath, skipFilter } = globalConfig;
  const filter = filterPath && !skipFilter ? requireFile<Filter>(filterPath) : undefined;
  await filter?.setup?.();
  const source = new core.SearchSource(context);
  // Jest 30 takes the project's config as well.
  const project = source.getTestPaths.length > 3 ? [context.config] : [];
  return (await source.getTestPaths(globalConfig, ...project, undefined, filter)).tests;
}

/** The user's own may leave files out as it sorts, as people did before `--shard`. */
async function sequence(
  tests: TestFile[],
  contexts: Context[],
  globalConfig: GlobalConfig,
): Promise<TestFile[]> {
  const { shard, testSequencer } = globalConfig;
  const isOwn = jestMajor() >= 27 && packageOf(testSequencer) !== '@jest/test-sequencer';
  if (!shard && !isOwn) return tests;
  const util = requirePackage<{
    requireOrImportModule(path: string): Promise<new (options: object) => Sequencer>;
  }>('jest-util');
  const Sequencer = await util.requireOrImportModule(testSequencer);
  const sequencer = new Sequencer({ contexts, globalConfig });
  const part = shard ? await sequencer.shard(tests, shard) : tests;
  return isOwn ? sequencer.sort(part) : part;
}

/** The order of a crawl varies, and a setup must not. */
function namesOf({ map, duplicates, rootDir }: ModuleMapJson): ModuleMapJson {
  const sort = <T>(rows: [string, T][]) => rows.toSorted(([a], [b]) => (a < b ? -1 : 1));
  return { map: sort(map), mocks: [], duplicates: sort(duplicates), rootDir };
}

function outsideTrees({ roots }: ProjectConfig): wire.Input[] {
  const outside = roots.filter((root) => relative(process.cwd(), root).startsWith('..'));
  return outside.map((key) => ({ kind: 'tree', key }));
}

function inputsOf({ config, hasteFS }: Crawled): wire.Input[] {
  // Their names can be imported.
  const manifests = hasteFS.getAllFiles().filter((path) => basename(path) === 'package.json');
  return [...outsideTrees(config), ...manifests.map((key): wire.Input => ({ kind: 'file', key }))];
}

/** A mock is named by its path below `__mocks__`, without the extension or a last `/index`. */
export function findMock({ config, moduleMap }: Context, name: string) {
  const inputs: wire.Input[] = [
    ...[basename(name), 'index'].map((key): wire.Input => ({ kind: 'namesake', key })),
    ...outsideTrees(config),
  ];
  return { data: moduleMap.getMockModule(name) ?? '', inputs };
}

export async function listGroups(
  { globalConfig, projects, seeded, maxWorkers, starter }: Configs,
  tracer: Tracer,
): Promise<Listing> {
  const contexts = new Map<string, Crawled>();
  const found: TestFile[][] = [];
  for (const [name, config] of projects) {
    const context = await crawl(config, tracer);
    contexts.set(name, context);
    found.push(await findTests(context, globalConfig));
  }
  // What it reads of files can change the list, but must not restart the host.
  const { value: tests, inputs: read } = await tracer.capture(
    () => sequence(found.flat(), [...contexts.values()], globalConfig),
    ({ kind }) => kind !== 'env',
  );
  const groups = [...contexts].map(([name, context]): wire.Group => {
    // Results carry over to other machines, so it has neither the cores nor a hash of the folder.
    const setup: Setup = {
      globalConfig: {
        ...globalConfig,
        maxWorkers: 1,
        seed: seeded ? globalConfig.seed : undefined,
      },
      config: { ...context.config, [jestMajor() < 28 ? 'name' : 'id']: name },
      moduleMap: namesOf(context.moduleMap.toJSON()),
      starter,
      args: maxWorkers === 1 && process.argv.length > 2 ? process.argv.slice(2) : undefined,
    };
    const files = tests.filter((test) => test.context === context).map((test) => test.path);
    return { name, setup: JSON.stringify(setup), nodeArgs: [], maxWorkers, files: files.sort() };
  });
  return {
    contexts,
    groups,
    inputs: [
      ...[...contexts.values()].flatMap(inputsOf),
      ...read.filter(({ kind }) => kind === 'file'),
    ],
  };
}
