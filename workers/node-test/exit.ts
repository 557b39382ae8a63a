// A test file ends as any program does, and `node --test` judges it by its exit code.
import { callers } from '../runtime/trace/callers';
import { around } from '../runtime/trace/intercept';
import { internal, internalBinding } from './internals';

/** `natural` is false after `process.exit`. */
type Listener = (code: number, natural: boolean) => never;

export const UNSETTLED_AWAIT = 13;
const PENDING = 0;

/** From Node 22 on, only native code asks this, after the last listener. */
function mainIsPending(): boolean {
  const util = internalBinding('util');
  const name = util.privateSymbols.entry_point_promise_private_symbol;
  const promise: unknown = name && (globalThis as Record<symbol, unknown>)[name];
  return promise !== undefined && util.getPromiseDetails(promise)?.[0] === PENDING;
}

/** `process.exit` and an uncaught error also emit `exit`, but go on to other hooks. */
function isNaturalExit(): boolean {
  const { _exiting: exiting } = process as { _exiting?: boolean };
  return (
    !!exiting && !callers().some((site) => site.getFileName()!.startsWith('node:internal/process/'))
  );
}

/** Calls the listener after the last of the user's. An uncaught error is left to the runtime. */
export function onExit(listener: Listener): void {
  Object.assign(process, { reallyExit: (code: number) => listener(code & 0xff, false) });
  around(process, 'emit', (call, [event, error]) => {
    // The place of a syntax error in an ES module is not in its stack.
    if (event === 'uncaughtExceptionMonitor' && error instanceof SyntaxError)
      internal('internal/util').decorateErrorStack(error);
    const heard = call();
    if (event !== 'exit' || !isNaturalExit()) return heard;
    const code = Number(process.exitCode ?? 0) & 0xff;
    return listener(code === 0 && mainIsPending() ? UNSETTLED_AWAIT : code, true);
  });
}
