// Turns the files of one Vitest project and pool into a group: what its zygote needs, and the limits
// that the user set.
import type * as wire from '#schema';
import { flagsThatReach } from '../../runtime/nodeFlags';
import { encodeDelegated, TYPES_POOL } from '../delegated/messages';
import { type Installation, isAtLeast, usesViteNode } from '../installation';
import { encode, isThreadPool, type Setup } from '../messages';
import type { Project, Specification, Vitest } from './api';
import type { Generation, PoolSettings } from './generation';
import { sequencesOf } from './sequences';
import type { Started } from './start';

export interface Loaded extends Started {
  installation: Installation;
  /** Those of the test script. */
  args: string[];
  generation: Generation;
  /** When loading began, in milliseconds since 1970. */
  since: number;
}

const KNOWN_POOLS = ['forks', 'threads', 'vmForks', 'vmThreads'];

export function ownPool({ config }: Project): string {
  return config.browser.enabled ? 'browser' : config.pool;
}

/** The files of a project's own pool go by the project's name. */
function groupName(vitest: Vitest, project: Project, pool: string): string {
  // Before Vitest 3, a project need not have a name, or one of its own.
  const namesakes = vitest.projects.filter(({ name }) => name === project.name);
  const number = namesakes.length > 1 ? String(namesakes.indexOf(project) + 1) : '';
  const name = vitest.projects.length > 1 ? `${project.name} ${number}`.trim() : '';
  if (pool === ownPool(project)) return name;
  return name === '' ? pool : `${name} (${pool})`;
}

function workerEnv(vitest: Vitest, project: Project): Record<string, string> {
  const env = { VITEST_MODE: 'RUN', FORCE_TTY: '', ...vitest.config.env, ...project.config.env };
  return Object.fromEntries(
    Object.entries<unknown>(env)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name, String(value)]),
  );
}

function setupFor(
  loaded: Loaded,
  project: Project,
  pool: string,
  { maxWorkers }: PoolSettings,
): Omit<Setup, 'sequences'> {
  const { installation, vitest, since } = loaded;
  const config = project.serializedConfig;
  const { seed } = config.sequence;
  const { onConsoleLog } = vitest.config;
  // Neither a seed taken from the clock nor the number of cores may make the text differ.
  const isClock = seed !== undefined && seed >= since && seed <= Date.now();
  const judge = vitest.config.onUnhandledError && !usesViteNode(installation) ? 'ask' : 'fail';
  return {
    vitest: installation,
    project: vitest.projects.indexOf(project),
    pool,
    config: {
      ...config,
      coverage: { ...config.coverage, enabled: false },
      maxWorkers,
      sequence: { ...config.sequence, seed: isClock ? undefined : seed },
    },
    environment: project.config.environment,
    env: workerEnv(vitest, project),
    judgesOutput: onConsoleLog && (onConsoleLog.length > 2 ? 'text and printer' : 'text'),
    silent: vitest.config.silent ?? false,
    unhandledErrors: vitest.config.dangerouslyIgnoreUnhandledErrors ? 'ignore' : judge,
  };
}

/** From 1, among the turns of all projects. */
function turnOf({ vitest, generation }: Loaded, turn: number): number {
  const turns = vitest.projects.map((each) => generation.poolSettings(each, ownPool(each)).turn);
  return new Set(turns.filter((other) => other < turn)).size + 1;
}

function delegatedSetup(loaded: Loaded, project: Project, pool: string, files: string[]): string {
  const { installation, vitest, args } = loaded;
  const { checker, build } = project.config.typecheck;
  // Before 3.2, Vitest writes a tsconfig for the checker beside the user's.
  const isTidy = isAtLeast(installation.version, '3.2') && !build;
  return encodeDelegated({
    vitest: installation,
    args,
    project: vitest.projects.indexOf(project),
    pool,
    files,
    listsReads: pool === TYPES_POOL && isTidy && ['tsc', 'vue-tsc'].includes(checker),
  });
}

export async function describeGroup(
  loaded: Loaded,
  project: Project,
  pool: string,
  specifications: Specification[],
): Promise<wire.Group> {
  const name = groupName(loaded.vitest, project, pool);
  const files = [...new Set(specifications.map(({ moduleId }) => moduleId))].sort();
  const settings = loaded.generation.poolSettings(project, pool);
  // Type tests depend on the whole workspace, so a test that writes would cancel them.
  const turn =
    pool === TYPES_POOL ? loaded.vitest.projects.length + 1 : turnOf(loaded, settings.turn);
  if (!KNOWN_POOLS.includes(pool)) {
    const setup = delegatedSetup(loaded, project, pool, files);
    return { name, setup, nodeArgs: [], turn, files, sequences: [{ files }] };
  }
  const sequences = settings.shared ? await sequencesOf(loaded, specifications) : undefined;
  const setup = { ...setupFor(loaded, project, pool, settings), sequences };
  // A thread gets its variables too late for those that Node reads as it starts.
  const startsWith = isThreadPool(pool) ? {} : setup.env;
  return {
    name,
    setup: encode(setup),
    env: Object.entries(startsWith).map(([variable, value]) => ({ name: variable, value })),
    nodeArgs: [...flagsThatReach(isThreadPool(pool)), ...settings.nodeArgs],
    ownFlags: true,
    maxWorkers: settings.maxWorkers,
    turn,
    files,
    sequences,
  };
}
