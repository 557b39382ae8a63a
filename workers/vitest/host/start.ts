// Creates Vitest as `vitest run` would, but with nothing that watches, listens, reports or writes.
import path from 'node:path';
import type * as wire from '#schema';
import type { Tracer } from '../../runtime/adapter';
import { toFailure } from '../../runtime/failure';
import { type Installation, isAtLeast, resolveFrom } from '../installation';
import type { CliOptions, NodeEntry, Vitest } from './api';
import { configCandidates, defaultConfigFile, isConfigSearch } from './config-files';
import { addNewNames } from './old-names';
import { withViteFilesIn } from './vite-files';

const ENVIRONMENT_PACKAGES: Record<string, string | undefined> = {
  jsdom: 'jsdom',
  'happy-dom': 'happy-dom',
  'edge-runtime': '@edge-runtime/vm',
};

/** Vitest keeps a secret for its API server in this file, which is no input of any test. */
const API_TOKEN = /vitest\/\.vitest-secret-token/;

/** What Vitest's command does to its flags, and `parseCLI` does not. */
function withImplied({ exclude, ...options }: CliOptions, version: string): CliOptions {
  // The flag adds to the config's `exclude`; the option of that name would replace it.
  if (exclude !== undefined) options.cliExclude = [exclude].flat();
  const { browser, typecheck } = options;
  if (typeof Reflect.get(Object(typecheck) as object, 'only') === 'boolean') {
    options.typecheck = { enabled: true, ...(typecheck as object) };
  }
  if (typeof browser === 'object' && !isAtLeast(version, '3')) {
    options.browser = { enabled: true, ...browser };
  }
  return options;
}

function quietOptions(options: CliOptions, version: string): CliOptions {
  const noModuleCache = isAtLeast(version, '5')
    ? { fsModuleCache: false }
    : { experimental: { ...options.experimental, fsModuleCache: false } };
  return {
    ...options,
    ...noModuleCache,
    run: true,
    watch: false,
    api: false,
    ui: false,
    cache: false,
    inspect: false,
    inspectBrk: false,
    reporter: ['default'], // Keeps the user's from being loaded.
  };
}

function checkEnvironments(vitest: Vitest, installation: Installation): void {
  for (const { config } of vitest.projects) {
    const name = ENVIRONMENT_PACKAGES[config.environment];
    if (name && !config.browser.enabled && !resolveFrom(installation.folder, name)) {
      throw new Error(
        `The Vitest config in ${config.root} asks for the environment "${config.environment}", ` +
          `but ${name} is not installed. Install it, for example with \`npm install -D ${name}\`.`,
      );
    }
  }
}

function brokenConfig(error: unknown, { root = '.', config }: CliOptions): Error {
  const folder = path.resolve(root);
  const file = config ? path.resolve(folder, config) : (defaultConfigFile(folder) ?? folder);
  const { message } = toFailure(error);
  const broken = new Error(
    `Vitest cannot load its config, ${file}: ${message}\nMend it until \`vitest run\` starts.`,
  );
  return Object.assign(broken, { stack: (error as Error | undefined)?.stack });
}

/** Configs read `process.argv` too, so that becomes what the test script would give them. */
export function takeArguments(
  entry: NodeEntry,
  { folder }: Installation,
  args: string[],
): ReturnType<NodeEntry['parseCLI']> {
  process.argv = [process.execPath, path.join(folder, 'vitest.mjs'), ...args];
  return entry.parseCLI(['vitest', ...args]);
}

/** Its files go into `folder`. */
export async function createVitest(
  entry: NodeEntry,
  { version }: Installation,
  options: CliOptions,
  folder: string,
): Promise<Vitest> {
  const vitest = await withViteFilesIn(folder, () =>
    entry.createVitest(
      'test',
      quietOptions(withImplied(options, version), version),
      { cacheDir: path.join(folder, 'vite') },
      { stdout: process.stdout, stderr: process.stderr },
    ),
  );
  // In Vitest 4, a project's own config can turn the module cache back on.
  if (vitest._fsCache) vitest._fsCache.getMemoryCachePath = () => null;
  if (!isAtLeast(version, '3')) addNewNames(vitest);
  return vitest;
}

export interface Started {
  vitest: Vitest;
  filters: string[];
  /** The script names its projects, or asks for a browser. */
  wantsBrowsers: boolean;
}

export async function startVitest(
  entry: NodeEntry,
  installation: Installation,
  request: wire.Load,
  tracer: Tracer,
): Promise<Started> {
  const { filter, options } = takeArguments(entry, installation, request.args);
  const wantsBrowsers = options.project !== undefined || options.browser !== undefined;
  let vitest: Vitest;
  try {
    const { value, inputs } = await tracer.capture(
      () => createVitest(entry, installation, options, request.cacheDir),
      (input) => API_TOKEN.test(input.key) || isConfigSearch(input),
    );
    vitest = value;
    const searched = inputs.filter(({ key }) => !API_TOKEN.test(key));
    tracer.add(searched.flatMap(({ key }) => configCandidates(key)));
  } catch (error) {
    tracer.add([{ kind: 'workspace', key: '' }]); // The fault can be in any file that it imports.
    throw brokenConfig(error, options);
  }
  checkEnvironments(vitest, installation);
  const filters = filter.map((text) => path.normalize(text.replace(/:\d+$/, '')));
  return { vitest, filters, wantsBrowsers };
}
