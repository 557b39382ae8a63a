// Reads a variable that a transformer has turned into a property: an import, or a name in a template.
import { detach } from '../probes';
import { ABSENT, GETTER, WeakTable, getOwnPropertyDescriptor } from './builtins';
import { isObject, own, targetOf } from './builtins';

/** A function that only returns `a`, `a.b` or `a[b]`, as transformers write one for each export. */
const PASSES_ON =
  /^(?:(?:function\b[\w ]*|get ?)?\(\) ?(?:=>)?\s*\{\s*(?:try \{\s*)?return |\(\) ?=> ?)[\w$]+(?:\.[\w$]+|\[\w+\])?;?(?:\s*\} catch \{\})?\s*\}?$/;

const { apply } = Reflect;
const { toStringTag } = Symbol;
const textOf = detach<object, [], string>(Function.prototype.toString);
const match = detach<RegExp, [string], unknown>(RegExp.prototype.exec);
const passesOn = new WeakTable<object, boolean>();

export function isModule(object: object): boolean {
  return own(object, '__esModule') === true || own(object, toStringTag) === 'Module';
}

/** ABSENT if it cannot be read without running the user's code. */
export function memberOf(holder: unknown, name: string): unknown {
  const object = isObject(holder) ? targetOf(holder) : null;
  const value = object === null ? ABSENT : own(object, name);
  if (value !== GETTER) return value;
  const { get } = getOwnPropertyDescriptor(object!, name)!;
  if (get === undefined) return ABSENT;
  let isSafe = passesOn.get(get);
  if (isSafe === undefined) {
    isSafe = isModule(object!) && match(PASSES_ON, textOf(get)) !== null;
    passesOn.set(get, isSafe);
  }
  return isSafe ? apply(get, object, []) : ABSENT;
}
