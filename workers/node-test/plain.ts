// Node's own `--test`, for what only it can say: which files there are, whether its coverage meets
// the thresholds, and the verdicts where we cannot stand in for it.
import { spawnSync } from 'node:child_process';
import { dirname, resolve } from 'node:path';
import type * as wire from '#schema';
import { PLAIN_PROGRAM } from '../node-test-plain/run';
import { toFailure } from '../runtime/failure';
import { runCommand } from '../runtime/plain/command';
import { FILE, type PlainWay, REPORT, plainGroup } from '../runtime/plain/host';
import { peek } from '../runtime/trace/peek';
import { internal } from './internals';
import { NODE_MAJOR, type Script } from './script';

const LISTING_TRIES = 5;
const NEWEST_KNOWN_MAJOR = 26;
/** These load code or limit the process before ours could start. */
const UNFOLLOWED = /^--(.*config-file|.*permission|experimental-policy|frozen-intrinsics)(=|$)/;
const SHORTFALL = /(?<=Error: ).* coverage does not meet threshold of .*/g;

export function plainReason(script: Script): string | undefined {
  if (NODE_MAJOR > NEWEST_KNOWN_MAJOR)
    return `node:test of Node ${NODE_MAJOR} is newer than we know`;
  if (internal('internal/errors').prepareStackTraceCallback === undefined)
    return `node:test of Node ${process.versions.node} is older than we know`;
  if (!script.isolatesFiles) return 'node:test runs without isolation';
  const flag = script.flags.find((each) => UNFOLLOWED.test(each));
  return flag && `node:test runs with ${flag.split('=')[0]}`;
}

export function plainNodeGroup(script: Script, reason: string, files: string[]): wire.Group {
  const start = [process.execPath, PLAIN_PROGRAM, ...script.args, `--outputFile=${REPORT}`];
  const runsAll = !script.isolatesFiles;
  const way: PlainWay = {
    reason,
    command: [...start, ...(runsAll ? files : [FILE])],
    updateCommand: [...start, '--update', FILE],
    format: 'json',
    runsAll,
  };
  const group = plainGroup(way, { name: '', files, maxWorkers: 1 });
  return runsAll && files.length > 0 ? { ...group, sequences: [{ files }] } : group;
}

/** The folders outside the project that its patterns search. */
function treesOutside(patterns: string[]): wire.Input[] {
  return patterns
    .map((pattern) => resolve(pattern.replace(/[^/]*[*?[{(].*/, '')))
    .filter((base) => !`${base}/`.startsWith(`${process.cwd()}/`))
    .map((base) => ({ kind: 'tree', key: peek(base)?.isDirectory() ? base : dirname(base) }));
}

/** From Node 21 on a pattern may match a folder, which Node then runs as a program. */
function programAt(path: string): string | undefined {
  try {
    return peek(path)?.isDirectory() ? require.resolve(path) : path;
  } catch {
    return undefined;
  }
}

/** The rules differ in each version, so Node itself lists them, with a reporter that starts none. */
export function listFiles(
  script: Script,
  tries = LISTING_TRIES,
): Pick<wire.Listed, 'inputs' | 'failure'> & { files: string[] } {
  const flags = script.flags.filter((flag) => /-types$/.test(flag));
  const { stdout, stderr, error } = spawnSync(
    process.execPath,
    [...flags, '--test', `--test-reporter=${PLAIN_PROGRAM}`, '--', ...script.patterns],
    {
      env: { ...process.env, LTR_NODE_TEST: 'list', NODE_TEST_CONTEXT: undefined },
      encoding: 'utf8',
      maxBuffer: Infinity,
    },
  );
  if (error) throw error;
  const inputs = treesOutside(script.patterns);
  const missing = /^Could not find .*/m.exec(stderr)?.[0];
  // Node 20 walks our own folder too, and gives up on a file that goes meanwhile.
  if (missing?.includes('/.livetest/')) {
    if (tries === 1) throw new Error(`node --test: ${missing}`);
    return listFiles(script, tries - 1);
  }
  if (missing) return { files: [], inputs, failure: toFailure(`node --test: ${missing}`) };
  if (!stdout.endsWith(']')) throw new Error(`\`node --test\` lists no files:\n${stderr}`);
  const found = JSON.parse(stdout.slice(stdout.lastIndexOf('\n') + 1)) as string[];
  const folder = found.find((path) => programAt(path) === undefined);
  const advice =
    'as a module, and finds none. Name the files in it with a glob in the test script.';
  return {
    files: found.flatMap((path) => programAt(path) ?? []),
    inputs,
    failure: folder
      ? toFailure(`Node ${NODE_MAJOR} runs the folder ${folder} ${advice}`)
      : undefined,
  };
}

/** Node counts lines in its own way, so only a run of its own can tell. Throws what is missed. */
export async function checkThresholds({ flags, coverageFlags, patterns }: Script): Promise<void> {
  const argv = [...flags, ...coverageFlags, '--test', '--test-reporter=tap', '--', ...patterns];
  const shortfalls = (await runCommand([process.execPath, ...argv])).stdout.match(SHORTFALL);
  if (shortfalls) throw new Error(shortfalls.join('\n'));
}
