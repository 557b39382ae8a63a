// The errors of node:test and node:assert as failures.
import { inspect } from 'node:util';
import type * as wire from '#schema';
import { toFailure } from '../runtime/failure';
import type { TestError } from './internals';

interface Thrown extends Partial<TestError> {
  code?: string;
  operator?: string;
  actual?: unknown;
  expected?: unknown;
}

const MAX_CAUSES = 5;
const DIFF = /\n+\+ actual - expected.*\n\n([^]*)$/;
const EQUALITY = /^(==|strictEqual|deep(Strict)?Equal|partialDeepStrictEqual)$/;
/** To show a value must run none of the user's code. */
const SHOWN = { depth: 10, compact: false, sorted: true, customInspect: false } as const;

function withComparison(failure: wire.Failure, error: Thrown): wire.Failure {
  if (error.code !== 'ERR_ASSERTION' || !EQUALITY.test(error.operator ?? '')) return failure;
  const lines = DIFF.exec(failure.message)?.[1].split('\n');
  return {
    ...failure,
    message: failure.message.replace(DIFF, '').trimEnd(),
    diff: lines
      ?.filter((line) => !/^\s*\^?$/.test(line))
      .map((line) => (/^[-+ ] /.test(line) ? line : `  ${line}`))
      .join('\n'),
    expected: inspect(error.expected, SHOWN),
    actual: inspect(error.actual, SHOWN),
  };
}

function describe(thrown: unknown, causesLeft: number): wire.Failure {
  const error = Object(thrown) as Thrown;
  const failure = withComparison(toFailure(thrown), error);
  if (error.cause !== undefined && causesLeft > 0) {
    const cause = describe(error.cause, causesLeft - 1);
    failure.message += `\nCaused by: ${cause.message}`;
    if (failure.frames.length === 0) failure.frames = cause.frames;
  }
  return failure;
}

/** node:test wraps what was thrown in an error of its own, whose cause may be its own message. */
export function testFailure(error: TestError): wire.Failure {
  const { code, cause, message, failureType } = error as Thrown;
  if (code !== 'ERR_TEST_FAILURE') return describe(error, MAX_CAUSES);
  const failure = describe(cause, MAX_CAUSES);
  if (failureType === 'hookFailed' && message?.startsWith('failed running'))
    failure.message = `${message}: ${failure.message}`;
  return failure;
}
