// What the folder of a runner implements if we only start its command line and read its report.
import type * as wire from '#schema';
import type { Finished } from '../plain/command';
import type { ReportedTest } from '../plain/reports';
import type { Project } from './project';

export interface FileReport {
  tests: (ReportedTest & { output?: wire.Output[] })[];
  /** What failed the file outside its tests. */
  errors: wire.Failure[];
  output?: wire.Output[];
  /** Whether the errors ask for a change of the environment. */
  errored?: boolean;
}

/** By test file. It may lack some of the run's files, and have others. */
export type Reports = Map<string, FileReport>;

export interface Run {
  files: string[];
  /** Whether those are all of the project's. */
  isWhole: boolean;
  /** With one file: only these of the tests that `collect` gave. */
  only?: wire.CollectedTest[];
  updateSnapshots?: boolean;
  /** Measure coverage as the test script does, so that a missed threshold fails the runner. */
  withCoverage?: boolean;
  /** A folder of its own, outside the user's tree. */
  scratch: string;
  /** Starts the runner. `stdout` then has both streams, in their order. */
  execute(argv: string[], env?: Record<string, string>): Promise<Finished>;
}

export interface Cli<Plan> {
  /** For people, as in "Bun is not traced". */
  title: string;
  /** Whether one start takes many files. Otherwise they run one at a time. */
  isJoint: boolean;
  /** In a host. `plan` reaches the workers as JSON. Throwing makes the project `errored`. */
  load(
    project: Project,
  ): Promise<{ version: string; plan: Plan; outputs?: string[]; hasThreshold?: boolean }>;
  list(
    plan: Plan,
    matches: string[],
  ): Promise<{ files: string[]; inputs?: wire.Input[]; leftOut?: string[] }>;
  /** The tests of one file, for a runner that can run only some. */
  collect?(plan: Plan, run: Run): Promise<wire.CollectedTest[]>;
  /** Throws if the report is missing or malformed. */
  run(plan: Plan, run: Run): Promise<Reports>;
}

export function reportOf(reports: Reports, path: string): FileReport {
  if (!reports.has(path)) reports.set(path, { tests: [], errors: [] });
  return reports.get(path)!;
}

export function isRed({ tests, errors }: FileReport): boolean {
  return errors.length > 0 || tests.some((test) => test.status === 'failed');
}
