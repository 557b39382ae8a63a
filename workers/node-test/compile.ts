// The two places where Node's loaders hand a module's text to V8, after every hook and transform.
import Module from 'node:module';
import { TextDecoder } from 'node:util';
import { around } from '../runtime/trace/intercept';
import { internal } from './internals';

/** `name` is what stacks will call the module: a path, or a URL. Returns the text to compile. */
type Replacer = (name: string, text: string) => string;

const TRAILER = /(?:\n\/\/# source(?:Mapping)?URL=[^\n'"`]*\s*)+$/;
const decoder = new TextDecoder();

/** A module's code, and the comments at its end that name its map and its source. */
export function splitTrailer(text: string): { code: string; trailer: string } {
  const end = TRAILER.exec(text)?.index ?? text.length;
  return {
    code: text
      .slice(0, end)
      .trimEnd()
      .replace(/^\uFEFF/, ''),
    trailer: text.slice(end),
  };
}

function interceptCommonJs(replace: Replacer): void {
  around(Module.prototype, '_compile', (call, args) => {
    const [text, path, format] = args;
    if (typeof text !== 'string' || typeof path !== 'string') return call();
    if (typeof format === 'string' && format.endsWith('typescript')) {
      // Node would strip the types only within this call.
      args[0] = internal('internal/modules/typescript').stripTypeScriptModuleTypes(text, path);
      args[2] = format.replace(/-?typescript$/, '') || undefined;
    }
    args[0] = replace(path, args[0] as string);
    return call();
  });
}

function interceptEsm(replace: Replacer): void {
  const { translators } = internal('internal/modules/esm/translators');
  const translate = translators.get('module')!;
  const replaced = (url: string, source: unknown): unknown => {
    const text = ArrayBuffer.isView(source) ? decoder.decode(source as Uint8Array) : source;
    return typeof text === 'string' ? replace(url, text) : source;
  };
  translators.set('module', function (this: unknown, url, given, ...rest) {
    // Later releases of Node 22 wrap the source in a context.
    const context = Object(given) as { source?: unknown };
    const argument =
      'source' in context
        ? Object.assign(context, { source: replaced(url, context.source) })
        : replaced(url, given);
    return translate.call(this, url, argument, ...rest);
  });
}

export function interceptCompiling(replace: Replacer): void {
  interceptCommonJs(replace);
  interceptEsm(replace);
}
