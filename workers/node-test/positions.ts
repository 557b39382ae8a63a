// Probes move code to the right. Stacks, and the code that `assert.ok` quotes, show it where it was.
import { stripProbes } from '../runtime/probes';
import { around } from '../runtime/trace/intercept';
import { record } from '../runtime/trace/recorder';
import { type SourcePosition, internal, internalBinding } from './internals';
import type { Probed } from './modules';

type Lookup = (name: string) => Probed | undefined;

function plainSite(site: NodeJS.CallSite, module: Probed): NodeJS.CallSite {
  const plain = (line: number, column: number) => module.plainColumn(line, column - 1) + 1;
  const [line, column] = [site.getLineNumber()!, site.getColumnNumber()!];
  const corrected: Record<string | symbol, unknown> = {
    getColumnNumber: () => plain(line, column),
    getEnclosingColumnNumber: () =>
      plain(site.getEnclosingLineNumber()!, site.getEnclosingColumnNumber()!),
    toString: () => String(site).replace(/\d+(?=\)?$)/, String(plain(line, column))),
  };
  return new Proxy(site, {
    get(_, name): unknown {
      if (Object.hasOwn(corrected, name)) return corrected[name];
      const value: unknown = Reflect.get(site, name);
      return typeof value === 'function' && name !== 'constructor' ? value.bind(site) : value;
    },
  });
}

/** This comes before Node's source maps and any `Error.prepareStackTrace`. */
function correctStacks(find: Lookup): void {
  const prepare = internal('internal/errors').prepareStackTraceCallback!;
  const mainGlobal = globalThis;
  internalBinding('errors').setPrepareStackTraceCallback((global, error, trace) => {
    // The tracer looks at its callers from a realm of its own.
    if (global !== mainGlobal) return prepare(global, error, trace);
    const sites = trace.map((site) => {
      const module = find(site.getFileName() ?? '');
      if (module === undefined) return site;
      record('file', module.path);
      return plainSite(site, module);
    });
    return prepare(global, error, sites);
  });
}

/** Where Node takes the line from V8 and not from the disk. */
function correctQuotes(find: Lookup): void {
  around(internalBinding('errors'), 'getErrorSourcePositions', (call) => {
    const position = call() as SourcePosition | undefined;
    const module = position && find(position.scriptResourceName);
    if (!module) return position;
    record('file', module.path);
    const startColumn = module.plainColumn(position.lineNumber, position.startColumn);
    return { ...position, sourceLine: stripProbes(position.sourceLine), startColumn };
  });
}

/** Call it before `node:assert` loads. */
export function correctPositions(find: Lookup): void {
  correctStacks(find);
  correctQuotes(find);
}
