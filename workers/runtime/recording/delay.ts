// The time that recording costs is kept from timers and from the runner's clock, so that no timeout
// comes sooner for it. The test's own clocks go on.
import { timeouts } from '../timers';

/** When a timer was set, and the delay by then. */
interface Started {
  [START]?: { at: number | null; delayMs: number };
}

const START = Symbol('start');
const uptime = process.uptime.bind(process);
const { floor } = Math;

let delayMs = 0;

/** Pass the result to `endDelay`. */
export function beginDelay(): number {
  return uptime();
}

export function endDelay(since: number): void {
  delayMs += (uptime() - since) * 1000;
}

/** Node runs a timer only if its time has passed since `_idleStart`, and otherwise sets it anew. */
export function postponeTimers(): void {
  Object.defineProperty(timeouts, '_idleStart', {
    get(this: Started) {
      const start = this[START];
      return start?.at == null ? null : start.at + floor(delayMs - start.delayMs);
    },
    set(this: Started, at: number | null) {
      this[START] = { at, delayMs };
    },
  });
}

/** Vitest keeps `performance.now` as it loads, to time tests that never let a timer fire. */
export async function withRunnersClock<Loaded>(load: () => Promise<Loaded>): Promise<Loaded> {
  const real = performance.now.bind(performance);
  const now = (): number => real() - delayMs;
  Object.defineProperty(performance, 'now', { value: now, configurable: true, writable: true });
  try {
    return await load();
  } finally {
    Reflect.deleteProperty(performance, 'now');
  }
}
