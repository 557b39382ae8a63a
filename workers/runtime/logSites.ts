// Where in the source the console was called. The runner's own mapping of stacks is left alone: it
// would make the run depend on the lines of each module that logs.
import { SourceMap, type SourceMapPayload } from 'node:module';
import { basename } from 'node:path';
import type * as wire from '#schema';
import { isUserFile } from './failure';
import { callers, packageOf } from './trace/callers';
import { urlToPath } from './trace/paths';

/** By path. A component, or an import with a query, makes several of one file. */
const modules = new Map<string, wire.Module[]>();
const maps = new WeakMap<wire.Module, SourceMap>();
/** By the place in the code that ran. */
const sites = new Map<string, wire.Frame | undefined>();

const { parse } = JSON;

export function noteModule(module: wire.Module): void {
  modules.set(module.path, [...(modules.get(module.path) ?? []), module]);
}

function withoutQuery(path: string): string {
  return path.replace(/\?[^/]*$/, '');
}

function inSource({ path, line, column }: wire.Frame): wire.Frame | undefined {
  const made = modules.get(path);

  const module = made?.find(({ code }) => code.includes('console')) ?? made?.[0];
  if (module?.map === undefined) return { path, line, column };
  if (!maps.has(module)) maps.set(module, new SourceMap(parse(module.map) as SourceMapPayload));
  const entry = maps.get(module)!.findEntry(line - 1, column - 1);
  const isOwn =
    'originalSource' in entry &&
    basename(withoutQuery(String(entry.originalSource))) === basename(path);
  return isOwn
    ? { path, line: entry.originalLine + 1, column: entry.originalColumn + 1 }
    : undefined;
}

function isConsole(file: string): boolean {
  return file.startsWith('node:') || file === __filename || packageOf(file) === '@jest/console';
}

/** For the call of the console that is under way. Nothing, if a package made it. */
export function logSite(): wire.Frame | undefined {
  const site = callers().find((each) => !isConsole(each.getFileName()!));
  const file = site?.getFileName() ?? '';
  const path = withoutQuery(urlToPath(file) ?? file);
  if (!site || !isUserFile(path)) return undefined;
  const ran = { path, line: site.getLineNumber()!, column: site.getColumnNumber()! };
  const key = `${ran.line}:${ran.column}:${path}`;
  if (!sites.has(key)) {
    // A transformer's faulty map must not make the console throw.
    try {
      sites.set(key, inSource(ran));
    } catch {
      sites.set(key, undefined);
    }
  }
  return sites.get(key);
}
