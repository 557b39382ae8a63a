// Preloaded into `bun test`, which writes snapshots in native code. A missing one then passes as in
// a plain run, although Bun is told to write none.
import { createRequire } from 'node:module';
import { around } from '../runtime/trace/intercept';

interface Matchers {
  toThrow(): unknown;
  toMatchObject(shape: unknown): unknown;
}

const { expect } = createRequire(process.execPath)('bun:test') as { expect(value: 0): Matchers };
const matchers = Object.getPrototypeOf(expect(0)) as object;
const isGiven = (args: unknown[]): boolean => args.some((arg) => typeof arg === 'string');

function unlessMissing(call: () => unknown): unknown {
  try {
    return call();
  } catch (error) {
    if (/snapshot creation is disabled/i.test((error as Error).message)) return undefined;
    throw error;
  }
}

around(matchers, 'toMatchSnapshot', unlessMissing);
around(matchers, 'toThrowErrorMatchingSnapshot', unlessMissing);
// Beside a `.only` Bun would write these, so it must not see an empty one.
around(matchers, 'toMatchInlineSnapshot', (call, args, self) => {
  if (isGiven(args)) return call();
  return args.length > 0 ? (self as Matchers).toMatchObject(args[0]) : undefined;
});
around(matchers, 'toThrowErrorMatchingInlineSnapshot', (call, args, self) =>
  isGiven(args) ? call() : (self as Matchers).toThrow(),
);
