// Node's own flags, as this process got them.

/** Node refuses to give these to a thread, which shares them anyway. */
export const PROCESS_FLAGS =
  /^--(max[-_]|expose[-_]gc|stack[-_]|harmony|allow[-_]natives|title|env-file)/;

/** Those that reach a child process, by way of its variables, or a thread that is given none. */
export function flagsThatReach(isThread: boolean): string[] {
  const reaching = isThread ? PROCESS_FLAGS : /^--env-file/;
  const takesValue = /^--(env-file(-if-exists)?|title)$/;
  return process.execArgv.flatMap((flag, at, all) =>
    reaching.test(flag) ? all.slice(at, at + (takesValue.test(flag) ? 2 : 1)) : [],
  );
}
