// The timers that were set since some moment, and have neither fired nor been cleared.

interface Timeout {
  _destroyed: boolean;
  unref: (this: Timeout) => unknown;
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
