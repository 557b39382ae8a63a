// Gets a verdict for each file out of a runner's command line. No doubt ends as a pass.
import { rmSync } from 'node:fs';
import { makeScratch } from '../scratch';
import { plainText } from '../failure';
import { type Finished, runCommand } from '../plain/command';
import { unseen } from '../trace/recorder';
import { type Cli, type Reports, type Run, isRed, reportOf } from './cli';

export interface Session<Plan> extends Pick<Run, 'only' | 'updateSnapshots' | 'withCoverage'> {
  cli: Cli<Plan>;
  plan: Plan;
  fileCount: number;
  /** Its exit code is then left to `checkThreshold`, as some files alone may miss that. */
  hasThreshold?: boolean;
  onOutput?: () => void;
}

/** The shell's codes for a program that is missing, or cannot be executed. */
const NOT_STARTED = /^exited with code 12[67]$/;
const OUTPUT_KEPT = 64 * 2 ** 20;

export async function withRun<Plan, T>(
  session: Session<Plan>,
  files: string[],
  action: (run: Run, last: () => Finished | undefined) => Promise<T>,
): Promise<T> {
  const scratch = makeScratch();
  let finished: Finished | undefined;
  const execute: Run['execute'] = async (argv, env = {}) => {
    let output = '';
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const joined = ['/bin/sh', '-c', 'exec "$@" 2>&1', 'sh', ...argv];
    const print = (_: unknown, text: string): void => {
      if (output.length < OUTPUT_KEPT) output += text;
      session.onOutput?.();
    };
    finished = await unseen(() => runCommand(['/usr/bin/env', ...variables, ...joined], print));
    return { ...finished, stdout: plainText(output) };
  };
  const { only, updateSnapshots, withCoverage, fileCount } = session;
  const isWhole = files.length === fileCount && only === undefined;
  try {
    return await action(
      { files, isWhole, only, updateSnapshots, withCoverage, scratch, execute },
      () => finished,
    );
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Lacks the files of which the run leaves a doubt, unless it has only one. */
function runOnce<Plan>(session: Session<Plan>, files: string[]): Promise<Reports> {
  return withRun(session, files, async (run, last) => {
    let reports: Reports = new Map();
    let problem: string | undefined;
    try {
      reports = await session.cli.run(session.plan, run);
    } catch (error) {
      problem = `and its report is of no use (${(error as Error).message})`;
    }
    const { green, end, tail } = last() ?? { green: true, end: 'did not start', tail: '' };
    const isExplained = [...reports.values()].some(isRed);
    const isExcused = session.hasThreshold && !isExplained && end === 'exited with code 1';
    if (problem === undefined && (green || isExcused || (isExplained && files.length === 1))) {
      for (const path of files) reportOf(reports, path);
    } else if (problem !== undefined || !isExplained) {
      if (files.length > 1) return new Map();
      const message = `${session.cli.title} ${end}, ${problem ?? 'though no test failed'}`;
      const report = reportOf(reports, files[0]);
      report.errors.push({ message: tail ? `${message}:\n${tail}` : message, frames: [] });
      // A runner that fails before its report most often met code that does not compile.
      report.errored = green || NOT_STARTED.test(end);
    }
    return reports;
  });
}

/** Throws if a run of all files with coverage fails, though none of them does. */
export function checkThreshold<Plan>(session: Session<Plan>, files: string[]): Promise<void> {
  return withRun({ ...session, withCoverage: true }, files, async (run, last) => {
    const reports = await session.cli.run(session.plan, run).catch(() => undefined);
    const { green, end, tail } = last() ?? { green: false, end: 'did not start', tail: '' };
    if (green || [...(reports?.values() ?? [])].some(isRed)) return;
    throw new Error(`With its coverage threshold, ${session.cli.title} ${end}:\n${tail}`);
  });
}

/** Has each of the files. */
export async function verdictsOf<Plan>(session: Session<Plan>, files: string[]): Promise<Reports> {
  const all: Reports = new Map();
  const rounds = session.cli.isJoint ? [files] : files.map((path) => [path]);
  for (const round of rounds) {
    const reports = await runOnce(session, round);
    const left = round.filter((path) => !reports.has(path));
    for (const path of round) if (reports.has(path)) all.set(path, reports.get(path)!);
    if (left.length === round.length) rounds.push(...left.map((path) => [path]));
    else if (left.length > 0) rounds.push(left);
  }
  return all;
}
