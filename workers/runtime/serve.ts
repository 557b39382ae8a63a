// The entry point of each runner's bundle.
import type * as wire from '#schema';
import type { Adapter } from './adapter';
import { serveHost } from './host';
import { setLogLevel } from './log';
import { plainWayOf } from './plain/host';
import { PlainWorker } from './plain/worker';
import { isBeforePreloads, type Preloaded, tracePreloads } from './preloads';
import { setScratch } from './scratch';
import { serveZygote } from './zygote';

/** The adapter's own zygote, unless the group takes the plain way. */
function withPlainWay(adapter: Adapter): Adapter {
  return {
    ...adapter,
    prepare(request, tracer) {
      const way = plainWayOf(request.setup);
      if (way === undefined) return adapter.prepare(request, tracer);
      return Promise.resolve(new PlainWorker(way));
    },
  };
}

function serveRole(adapter: Adapter, early?: Preloaded): void {
  // Runners and configs read the arguments, and must not find ours.
  const [role, logLevel, scratch] = process.argv.splice(2);
  setLogLevel(logLevel);
  if (role !== 'host' && role !== 'zygote') {
    process.stderr.write('This program is started by ltr-supervisor, as "host" or "zygote".\n');
    process.exit(2);
  }
  setScratch(scratch);
  if (role === 'host') serveHost(adapter, early as Preloaded<wire.Load> | undefined);
  else void serveZygote(withPlainWay(adapter), early as Preloaded<wire.Prepare> | undefined);
}

export function serve(adapter: Adapter): void {
  if (isBeforePreloads()) tracePreloads((early) => serveRole(adapter, early));
  else serveRole(adapter);
}
