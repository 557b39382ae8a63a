// The cheapest fault of each kind. faults.slow.mjs plays them all.
import { play } from './harness.mjs';

play(['killWorkers', 'deleteState', 'damageLiveStore', 'runOutOfWatches', 'clientsSendGarbage']);
