import { serve } from '../runtime/serve';
import { serveChild } from './delegated/child';
import { CHILD_ROLE, decodeDelegated } from './delegated/messages';
import { DelegatedWorker } from './delegated/worker';
import { load } from './host/host';
import { prepare } from './worker/zygote';

if (process.argv[2] === CHILD_ROLE) {
  void serveChild(process.argv[3]);
} else {
  serve({
    load,
    prepare(request, tracer) {
      const setup = decodeDelegated(request.setup);
      if (setup === undefined) return prepare(request);
      return Promise.resolve(new DelegatedWorker(setup, request.cacheDir, tracer));
    },
  });
}
