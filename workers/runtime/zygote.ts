// A zygote: loads the runner once, then forks a worker for each request.
import { syncBuiltinESMExports } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import type * as wire from '#schema';
import type { Adapter, Zygote } from './adapter';
import { receive, send } from './channel';
import { toFailure } from './failure';
import { hasGuests, startSelfTest } from './fork';
import { serveForks } from './forkServer';
import { log } from './log';
import { native } from './native';
import type { Preloaded } from './preloads';
import { withRunnersClock } from './recording/delay';
import { InputSet } from './trace/inputSet';
import { hasOnlyYarnsHooks } from './trace/pnp';
import { setObserver, unseen } from './trace/recorder';
import { startTracing } from './trace/tracer';
import { serveWorker } from './worker';

const held = new InputSet();

function sendHolds(): void {
  const inputs = held.takeNew();
  if (inputs.length > 0) send({ type: 'holds', inputs });
}

/** A request in libuv's pool would never be answered in a child. */
async function finishRequests(): Promise<void> {
  while (process.getActiveResourcesInfo().some((name) => name.includes('Req'))) await sleep(1);
}

function warm(zygote: Zygote, path: string): void {
  try {
    zygote.warm?.(path);
  } catch {
    // The file may be gone, or be no code. A worker that needs it reports that.
  }
}

export async function serveZygote(
  adapter: Adapter,
  early?: Preloaded<wire.Prepare>,
): Promise<void> {
  const request = early?.request ?? receive<wire.Prepare>();
  for (const input of early?.inputs ?? []) held.add(input);
  const finishSelfTest = request.fork ? await startSelfTest() : undefined;
  setObserver({ read: (input) => held.add(input) });
  let zygote: Zygote;
  try {
    zygote = await withRunnersClock(() => adapter.prepare(request, startTracing(request)));
  } catch (thrown) {
    sendHolds();
    send({ type: 'prepared', error: toFailure(thrown) });
    native.exit(1);
  }
  // Node makes these streams at their first use, which each worker would otherwise pay for.
  const streams = { stdout: process.stdout, stderr: process.stderr };
  await finishRequests();
  const spawnReason = finishSelfTest?.();
  const forks = request.fork && spawnReason === undefined;
  if (forks) native.collectGarbage();
  sendHolds();
  log('debug', `loaded the runner, and ${forks ? 'will fork' : 'will be a worker'}`);
  send({ type: 'prepared', spawnReason });

  if (forks) {
    serveForks({ warm: (path) => warm(zygote, path), sendHolds });
    // Not in a stem's forks, where it would also pass on the spies that the start has set.
    syncBuiltinESMExports();
  } else if (hasGuests() && !unseen(hasOnlyYarnsHooks)) {
    // Until it sends the job, the supervisor takes this process for a zygote.
    native.ready(-1);
    send({ type: 'touched', effect: 'opaque', detail: 'loader hooks or a Worker' });
  }
  await serveWorker(zygote, streams);
}
