// What a file's leftover timers and requests do after its tests. Jest meets a log or an import from
// there by setting the exit code, which counts only where the file runs in Jest's main process.
import { setTimeout as delay } from 'node:timers/promises';
import type * as wire from '#schema';
import type { Job } from '../runtime/adapter';
import { countResources } from '../runtime/timers';
import { ask } from './messages';
import type { GlobalConfig } from './types';

const PENDING = /^(?:Timeout|Immediate|FSReq\w+)$/;
/** As long as Jest itself waits, before it warns that it has not exited. */
const LONGEST_WAIT_MS = 1000;
const STEP_MS = 10;

/** Of a cold run, which has no timings to choose by. */
export function aftermathCounts(config: GlobalConfig, testFiles: number): boolean {
  const alone = config.maxWorkers <= 1 || testFiles <= 1;
  const inBand = config.runInBand || config.detectOpenHandles;
  return !config.forceExit && (inBand || (alone && config.workerIdleMemoryLimit === undefined));
}

/** Call it before the file runs, and its result after. */
export function watchAftermath(job: Job): () => Promise<wire.Failure | undefined> {
  const before = countResources(/^Timeout$/); // The one that keeps the worker alive.
  const goesOn = () => !process.exitCode && countResources(PENDING) > before;
  return async () => {
    if (!process.exitCode && !goesOn()) return undefined;
    if (ask(job, { about: 'aftermath' }).data === '') return undefined;
    for (let ms = 0; ms < LONGEST_WAIT_MS && goesOn() && !job.cancelled(); ms += STEP_MS) {
      await delay(STEP_MS);
    }
    const message =
      'It logs or imports after its tests are done, which fails a plain run. Its output shows where.';
    return process.exitCode ? { message, frames: [] } : undefined;
  };
}
