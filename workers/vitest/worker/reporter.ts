// Follows Vitest's test runner through one file, and tells the job of each test as it ends.
import type * as wire from '#schema';
import type { Job } from '../../runtime/adapter';
import { plainText } from '../../runtime/failure';
import type { Printer, Setup } from '../messages';
import type { Task, TestRunner } from './api';
import { toFailure } from './failures';

/** Vitest's main process keeps the output with the task. */
export interface LoggedTask extends Task {
  logs?: { type: 'stdout' | 'stderr'; content: string }[];
}

const STATUSES: Record<string, wire.TestStatus | undefined> = {
  pass: 'passed',
  fail: 'failed',
  todo: 'todo',
};

function* descend(suite: Task, above: string[] = []): Generator<{ task: Task; titles: string[] }> {
  for (const task of suite.tasks ?? []) {
    const titles = [...above, task.name];
    yield { task, titles };
    yield* descend(task, titles);
  }
}

function failuresOf({ result }: Task): wire.Failure[] {
  return (result?.errors ?? []).map((error) => toFailure(error));
}

function willRun({ mode }: Task): boolean {
  return mode === 'run' || mode === 'queued';
}

function skip(task: Task): void {
  if (willRun(task)) task.mode = 'skip';
}

/** Suites with nothing left to run are skipped too, so that their hooks do not run. */
function skipAllBut(task: Task, isSelected: (test: Task) => boolean): void {
  task.tasks?.forEach((child) => skipAllBut(child, isSelected));
  if (!(task.tasks ? task.tasks.some(willRun) : isSelected(task))) skip(task);
}

export class Reporter {
  failedTests = 0;
  private file: Task | undefined;
  /** The index of each test that has not been reported yet. */
  private readonly open = new Map<Task, number>();
  private readonly running = new Set<Task>();
  /** Output that is shown only if its test, or the file, fails. */
  private readonly withheld = new Map<Task | undefined, wire.Output[]>();

  constructor(
    private readonly job: Job,
    private readonly silent: Setup['silent'],
  ) {}

  nameOf(task: Task | undefined): Printer {
    const found = this.file && [...descend(this.file)].find((each) => each.task === task);
    return { titles: found?.titles, isTest: task?.tasks === undefined };
  }

  follow(runner: TestRunner): void {
    const after = <Name extends Extract<keyof TestRunner, `on${string}`>>(
      name: Name,
      listener: (...values: Parameters<Required<TestRunner>[Name]>) => void,
    ): void => {
      const original = runner[name] as ((value: unknown) => unknown) | undefined;
      (runner[name] as unknown) = async (...values: Parameters<typeof listener>) => {
        await original?.call(runner, values[0]);
        listener(...values);
      };
    };
    after('onCollected', ([file]) => this.collected(file));
    after('onBeforeRunSuite', (suite) => this.beforeSuite(suite));
    after('onBeforeRunTask', (test) => this.beforeTest(test));
    after('onAfterRunTask', (test) => this.end(test));
    after('onAfterRunSuite', () => this.endSelfSkipped());
  }

  print(output: wire.Output, current: Task | undefined): void {
    const test = current && this.open.has(current) ? current : undefined;
    if (this.silent === 'passed-only') {
      const outputs = this.withheld.get(test) ?? [];
      outputs.push(output);
      this.withheld.set(test, outputs);
    } else if (!this.silent) {
      this.job.print(output, test && this.open.get(test));
    }
  }

  /** For a file that has run elsewhere. */
  replay(file: Task): void {
    this.collected(file);
    const tasks: LoggedTask[] = [file, ...Array.from(descend(file), ({ task }) => task)];
    for (const task of tasks) {
      for (const { type, content } of task.logs ?? []) {
        this.print({ level: type, text: plainText(content).trimEnd() }, task);
      }
    }
  }

  /** Ends the tests that never ran, and returns the errors of the file and its suites. */
  finish(): wire.Failure[] {
    if (!this.file) return [];
    for (const test of this.open.keys()) this.end(test);
    if (this.file.result?.state === 'fail') this.release(undefined);
    const suites = Array.from(descend(this.file), ({ task }) => task).filter(({ tasks }) => tasks);
    return [this.file, ...suites].flatMap(failuresOf);
  }

  private collected(file: Task): void {
    this.file = file;
    const tests = [...descend(file)].filter(({ task }) => !task.tasks);
    tests.forEach(({ task }, index) => this.open.set(task, index));
    const selected = this.job.collected(
      tests.map(({ task, titles }) => ({ titles, line: task.location?.line })),
    );
    if (selected && selected.size < tests.length) {
      skipAllBut(file, (test) => selected.has(this.open.get(test) ?? -1));
    }
  }

  private beforeSuite(suite: Task): void {
    this.endSelfSkipped();
    if (suite !== this.file && this.job.cancelled()) skipAllBut(suite, () => false);
  }

  private beforeTest(test: Task): void {
    this.endSelfSkipped();
    if (this.job.cancelled()) skip(test);
    const index = this.open.get(test);
    // A `.only` that is not allowed has failed before it could run.
    if (index === undefined || !willRun(test) || test.result?.state === 'fail') {
      this.end(test);
      return;
    }
    this.running.add(test);
    this.job.testBegan(index);
  }

  /** The runner calls no hook after a test that has skipped itself. */
  private endSelfSkipped(): void {
    for (const test of this.running) if (test.mode === 'skip') this.end(test);
  }

  private end(test: Task): void {
    const index = this.open.get(test);
    if (index === undefined) return;
    const status = STATUSES[test.result?.state ?? test.mode] ?? 'skipped';
    if (status === 'failed') {
      this.failedTests++;
      this.release(test);
    }
    this.open.delete(test);
    this.running.delete(test);
    // A test that passed on a retry still carries the errors of its earlier tries.
    const errors = status === 'failed' ? failuresOf(test) : [];
    this.job.testEnded({ test: index, status, durationMs: test.result?.duration ?? 0, errors });
  }

  private release(test: Task | undefined): void {
    for (const output of this.withheld.get(test) ?? []) {
      this.job.print(output, test && this.open.get(test));
    }
  }
}
