// In the host: the code that Node would compile for a module.
import { readFileSync } from 'node:fs';
import Module from 'node:module';
import { pathToFileURL } from 'node:url';
import type * as wire from '#schema';
import { compiles } from '../runtime/compiles';
import { claimModules } from '../runtime/trace/claims';
import { esmLoader } from '../runtime/trace/esmLoader';
import { isInPackage, urlToPath } from '../runtime/trace/paths';
import { interceptCompiling, splitTrailer } from './compile';
import { hasInternal, internal, internalBinding } from './internals';
import type { ModuleQuestion } from './messages';
import { allowForTsx, workingFolderUrl } from './preloads';

/** Rejects if the module cannot be read or transformed. */
export type Transformer = (question: ModuleQuestion) => Promise<{ text: string; map?: string }>;

export type TypeMode = 'strip-only' | 'transform';

const INLINE_MAP = /sourceMappingURL=data:application\/json;(?:charset=[\w-]+;)?base64,(\S+)/;

export function stripTypes(source: string, path: string, mode: TypeMode) {
  const options = { mode, sourceMap: mode === 'transform', filename: path };
  const { code, map } = internal('internal/deps/amaro/dist/index').transformSync(source, options);
  return { text: code, map };
}

/** What Node does by itself. */
export function nodeTransformer(mode: TypeMode | undefined): Transformer {
  return async ({ path }) => {
    const text = readFileSync(path, 'utf8');
    return mode && /\.[cm]?ts$/.test(path) ? stripTypes(text, path, mode) : { text };
  };
}

/** Thrown through Node's loaders, so that nothing of the module runs. */
class Stopped {
  /** Without a text, the module is no ES module. */
  constructor(readonly text?: string) {}
}

async function textAtStop(loading: () => unknown): Promise<string | undefined> {
  try {
    await loading();
  } catch (thrown) {
    if (thrown instanceof Stopped) return thrown.text;
    throw thrown;
  }
  throw new Error('The global setup has loaded this module.');
}

function stopLoaders(isStopped: (name: string) => boolean): void {
  const { translators } = internal('internal/modules/esm/translators');
  for (const [format, translate] of [...translators]) {
    if (!format.includes('commonjs')) continue;
    translators.set(format, function (this: unknown, url, ...rest) {
      if (isStopped(url)) throw new Stopped();
      return translate.call(this, url, ...rest);
    });
  }
  interceptCompiling((name, text) => {
    if (isStopped(name)) throw new Stopped(text);
    return text;
  });
}

/** The project's own tsx, driven through Node's loaders up to where they would compile. */
export async function tsxTransformer(): Promise<Transformer> {
  const loader = esmLoader();
  allowForTsx();
  await loader.import('tsx', workingFolderUrl(), {});
  let pending = 0;
  const isStopped = (name: string) => pending > 0 && !isInPackage(urlToPath(name) ?? name);
  stopLoaders(isStopped);
  claimModules(isStopped);

  const imported = (url: string) =>
    loader.import(url, workingFolderUrl(), {}).catch((thrown: unknown) => {
      Map.prototype.delete.call(loader.loadCache, url);
      throw thrown;
    });
  const required = (path: string) =>
    (new Module(path) as Module & { load(path: string): void }).load(path);
  return async ({ path, route }) => {
    pending++;
    try {
      const url = pathToFileURL(path).href;
      const esm = route === 'import' ? await textAtStop(() => imported(url)) : undefined;
      const text = esm ?? (await textAtStop(() => required(path)))!;
      // A file that tsx leaves alone may have a map of its own, to a source that is not this file.
      const inline = text !== readFileSync(path, 'utf8') && INLINE_MAP.exec(text)?.[1];
      return { text, map: inline ? Buffer.from(inline, 'base64').toString() : undefined };
    } finally {
      pending--;
    }
  };
}

function compilesAsModule(code: string): boolean {
  try {
    new (internalBinding('module_wrap').ModuleWrap)('file:///', undefined, code, 0, 0);
    return true;
  } catch {
    return false;
  }
}

/** The names that an ES module can import from CommonJS. Node finds them even in code that never runs. */
function exportedNames(code: string): unknown {
  const lexer = hasInternal('internal/deps/cjs-module-lexer/lexer')
    ? internal('internal/deps/cjs-module-lexer/lexer')
    : internalBinding('cjs_lexer');
  try {
    return Object.values(lexer.parse(code) as object).map((names: Iterable<string>) => [...names]);
  } catch {
    return [];
  }
}

/**
 * The data holds what an edit of an idle function can change for all who load the module. Without a
 * module, the worker lets Node meet the same error, and depends on the file's bytes.
 */
export async function answerAbout(
  question: ModuleQuestion,
  transform: Transformer,
): Promise<Pick<wire.Answered, 'data' | 'module' | 'inputs'>> {
  const { path } = question;
  const inputs: wire.Input[] = [{ kind: 'file', key: path }];
  const output = await transform(question).catch(() => undefined);
  if (output === undefined) return { data: '', inputs };
  const { code } = splitTrailer(output.text);
  // CommonJS keeps its byte-order mark, which hides a shebang from V8 and the first name from Node.
  const commonJs = compiles(output.text, 'commonjs') && exportedNames(output.text);
  const esm = compilesAsModule(code);
  if (!commonJs && !esm) return { data: '', inputs };
  const module = { path, code, map: output.map, probe: true };
  return { data: JSON.stringify({ commonJs, esm }), module, inputs };
}
