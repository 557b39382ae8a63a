// A worker: runs one job or a sequence of them, and sends `done` on every way out that JavaScript can see.
import type { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { setInterval } from 'node:timers';
import type * as wire from '#schema';
import type { Outcome, Zygote } from './adapter';
import { toFailure } from './failure';
import { RunningJob, receiveJob } from './job';
import { native } from './native';
import { applyEnv } from './trace/env';
import { traceWorkingFolder } from './trace/place';

type Streams = Record<'stdout' | 'stderr', Writable>;

/** The parts of `process` through which Node ends it. */
interface Exits {
  reallyExit: (code: number) => never;
  _fatalException: (error: unknown, fromPromise: boolean) => boolean;
}

const LONGEST_DELAY_MS = 2 ** 31 - 1;
const NO_SNAPSHOTS: wire.Snapshots = { unwritten: 0, written: 0 };

/** Takes the stream's lowest layer, so that saved references to `write` and spies on it work. */
function divert(stream: Writable, print: (text: string) => void): void {
  const decoder = new StringDecoder();
  stream._writev = undefined;
  stream._write = (chunk: string | Buffer, encoding, written) => {
    const text = decoder.write(typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk);
    if (text !== '') print(text);
    written();
  };
}

function exitFailure(code: number): wire.Failure {
  Error.stackTraceLimit = Infinity;
  const { frames } = toFailure(new Error());
  return { message: `process.exit(${code}) was called before the tests had finished.`, frames };
}

function catchExits(fail: (failure: wire.Failure) => never): void {
  const exits = process as unknown as Exits;
  const offerToListeners = exits._fatalException;
  exits.reallyExit = (code) => fail(exitFailure(code));
  exits._fatalException = (error, fromPromise) => {
    try {
      return offerToListeners(error, fromPromise) || fail(toFailure(error));
    } catch (thrownByListener) {
      return fail(toFailure(thrownByListener));
    }
  };
}

export async function serveWorker(zygote: Zygote, streams: Streams): Promise<never> {
  const request = receiveJob(() => zygote.standBy?.());
  // A runner's own channel keeps its workers alive, and Vitest's timeouts rely on that.
  if (!zygote.endsByItself) setInterval(() => {}, LONGEST_DELAY_MS);
  applyEnv(request.env);
  let job = new RunningJob(request);
  const finish = (outcome: Outcome): never => {
    zygote.beforeEnd?.();
    job.finish(outcome);
    return native.exit(0);
  };
  const fail = (failure: wire.Failure): never =>
    finish({ errors: [failure], snapshots: NO_SNAPSHOTS });

  for (const level of ['stdout', 'stderr'] as const)
    divert(streams[level], (text) =>
      zygote.print ? zygote.print({ level, text }) : job.print({ level, text }),
    );
  catchExits(fail);
  traceWorkingFolder();
  try {
    while (job.more) {
      job.finish(await zygote.run(job, finish), true);
      job = new RunningJob(receiveJob());
    }
    return finish(await zygote.run(job, finish));
  } catch (thrown) {
    return fail(toFailure(thrown));
  }
}
