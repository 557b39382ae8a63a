// Traces what `--require`, `--import` and `--loader` run, before a host or a zygote begins.
import type * as wire from '#schema';
import { receive } from './channel';
import { PRELOADS_RAN } from './preloadsRan';
import { copyEnv, recordOwnVariables } from './trace/env';
import { InputSet } from './trace/inputSet';
import { traceRequires } from './trace/loaders';
import { isInPackage, join } from './trace/paths';
import { setObserver } from './trace/recorder';
import { startTracing } from './trace/tracer';
import { tsxCacheFolder } from './trace/tsxCache';
import { inputsOfUnseenCode } from './trace/unseenCode';

export interface Preloaded<Request = wire.Load | wire.Prepare> {
  /** The first message, without which no tracing can start. */
  request: Request;
  inputs: wire.Input[];
  /** As it was before them. */
  env: ReturnType<typeof copyEnv>;
}

/** Compilers' hooks key these by the sources, and rewrite them at each start. */
function cacheFolders(): string[] {
  return ['/node_modules/.cache/', tsxCacheFolder()];
}

export function isBeforePreloads(): boolean {
  return process.argv[1] === join(__dirname, 'preload.cjs');
}

/** Calls `proceed` once the last one has run. */
export function tracePreloads(proceed: (early: Preloaded) => void): void {
  const request = receive<wire.Load | wire.Prepare>();
  const env = copyEnv();
  const inputs = new InputSet();
  const caches = cacheFolders();
  const written = new Set<string>();
  setObserver({
    // Any other cache shows by being rewritten, which would outdate each process as it starts.
    writing(path) {
      if (isInPackage(path) || !path.startsWith(`${request.root}/`)) written.add(path);
    },
    read: (input) => caches.some((folder) => input.key.includes(folder)) || inputs.add(input),
    touched(effect, _detail, origin = {}) {
      if (effect !== 'opaque') return;
      for (const input of inputsOfUnseenCode(origin)) inputs.add(input);
    },
  });
  startTracing(request);
  (process as NodeJS.EventEmitter).once(PRELOADS_RAN, () => {
    process.argv.splice(1, 1);
    traceRequires();
    recordOwnVariables();
    proceed({ request, env, inputs: inputs.all().filter(({ key }) => !written.has(key)) });
  });
}
