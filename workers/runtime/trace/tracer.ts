// Puts the hooks in place, and gives the adapter its view of them.
import { syncBuiltinESMExports } from 'node:module';
import { tmpdir } from 'node:os';
import type * as wire from '#schema';
import type { Tracer } from '../adapter';
import { prepareCallers } from './callers';
import { traceEffects } from './effects';
import { traceEnv, watchEnv } from './env';
import { traceFiles } from './files';
import { importInputs } from './imports';
import { traceLoaders } from './loaders';
import { startOverlay } from './overlay';
import { ignoreFolder, join } from './paths';
import { setRoot } from './place';
import { capture, captureSync, record, unseen } from './recorder';
import { traceStacks } from './stacks';

let started = false;

function putHooks({ type, cacheDir, overlay }: wire.Load | wire.Prepare): void {
  if (overlay !== undefined) startOverlay(overlay);
  ignoreFolder(cacheDir);
  // Where ts-node keeps its compiler's bytecode, which each of its processes may rewrite.
  ignoreFolder(join(tmpdir(), `v8-compile-cache-${process.getuid!()}`));
  setRoot(cacheDir.slice(0, cacheDir.lastIndexOf('/.livetest/')));
  prepareCallers();
  traceLoaders();
  traceFiles();
  traceEffects();
  traceEnv();
  if (type === 'prepare') traceStacks();
  unseen(syncBuiltinESMExports);
}

/** Before the runner loads, and before any preload. */
export function startTracing(request: wire.Load | wire.Prepare): Tracer {
  if (!started) putHooks(request);
  started = true;
  return {
    add(inputs) {
      for (const { kind, key } of inputs) record(kind, key);
    },
    unseen,
    capture,
    captureSync,
    watchEnv,
    importInputs,
  };
}
