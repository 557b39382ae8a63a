// Probes move code to the right. Stacks, and the code that `assert.ok` quotes, show it where it was.
import { stripProbes } from '../runtime/probes';
import { around } from '../runtime/trace/intercept';
import { record } from '../runtime/trace/recorder';
import { correctSites } from '../runtime/trace/stacks';
import { type SourcePosition, internalBinding } from './internals';
import type { Probed } from './modules';

type Lookup = (name: string) => Probed | undefined;

function plainSite(site: NodeJS.CallSite, module: Probed): Record<string, () => unknown> {
  const plain = (line: number, column: number) => module.plainColumn(line, column - 1) + 1;
  const [line, column] = [site.getLineNumber()!, site.getColumnNumber()!];
  return {
    getColumnNumber: () => plain(line, column),
    getEnclosingColumnNumber: () =>
      plain(site.getEnclosingLineNumber()!, site.getEnclosingColumnNumber()!),
    toString: () => String(site).replace(/\d+(?=\)?$)/, String(plain(line, column))),
  };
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
  correctSites((site) => {
    const module = find(site.getFileName() ?? '');
    return module && plainSite(site, module);
  });
  correctQuotes(find);
}
