// The imports with which a transformed module begins, before anything else that it does.
import { stripProbes } from './probes';

export interface ImportSyntax {
  /** One statement that does nothing outside its module. Sticky. */
  inert: RegExp;
  /** One statement that only imports, with the specifier as its first group. Sticky. */
  loads: RegExp;
  /** Likewise, for one that no other import may overtake. */
  loadsLast?: RegExp;
}

const HEAD_LENGTH = 4096;
/** The probes of a recording take much room, and it must find the same imports. */
const PROBED_HEAD_LENGTH = 8 * HEAD_LENGTH;
const BLANK = /(?:\s|\/\/.*|\/\*[^]*?\*\/)*/y;

export function leadingImports(probed: string, syntax: ImportSyntax): string[] {
  const { inert, loads, loadsLast } = syntax;
  const code = stripProbes(probed.slice(0, PROBED_HEAD_LENGTH)).slice(0, HEAD_LENGTH);
  const specifiers: string[] = [];
  let at = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const match = pattern.exec(code);
    if (match) at = pattern.lastIndex;
    return match;
  };
  for (;;) {
    take(BLANK);
    const specifier = take(loads)?.[1];
    if (specifier !== undefined) specifiers.push(specifier);
    else if (!take(inert)) break;
  }
  const last = loadsLast && take(loadsLast)?.[1];
  return last === undefined ? specifiers : [...specifiers, last];
}
