// Turns what Jest's matchers and jest-circus give as an error into a message, a diff and frames.
import { inspect } from 'node:util';
import type * as wire from '#schema';
import { parseFrames, toFailure } from '../runtime/failure';

interface ErrorLike {
  cause?: unknown;
  errors?: unknown;
  matcherResult?: unknown;
  message?: unknown;
  stack?: unknown;
}

const DIFF =
  /^- (?:Expected|Snapshot).*\n\+ Received.*\n\n((?:(?:[-+]|[-+ ] .*|@@ .*|)(?:\n|$))+)/m;
const EXPECTED = /^(?:Expected|Snapshot)[^:\n]*: +(.*)$/m;
const RECEIVED = /^Received[^:\n]*: +(.*)$/m;

function side(lines: string[], otherSign: string): string {
  return lines
    .filter((line) => !line.startsWith(otherSign))
    .map((line) => line.slice(2))
    .join('\n');
}

/** The values are taken from the text: to format them again would run the user's code. */
function withComparison(failure: wire.Failure): wire.Failure {
  const { message } = failure;
  const match = DIFF.exec(message);
  if (!match) {
    return {
      ...failure,
      expected: EXPECTED.exec(message)?.[1],
      actual: RECEIVED.exec(message)?.[1],
    };
  }
  const lines = match[1].trimEnd().split('\n');
  const complete = !lines.some((line) => line.startsWith('@@'));
  return {
    ...failure,
    message: message.replace(DIFF, '').trimEnd(),
    diff: lines.map((line) => (line.startsWith('@@') ? `  ${line}` : line.padEnd(2))).join('\n'),
    expected: complete ? side(lines, '+') : undefined,
    actual: complete ? side(lines, '-') : undefined,
  };
}

function describe(error: ErrorLike, seen: Set<unknown>): wire.Failure {
  // For Node's `assert`, jest-circus makes an object whose message ends with the stack.
  const failure = toFailure(typeof error.stack === 'string' ? error : String(error.message));
  if (error.matcherResult) failure.message = failure.message.replace(/^Error: /, '');
  seen.add(error);
  const inner = [error.cause, ...(Array.isArray(error.errors) ? (error.errors as unknown[]) : [])];
  for (const cause of inner) {
    if (isErrorLike(cause) && !seen.has(cause)) {
      failure.message += `\nCause: ${describe(cause, seen).message}`;
    }
  }
  return failure;
}

function isErrorLike(value: unknown): value is ErrorLike {
  const { message, stack } = Object(value) as ErrorLike;
  return typeof stack === 'string' || Boolean(message);
}

/** jest-circus keeps what was thrown alone, or beside an error made where the test was defined. */
export function circusFailure(entry: unknown): wire.Failure {
  const [thrown, definition] = (Array.isArray(entry) ? entry : [entry]) as [unknown, ErrorLike?];
  const failure = isErrorLike(thrown)
    ? describe(thrown, new Set())
    : toFailure(`thrown: ${typeof thrown === 'string' ? thrown : inspect(thrown)}`);
  if (failure.frames.length === 0) failure.frames = parseFrames(String(definition?.stack));
  return withComparison(failure);
}

/** Other test frameworks give their errors as text. */
export function textFailure(stack: string): wire.Failure {
  return withComparison(toFailure(stack));
}
