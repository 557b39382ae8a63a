// Starts a runner's bundle before the preloads of the test script, so that its tracer sees them.
// Node runs this file twice: as the first `--require`, and after the last preload as the main
// module. The bundle is its first argument.
import { isMainThread } from 'node:worker_threads';
import { PRELOADS_RAN } from '../runtime/preloadsRan';

const events: NodeJS.EventEmitter = process;

function startBundle(): void {
  const { LTR_NODE_OPTIONS: options } = process.env;
  delete process.env.LTR_NODE_OPTIONS;
  if (options === undefined) delete process.env.NODE_OPTIONS;
  else process.env.NODE_OPTIONS = options;
  delete require.cache[__filename];
  module.require(process.argv[2]);
}

// A thread inherits the preloads.
if (isMainThread && !events.emit(PRELOADS_RAN)) startBundle();
