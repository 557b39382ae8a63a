// Listens in on the tree of tests that node:test builds and runs. A test's verdict is taken where
// node:test reports it, so it is the one that a reporter would get.
import { AsyncLocalStorage } from 'node:async_hooks';
import { findSourceMap } from 'node:module';
import type * as wire from '#schema';
import type { Job } from '../runtime/adapter';
import { around } from '../runtime/trace/intercept';
import { basename, urlToPath } from '../runtime/trace/paths';
import { testFailure } from './failures';
import { type Test, type TestError, internal } from './internals';
import type { Modules } from './modules';

type Place = [line: number, column: number, name: string];

/** A suite's own failure says no more than those of its tests, or of the suite around it. */
const ECHOES = new Set(['subtestsFailed', 'cancelledByParent']);

function* ancestry(test: Test): Generator<Test> {
  for (let each: Test = test; each.parent !== null; each = each.parent) yield each;
}

/** It tries the filters on a copy, since a later definition may still change their outcome. */
function isFiltered(test: Test): boolean {
  return [...ancestry(test)].some((each) => {
    const trial = Object.create(each) as Test;
    trial.applyFilters?.();
    return trial.filtered;
  });
}

function statusOf({ skipped, isTodo, passed }: Test): wire.TestStatus {
  if (skipped) return 'skipped';
  return isTodo ? 'todo' : passed ? 'passed' : 'failed';
}

export class Tests {
  /** What went wrong outside any test. It fails the file only if the process exits so. */
  readonly troubles: wire.Failure[] = [];
  /** What fails the file whatever its exit code. */
  readonly errors: wire.Failure[] = [];
  anyFailed = false;
  anyLeftOut = false;

  readonly #classes = internal('internal/test_runner/test');
  readonly #indices = new Map<Test, number>();
  readonly #lines = new Map<Test, number | undefined>();
  readonly #leftOut = new Set<Test>();
  readonly #owner = new AsyncLocalStorage<number>();
  #unannounced: Test[] = [];
  #root?: Test;
  #announced = false;
  #reporting = 0;
  #anyReported = false;

  constructor(
    private readonly job: Job,
    private readonly modules: Modules,
    private readonly onFirstRun: () => void,
  ) {
    const { Test, Suite } = this.#classes;
    around(Test.prototype, 'createSubtest', (call, args, parent) =>
      this.#create(call as () => Test, args, parent as Test),
    );
    around(Test.prototype, 'createHook', (call, _, owner) => {
      this.#watchRoot((owner as Test).root);
      return call();
    });
    around(Test.prototype, 'report', (call, _, test) => this.#report(call, test as Test));
    for (const { prototype } of [Test, Suite]) {
      around(prototype, 'run', (call, _, test) => {
        this.#begin(test as Test);
        return call();
      });
    }
  }

  /** Of concurrent tests, the one whose work this is. */
  current(): number | undefined {
    return this.#owner.getStore();
  }

  /** At the exit of the process. */
  conclude(exitCode: number): void {
    for (const message of this.#root?.diagnostics ?? [])
      this.troubles.push({ message, frames: [] });
    if (this.#anyReported || exitCode !== 0) return;
    // Node counts such a file as one test.
    const test = this.#indices.size;
    const selected = this.job.collected([{ titles: [basename(this.job.path)], line: 1 }]);
    if (selected?.has(test) === false) return;
    this.job.testEnded({ test, status: 'passed', durationMs: 0, errors: [] });
  }

  #create(call: () => Test, [Factory, , , , overrides]: unknown[], parent: Test): Test {
    this.#watchRoot(parent.root);
    const line = this.#lineOf((overrides as { loc?: Place } | undefined)?.loc);
    const test = call();
    if (Factory === this.#classes.Test || Factory === this.#classes.Suite)
      this.#lines.set(test, line);
    if (Factory === this.#classes.Test) this.#unannounced.push(test);
    return test;
  }

  /** The line in the test file. It also puts the column right, before node:test keeps it. */
  #lineOf(place: Place | undefined): number | undefined {
    if (place === undefined || (urlToPath(place[2]) ?? place[2]) !== this.job.path)
      return undefined;
    const [line, column, name] = place;
    place[1] = (this.modules.probed.get(name)?.plainColumn(line, column - 1) ?? column - 1) + 1;
    const map = findSourceMap(name);
    if (map === undefined) return line;
    const { originalSource = '', originalLine = 0 } = { ...map.findEntry(line - 1, place[1] - 1) };
    return urlToPath(originalSource) === this.job.path ? originalLine + 1 : undefined;
  }

  /** A failing `after` of the file is reported as a test that never was one. */
  #watchRoot(root: Test): void {
    if (this.#root !== undefined || root.parent !== null || root.name !== '<root>') return;
    this.#root = root;
    root.reporter.on('test:fail', ({ details }: { details: { error: TestError } }) => {
      if (this.#reporting === 0) this.errors.push(testFailure(details.error));
    });
  }

  #describe(test: Test): wire.CollectedTest {
    const chain = [...ancestry(test)];
    return {
      titles: chain.map(({ name }) => name).reverse(),
      line: this.#lines.get(test),
      nested: chain.slice(1).some((each) => !(each instanceof this.#classes.Suite)),
    };
  }

  /** Tells of the tests that were defined since the last time. `due` is about to run or end. */
  #announce(due: Test): void {
    const tests = this.#unannounced.filter((test) => test === due || !isFiltered(test));
    const isFirst = !this.#announced;
    this.#announced = true;
    this.#unannounced = [];
    if (tests.length === 0 && !isFirst) return;
    for (const test of tests) this.#indices.set(test, this.#indices.size);
    const selected = this.job.collected(tests.map((test) => this.#describe(test)));
    for (const test of tests) {
      if (selected?.has(this.#indices.get(test)!) === false) this.#leftOut.add(test);
    }
    this.anyLeftOut = this.#leftOut.size > 0;
    if (isFirst) this.onFirstRun();
  }

  /** Nothing for a suite, a hook or the root. */
  #indexOf(test: Test): number | undefined {
    if (!this.#lines.has(test)) return undefined;
    const isNew = !(test instanceof this.#classes.Suite) && !this.#indices.has(test);
    if (isNew && !this.#unannounced.includes(test)) this.#unannounced.push(test);
    this.#announce(test);
    return this.#indices.get(test);
  }

  #begin(test: Test): void {
    const index = this.#indexOf(test);
    if (index === undefined) return;
    if (this.#leftOut.has(test) || this.job.cancelled()) {
      test.fn = () => {};
      test.skipped = true;
    } else if (!test.skipped) {
      if ([...ancestry(test)].some(({ parent }) => parent!.concurrency > 1))
        this.#follow(test, index);
      this.job.testBegan(index);
    }
  }

  /** node:test calls the test's function through this method. */
  #follow(test: Test, index: number): void {
    const owner = this.#owner;
    around(test, 'runInAsyncScope', (call, args) => {
      const body = args[0] as (...rest: unknown[]) => unknown;
      args[0] = function (this: unknown, ...rest: unknown[]) {
        return owner.run(index, () => body.apply(this, rest));
      };
      return call();
    });
  }

  #report(call: () => unknown, test: Test): void {
    this.#reporting++;
    try {
      call();
    } finally {
      this.#reporting--;
    }
    if (!this.#lines.has(test)) return;
    this.#anyReported = true;
    const index = this.#indexOf(test);
    const error = test.passed ? null : test.error;
    for (const text of test.diagnostics) this.job.print({ level: 'info', text }, index);
    const status = statusOf(test);
    const isCounted = index !== undefined && status !== 'skipped';
    if (error && !isCounted && !test.isTodo && !ECHOES.has(error.failureType ?? ''))
      this.troubles.push(testFailure(error));
    if (index === undefined) return;
    this.anyFailed ||= status === 'failed';
    const durationMs = Number((test.endTime ?? 0n) - (test.startTime ?? 0n)) / 1e6;
    const errors = status === 'failed' && error ? [testFailure(error)] : [];
    this.job.testEnded({ test: index, status, durationMs, errors });
  }
}
