// The timers that were set since some moment, and have neither fired nor been cleared.
import { internalRequire } from './trace/esmLoader';

interface Timeout {
  _destroyed: boolean;
  unref: (this: Timeout) => unknown;
}

/** Node keeps a ring of the timers of each duration. */
interface TimerList {
  expiry: number;
  _idleNext: TimerList & { _idleStart: number };
}

// The user's code may replace these.
const activeResources = process.getActiveResourcesInfo.bind(process);
const sample = setTimeout(() => {});
clearTimeout(sample);
export const timeouts = Object.getPrototypeOf(sample) as Timeout;

/** How many of what keeps the process alive have such a name. */
export function countResources(names: RegExp): number {
  return activeResources().filter((name) => names.test(name)).length;
}

/** Makes every timer due that much sooner. Node fires them, in their order, with its next one. */
export function advanceTimers(ms: number): void {
  const { timerListMap } = internalRequire()('internal/timers') as {
    timerListMap: Record<string, TimerList>;
  };
  for (const list of Object.values(timerListMap)) {
    list.expiry -= ms;
    for (let timer = list._idleNext; timer !== list; timer = timer._idleNext)
      timer._idleStart -= ms;
  }
}

/** Node lists no timer that was unreferenced, so those are noted as they become so. */
export function watchTimers(): { anyLeft(): boolean; end(): void } {
  const before = countResources(/^Timeout$/);
  const unreferenced: Timeout[] = [];
  const { unref } = timeouts;
  timeouts.unref = function () {
    unreferenced.push(this);
    return unref.call(this);
  };
  return {
    anyLeft: () =>
      countResources(/^Timeout$/) > before || unreferenced.some((timer) => !timer._destroyed),
    end: () => void (timeouts.unref = unref),
  };
}
