// Playwright's JSON report. A test that runs in several of its projects is one test here.
import { resolve } from 'node:path';
import type * as wire from '#schema';
import { toFailure } from '../runtime/failure';
import { type FileReport, type Reports, isRed, reportOf } from '../runtime/foreign/cli';

interface JsonError {
  message?: string;
  stack?: string;
  location?: { file: string };
}

interface JsonTest {
  projectName: string;
  expectedStatus: string;
  status: 'expected' | 'unexpected' | 'flaky' | 'skipped';
  results: {
    duration: number;
    error?: JsonError;
    stdout: { text?: string }[];
    stderr: { text?: string }[];
  }[];
}

interface JsonSuite {
  title: string;
  file: string;
  specs: { title: string; file: string; line: number; tests: JsonTest[] }[];
  suites?: JsonSuite[];
}

export interface JsonReport {
  config: { rootDir: string; failOnFlakyTests?: boolean; projects: { testDir: string }[] };
  suites: JsonSuite[];
  errors: JsonError[];
}

type Test = FileReport['tests'][number];

export function failureOf({ stack, message }: JsonError): wire.Failure {
  return toFailure(stack ?? message ?? 'It failed.');
}

function addOutcome(test: Test, outcome: JsonTest, { config }: JsonReport): void {
  const { status, projectName, results } = outcome;
  for (const result of results) {
    test.durationMs += result.duration;
    for (const level of ['stdout', 'stderr'] as const)
      for (const { text } of result[level]) if (text) test.output!.push({ level, text });
  }
  if (status === 'unexpected' || (status === 'flaky' && config.failOnFlakyTests)) {
    const error = results.findLast((result) => result.error)?.error;
    const failure = failureOf(error ?? { message: 'It was expected to fail, and passed.' });
    if (projectName) failure.message = `[${projectName}] ${failure.message}`;
    test.errors.push(failure);
    test.status = 'failed';
  } else if (status !== 'skipped' && test.status === 'skipped') {
    test.status = 'passed';
  }
}

function* specsOf(
  suite: JsonSuite,
  titles: string[],
): Generator<[JsonSuite['specs'][number], string[]]> {
  for (const spec of suite.specs) yield [spec, [...titles, spec.title]];
  for (const inner of suite.suites ?? [])
    yield* specsOf(inner, inner.title ? [...titles, inner.title] : titles);
}

/** The tests in the order of their lines. `hasRun` is false for a mere list. */
export function readSuites(json: JsonReport, hasRun: boolean): Reports {
  const reports: Reports = new Map();
  for (const suite of json.suites) {
    const report = reportOf(reports, resolve(json.config.rootDir, suite.file));
    const tests = new Map<string, Test>();
    let isCutShort = false;
    for (const [spec, titles] of specsOf(suite, [])) {
      const line = spec.file === suite.file ? spec.line : undefined;
      const test = tests.get(titles.join('\0')) ?? {
        titles,
        line,
        status: 'skipped',
        durationMs: 0,
        errors: [],
        output: [],
      };
      tests.set(titles.join('\0'), test);
      for (const outcome of spec.tests) addOutcome(test, outcome, json);
      isCutShort ||= spec.tests.some(
        (test) => test.status === 'skipped' && test.expectedStatus !== 'skipped',
      );
    }
    report.tests.push(...[...tests.values()].sort((a, b) => (a.line ?? 0) - (b.line ?? 0)));
    if (hasRun && isCutShort && !isRed(report))
      report.errors.push(
        toFailure(
          'Some of its tests did not run, as after the failure of a project that it depends on.',
        ),
      );
  }
  return reports;
}
