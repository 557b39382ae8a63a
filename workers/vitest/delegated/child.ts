// Has Vitest run the files of one project and pool, and writes down how they ended.
import { ChildProcess } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { unescape } from 'node:querystring';
import { before } from '../../runtime/trace/intercept';
import type { NodeEntry, Vitest } from '../host/api';
import { createVitest, takeArguments } from '../host/start';
import { importEntry } from '../installation';
import { decode, type PlainError, type Provided } from '../messages';
import type { Task } from '../worker/api';
import type { LoggedTask } from '../worker/reporter';
import { type Order, type Outcome, TYPES_POOL } from './messages';

interface Running extends Vitest {
  start(filters: string[]): Promise<unknown>;
  close(): Promise<void>;
  state: {
    getFiles(): (Task & { filepath: string })[];
    getUnhandledErrors(): Outcome['unhandled'];
  };
  snapshot: Vitest['snapshot'] & { add(result: SnapshotResult): void };
}

interface SnapshotResult {
  filepath: string;
  added: number;
  updated: number;
}

interface ParsedError extends PlainError {
  stacks?: { file: string; line: number; column: number }[];
}

/** From a browser, it is still escaped as in an address. */
function pathOf(file: string): string {
  return existsSync(file) ? file : unescape(file);
}

/** Vitest has worked out the frames, which for a type error or a browser are in no stack. */
function plainError(thrown: ParsedError): PlainError {
  const { name, message, stack, stacks = [], diff, expected, actual } = thrown;
  const frames = stacks.map(
    ({ file, line, column }) => `\n    at ${pathOf(file)}:${line}:${column}`,
  );
  return { name, message, stack: frames.join('') || stack, diff, expected, actual };
}

function plainTask({ type, name, mode, tasks, result, logs }: LoggedTask): LoggedTask {
  const { state = mode, duration, errors } = result ?? {};
  const ended = { state, duration, errors: errors?.map(plainError) };
  return { type, name, mode, tasks: tasks?.map(plainTask), result: ended, logs };
}

/** Vitest would have it among the packages. */
function moveBuildInfo(path: string): void {
  before(ChildProcess.prototype, 'spawn', (options) => {
    const { args } = options as { args: string[] };
    const flag = args.indexOf('--tsBuildInfoFile');
    if (flag >= 0) args[flag + 1] = path;
  });
}

function narrow(vitest: Vitest, order: Order): void {
  const project = vitest.projects[order.project];
  const checksTypes = order.pool === TYPES_POOL;
  for (const { config } of [vitest.getRootProject(), project]) {
    config.globalSetup = []; // The host has run it.
    config.coverage.enabled = false;
    if (order.updateSnapshots) config.snapshotOptions.updateSnapshot = 'all';
  }
  project._provided = decode<Provided>(order.context)[order.project];
  Object.assign(project.config.typecheck, { enabled: checksTypes, only: checksTypes });
  Object.assign(project.config.browser, { headless: true, ui: false, screenshotFailures: false });
  vitest.projects = [project];
}

async function run(order: Order): Promise<Outcome> {
  moveBuildInfo(order.buildInfo);
  const entry = await importEntry<NodeEntry>(order.vitest, 'node');
  const { options } = takeArguments(entry, order.vitest, order.args);
  const vitest = (await createVitest(entry, order.vitest, options, order.folder)) as Running;
  narrow(vitest, order);
  const written = new Map<string, number>();
  before(vitest.snapshot, 'add', (result) => {
    const { filepath, added, updated } = result as SnapshotResult;
    written.set(filepath, added + updated);
  });
  await vitest.start(order.files);
  const files: Outcome['files'] = {};
  for (const file of vitest.state.getFiles()) {
    const changedSnapshots = written.get(file.filepath) ?? 0;
    files[file.filepath] = { task: plainTask(file), changedSnapshots };
  }
  const errors = vitest.config.dangerouslyIgnoreUnhandledErrors
    ? []
    : vitest.state.getUnhandledErrors();
  const unhandled = errors.map((error) => {
    const { type, VITEST_TEST_PATH } = error;
    return { ...plainError(error), type, VITEST_TEST_PATH };
  });
  await vitest.close();
  return { files, unhandled };
}

export async function serveChild(orderFile: string): Promise<never> {
  const order = JSON.parse(readFileSync(orderFile, 'utf8')) as Order;
  writeFileSync(order.outcome, JSON.stringify(await run(order)));
  process.exit(0);
}
