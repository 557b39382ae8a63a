// What a file's leftover timers and requests do after its tests. Jest meets a log or an import from
// there by setting the exit code, which counts only where the file runs in Jest's main process.
import { setTimeout as delay } from 'node:timers/promises';
import type * as wire from '#schema';
import type { Job } from '../runtime/adapter';
import { send } from '../runtime/channel';
import { advanceTimers, countResources } from '../runtime/timers';
import { ask } from './messages';
import type { GlobalConfig } from './types';

const TIMER = /^Timeout$/;
/** What ends by itself. A server or a connection does not, and a plain run never ends with one. */
const REQUEST = /^(?:Immediate|FSReq\w+|\w+ReqWrap|ConnectWrap|ProcessWrap)$/;
/** Up to then, timers take their real time, since they may race with something else. */
const REAL_TIME_MS = 1000;
const LONGEST_WAIT_MS = 10_000;
/** A plain run that lingers for longer counts as one that hangs. */
const HORIZON_MS = 3_600_000;
const STEP_MS = 10;

/** Of a cold run, which has no timings to choose by. */
export function aftermathCounts(config: GlobalConfig, testFiles: number): boolean {
  const alone = config.maxWorkers <= 1 || testFiles <= 1;
  const inBand = config.runInBand || config.detectOpenHandles;
  return !config.forceExit && (inBand || (alone && config.workerIdleMemoryLimit === undefined));
}

/** A plain run waits for every timer, so we let their time pass, ever faster. */
async function outwait(goesOn: () => boolean): Promise<void> {
  let skippedMs = 0;
  for (let ms = 0; ms < LONGEST_WAIT_MS && skippedMs < HORIZON_MS && goesOn(); ms += STEP_MS) {
    if (ms % REAL_TIME_MS === 0) send({ type: 'alive' });
    if (ms >= REAL_TIME_MS && countResources(REQUEST) === 0) {
      const leapMs = Math.ceil((ms + skippedMs) / 5);
      advanceTimers(leapMs);
      skippedMs += leapMs;
    }
    await delay(STEP_MS);
  }
}

/** Call it before the file runs, and its result after. */
export function watchAftermath(job: Job): () => Promise<wire.Failure | undefined> {
  const before = countResources(TIMER); // The one that keeps the worker alive.
  const goesOn = () =>
    !process.exitCode && (countResources(TIMER) > before || countResources(REQUEST) > 0);
  return async () => {
    if (!process.exitCode && !goesOn()) return undefined;
    if (ask(job, { about: 'aftermath' }).data === '') return undefined;
    await outwait(() => goesOn() && !job.cancelled());
    const message =
      'It logs or imports after its tests are done, which fails a plain run. Its output shows where.';
    return process.exitCode ? { message, frames: [] } : undefined;
  };
}
