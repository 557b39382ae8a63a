// The side that is ours.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { atExit } from './cleanup.mjs';
import { run, shellQuote } from './processes.mjs';

/** @typedef {import("./processes.mjs").Place & { workers: number }} Project */

const TOP = fileURLToPath(new URL('..', import.meta.url));
const PROGRAM = path.resolve(TOP, process.env.LTR_BUILD ?? 'build', 'bin', 'ltrctl');

/**
 * @param {Project} project
 * @param {string[]} args
 */
export function ltrctlArgv(project, args) {
  const workers = ['start', 'run'].includes(args[0]) ? [`--concurrency=${project.workers}`] : [];
  return [PROGRAM, ...args, ...workers, '--root', project.root];
}

/**
 * Failed tests are a result. Any other failure throws.
 * @param {Project} project
 * @param {...string} args
 */
export async function ltrctl(project, ...args) {
  const result = await run(project, ltrctlArgv(project, args));
  if (result.code === 0 || (result.code === 1 && result.stdout !== '')) return result;
  throw new Error(`ltrctl ${args.join(' ')} exited ${result.code}:\n${result.stderr}`);
}

/**
 * @param {Project} project
 * @param {...string} args
 */
export async function ltrctlJson(project, ...args) {
  return JSON.parse((await ltrctl(project, ...args, '--json')).stdout);
}

/** @param {Project} project */
export async function assertNoService(project) {
  if (!fs.existsSync(PROGRAM)) throw new Error(`${PROGRAM} is missing; run \`npm run build\``);
  if ((await ltrctlJson(project, 'status')).source === 'daemon') {
    throw new Error(`a service runs in ${project.root}; \`ltrctl stop\` it first`);
  }
}

/** @param {Project} project */
export function killService(project) {
  spawnSync(PROGRAM, ['stop', '--force', '--root', project.root]);
}

/**
 * @template T
 * @param {Project} project
 * @param {() => Promise<T>} work It runs once the service has settled.
 */
export async function withService(project, work) {
  const kill = atExit(() => killService(project));
  try {
    await ltrctl(project, 'start', '--detach');
    await ltrctl(project, 'status', '--wait');
    const result = await work();
    await ltrctl(project, 'stop');
    return result;
  } finally {
    kill();
  }
}

/**
 * @param {Project} project
 * @returns {import("./watcher.mjs").Tool}
 */
export function ltrctlTool(project) {
  return {
    name: 'ltrctl start',
    command: shellQuote(ltrctlArgv(project, ['start'])),
    failure: /^ FAIL /m,
    end: /^LIVETEST \S+ status=(?!cancelled).* workspace=/m,
  };
}

/**
 * The events of the service's latest save.
 * @param {Project} project
 */
export function lastBatchEvents(project) {
  const log = fs.readFileSync(path.join(project.root, '.livetest', 'run.log'), 'utf8');
  const lines = log.trimEnd().split('\n');
  const start = lines.findLastIndex((line) => line.startsWith('{"type":"watch.change"'));
  return start < 0 ? [] : lines.slice(start).map((line) => JSON.parse(line));
}
