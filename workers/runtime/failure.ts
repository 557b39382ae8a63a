// Errors and stacks as the wire has them.
import { sep } from 'node:path';
import { inspect, stripVTControlCharacters } from 'node:util';
import type * as wire from '#schema';
import { urlToPath } from './trace/paths';

const STACK_LINE = /^\s+at (?:async )?(?:(.*?) \()?((?:file:\/\/)?\/.*):(\d+):(\d+)\)?$/;
const FIRST_STACK_LINE = /\n\s+at .*(?::\d+:\d+\)?|\(<anonymous>\)|\(index \d+\))$/m;
/** V8 starts the stack of a syntax error with the place. */
const SYNTAX_PLACE = /^\s*((?:file:\/\/)?\/.*):(\d+)\n.*\n( *)\^/m;
/** As Node words them. Vitest drops an error's code. */
const OUT_OF_RESOURCES = /^.*\b(spawn.* |(?=\w+: ))E(MFILE|NFILE|NOMEM|NOSPC|DQUOT|AGAIN|IO)\b/;
const ESBUILD_GONE = /The service (was stopped|is no longer running)/;

/** Such an error says nothing of a module, so it must not be stored. A new host tries again. */
export function rethrowIfByChance(thrown: unknown): void {
  const message = String((Object(thrown) as Error).message);
  if (OUT_OF_RESOURCES.test(message) || ESBUILD_GONE.test(message)) throw thrown;
}

/** The text without colour codes. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text);
}

/** Whether a frame in this file is of interest: it is not in Node, a package or this program. */
export function isUserFile(path: string): boolean {
  return path.startsWith(sep) && !path.includes('/node_modules/') && path !== __filename;
}

/** The user's frames in a V8 stack, innermost first. Source maps are the caller's business. */
export function parseFrames(stack: string): wire.Frame[] {
  return plainText(stack)
    .split(/\r?\n/)
    .flatMap((text) => {
      const [, name, location, line, column] = STACK_LINE.exec(text) ?? [];
      if (location === undefined || name?.startsWith('eval')) return [];
      const path = urlToPath(location) ?? location;
      return isUserFile(path) ? [{ path, line: Number(line), column: Number(column), name }] : [];
    });
}

function syntaxFrames(stack: string): wire.Frame[] {
  const [, location = '', line, indent] = SYNTAX_PLACE.exec(stack) ?? [];
  const path = urlToPath(location) ?? location;
  return isUserFile(path) ? [{ path, line: Number(line), column: indent.length + 1 }] : [];
}

function fromStack(stack: string): wire.Failure {
  const text = plainText(stack);
  const start = FIRST_STACK_LINE.exec(text)?.index ?? text.length;
  return { message: text.slice(0, start).trimEnd(), frames: parseFrames(text.slice(start)) };
}

/** Takes whatever was thrown: an error of any realm, a stack as text, or some other value. */
export function toFailure(thrown: unknown): wire.Failure {
  if (typeof thrown === 'string') return fromStack(thrown);
  const { name, message, stack } = Object(thrown) as Record<string, unknown>;
  if (typeof message !== 'string') return { message: inspect(thrown), frames: [] };
  const heading = typeof name === 'string' && name !== '' ? `${name}: ${message}` : message;
  // The message may quote another stack, whose frames are not this error's.
  const frames = typeof stack === 'string' ? parseFrames(stack.replace(message, '')) : [];
  if (name === 'SyntaxError') frames.unshift(...syntaxFrames(String(stack)));
  return { message: plainText(message === '' ? String(name) : heading), frames };
}
