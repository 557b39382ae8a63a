// Reports a file's tests as jest-circus runs them, and from the file's result for other frameworks.
import type * as wire from '#schema';
import type { Job } from '../runtime/adapter';
import { toFailure } from '../runtime/failure';
import { logSite } from '../runtime/logSites';
import { statusNamed } from '../runtime/plain/reports';
import { circusFailure, textFailure } from './failures';
import type {
  AssertionResult,
  CircusBlock,
  CircusEvent,
  CircusState,
  CircusTest,
  Environment,
  Expect,
  FileResult,
  Sandbox,
} from './types';

const RETRY_TIMES = Symbol.for('RETRY_TIMES');

/** By the console's method. Any other counts as `log`. */
const LEVELS: Record<string, wire.OutputLevel | undefined> = {
  assert: 'error',
  debug: 'debug',
  error: 'error',
  info: 'info',
  warn: 'warn',
};

function testsIn(block: CircusBlock): CircusTest[] {
  return block.children.flatMap((child) => (child.type === 'test' ? child : testsIn(child)));
}

function blocksAround(node: CircusTest | CircusBlock): CircusBlock[] {
  return node.parent ? [...blocksAround(node.parent), node.parent] : [];
}

function titlesOf(test: CircusTest): string[] {
  return [...blocksAround(test).slice(1), test].map((node) => node.name);
}

function statusOf({ status, errors }: CircusTest): wire.TestStatus {
  if (status === 'skip') return 'skipped';
  if (status === 'todo') return 'todo';
  return errors.length > 0 ? 'failed' : 'passed';
}

export class Report {
  private readonly indices = new Map<CircusTest, number>();
  /** By the name that Jest gives them. */
  private readonly concurrent = new Map<string | undefined, number>();
  private readonly running = new Set<CircusTest>();
  private readonly reported = new Map<CircusTest, wire.TestStatus>();
  /** Set once jest-circus has its result. */
  private unhandled?: wire.Failure[];
  private expect?: Expect;

  constructor(private readonly job: Job) {}

  /** A custom environment's own handler comes first, since it may skip or fail a test. */
  follow(environment: Environment): void {
    const own = environment.handleTestEvent?.bind(environment);
    const sandbox = environment.global;
    environment.handleTestEvent = (event, state) => {
      const handle = () => this.handle(event, state, sandbox);
      const pending = own?.(event, state) as PromiseLike<unknown> | undefined;
      return typeof pending?.then === 'function' ? pending.then(handle) : handle();
    };
  }

  print(method: string, text: string): void {
    const name =
      this.concurrent.size > 0 ? this.expect?.getState().currentConcurrentTestName?.() : undefined;
    const level = LEVELS[method] ?? 'log';
    this.job.print({ level, text, at: logSite() }, this.concurrent.get(name));
  }

  /** The sandbox is about to end the process. */
  exiting(code: unknown): void {
    const { frames } = toFailure(new Error());
    const message = `This test called process.exit(${code === undefined ? '' : JSON.stringify(code)}).`;
    for (const test of this.running) {
      const index = this.indices.get(test)!;
      this.job.testEnded({
        test: index,
        status: 'failed',
        durationMs: 0,
        errors: [{ message, frames }],
      });
    }
  }

  /** Returns what fails the file outside its tests. */
  finish(result: FileResult): wire.Failure[] {
    if (!this.unhandled) this.replay(result.testResults);
    const errors =
      this.unhandled ?? (result.testExecError ? [circusFailure(result.testExecError)] : []);
    if (result.testResults.length === 0) {
      errors.push({ message: 'Your test suite must contain at least one test.', frames: [] });
    }
    if (result.leaks) {
      errors.push({ message: 'The test file leaks memory, as --detectLeaks found.', frames: [] });
    }
    return errors;
  }

  private handle(event: CircusEvent, state: CircusState, sandbox: Sandbox): void {
    switch (event.name) {
      case 'setup':
        this.expect = event.runtimeGlobals.expect;
        return;
      case 'run_start':
        return this.collect(state);
      case 'teardown':
        return this.settle(state);
      case 'test_start':
        return this.begin(event.test);
      case 'test_skip':
      case 'test_todo':
      case 'test_done':
        this.running.delete(event.test);
        if (!this.mayRunAgain(event.test, state, sandbox)) this.end(event.test);
    }
  }

  private collect(state: CircusState): void {
    const tests = testsIn(state.rootDescribeBlock);
    const selected = this.job.collected(tests.map((test) => ({ titles: titlesOf(test) })));
    tests.forEach((test, index) => {
      this.indices.set(test, index);
      if (test.concurrent) this.concurrent.set(titlesOf(test).join(' '), index);
      if (selected && !selected.has(index)) test.mode = 'skip';
    });
  }

  private begin(test: CircusTest): void {
    const index = this.indices.get(test);
    if (index === undefined) return;
    if (test.mode !== 'skip' && this.job.cancelled()) {
      // All at once, so that the suites ahead run no hooks either.
      for (const other of this.indices.keys()) if (!this.running.has(other)) other.mode = 'skip';
    }
    if (test.mode === 'skip') return;
    this.running.add(test);
    this.job.testBegan(index);
  }

  private mayRunAgain(test: CircusTest, state: CircusState, sandbox: Sandbox): boolean {
    if (test.status !== 'done') return false;
    if (blocksAround(test).some((block) => state.describeRetryOptions?.has(block))) return true;
    return test.errors.length > 0 && test.invocations <= parseInt(String(sandbox[RETRY_TIMES]));
  }

  private end(test: CircusTest): void {
    const index = this.indices.get(test);
    if (index === undefined) return;
    const status = statusOf(test);
    const errors = status === 'failed' ? test.errors.map(circusFailure) : [];
    this.reported.set(test, status);
    this.job.testEnded({ test: index, status, durationMs: test.duration ?? 0, errors });
  }

  private settle(state: CircusState): void {
    for (const test of this.indices.keys()) {
      // Jest 30 charges a late rejection to its test, even after that has passed.
      if (this.reported.get(test) !== statusOf(test)) this.end(test);
    }
    this.unhandled = Array.from(state.unhandledErrors, circusFailure);
    // `--detectLeaks` fails the file if anything keeps its sandbox.
    this.indices.clear();
    this.reported.clear();
    this.concurrent.clear();
    this.expect = undefined;
  }

  private replay(results: AssertionResult[]): void {
    const selected = this.job.collected(
      results.map(({ ancestorTitles, title }) => ({ titles: [...ancestorTitles, title] })),
    );
    results.forEach(({ status, duration, failureMessages }, test) => {
      if (selected && !selected.has(test)) return;
      this.job.testEnded({
        test,
        status: statusNamed(status),
        durationMs: duration ?? 0,
        errors: failureMessages.map(textFailure),
      });
    });
  }
}
