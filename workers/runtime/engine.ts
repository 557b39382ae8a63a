// V8's settings for processes that are forked warm and live briefly. None changes what code means.
import { setFlagsFromString } from 'node:v8';

let eagerCallers = 0;

/**
 * Until the returned function is called, V8 compiles all of a script at once. It would otherwise
 * compile each function at its first call, again in every worker.
 */
export function compileEagerly(): () => void {
  if (eagerCallers++ === 0) setFlagsFromString('--no-lazy');
  return () => {
    if (--eagerCallers === 0) setFlagsFromString('--lazy');
  };
}

export function eagerly<T>(compile: () => T): T {
  const undo = compileEagerly();
  try {
    return compile();
  } finally {
    undo();
  }
}

/** Collections would drop the code of functions that the zygote itself never calls. */
export function keepCompiledCode(): void {
  setFlagsFromString('--no-flush-bytecode');
}

/**
 * A third of a worker's time would go into optimising functions, mostly too late to pay. With a
 * higher threshold, a loop that is really hot waits a few milliseconds longer.
 */
export function optimiseLater(): void {
  const flags =
    parseInt(process.versions.v8) < 12
      ? '--interrupt-budget=2000000'
      : '--invocation-count-for-maglev=4000 --invocation-count-for-turbofan=30000';
  setFlagsFromString(flags);
}

/**
 * A worker would otherwise soon trace the zygote's whole heap, and so copy all of its pages. V8 also
 * starts marking in a process that has been idle, as each fork of an old zygote seems to be.
 */
export function collectLater(): void {
  setFlagsFromString('--heap-growing-percent=300 --no-incremental-marking');
}
