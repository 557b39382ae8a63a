import type { ChildProcess } from 'node:child_process';
import { writeSync } from 'node:fs';

/** The codes are what a shell makes of those signals. */
const KILLS: unknown[] = ['SIGKILL', 'SIGTERM', 137, 143];

/**
 * A runner's process that something else has killed says nothing of the tests. This process then
 * dies too, and the supervisor decides whether to try again.
 */
export async function passKillOn(child: ChildProcess, lastWords: string): Promise<void> {
  if (child.killed || !KILLS.includes(child.signalCode ?? child.exitCode)) return;
  writeSync(2, lastWords);
  process.kill(process.pid, 'SIGKILL');
  await new Promise(() => {});
}
