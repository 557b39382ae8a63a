// Ways to look at a value that run none of the user's code: no getter, no proxy trap, and no built-in
// that a test may have replaced or spied on since.
import { types } from 'node:util';
import { native } from '../native';
import { detach } from '../probes';

export const { getOwnPropertyDescriptor, getPrototypeOf } = Reflect;
export const { getOwnPropertyNames, getOwnPropertySymbols, hasOwn, keys } = Object;
const { isProxy } = types;

/** Stand for a property that has a getter, and for one that is not there. */
export const GETTER = Symbol();
export const ABSENT = Symbol();

/** A built-in's own getter, as it was at the start. */
export function intrinsic<Result>(prototype: object, key: PropertyKey): (self: unknown) => Result {
  return detach(getOwnPropertyDescriptor(prototype, key)!.get as () => Result);
}

function keepMethods(from: object, to: object): void {
  for (const name of ['get', 'set'])
    Object.defineProperty(to, name, getOwnPropertyDescriptor(from, name)!);
}

// A constructor that is left out would spread its arguments, through an iterator.
export class Table<Key, Value> extends Map<Key, Value> {
  constructor() {
    super();
  }
}
export class WeakTable<Key extends object, Value> extends WeakMap<Key, Value> {
  constructor() {
    super();
  }
}
keepMethods(Map.prototype, Table.prototype);
keepMethods(WeakMap.prototype, WeakTable.prototype);

export function isObject(value: unknown): value is object {
  return (typeof value === 'object' && value !== null) || typeof value === 'function';
}

/** What is behind any proxies, or null if one is revoked. */
export function targetOf(value: object | null): object | null {
  while (isProxy(value)) value = native.proxyTarget(value!) ?? null;
  return value;
}

/** The object must be no proxy. */
export function own(object: object, key: PropertyKey): unknown {
  const property = getOwnPropertyDescriptor(object, key);
  if (property === undefined) return ABSENT;
  return hasOwn(property, 'value') ? property.value : GETTER;
}

/** As `own`, for any value. */
export function field(value: unknown, key: PropertyKey): unknown {
  const object = isObject(value) ? targetOf(value) : null;
  return object === null ? ABSENT : own(object, key);
}

/** The first that `find` finds, from the object up through its prototypes. */
export function inherited(start: object | null, find: (holder: object) => unknown): unknown {
  for (let holder = targetOf(start); holder !== null; holder = targetOf(getPrototypeOf(holder))) {
    const found = find(holder);
    if (found !== ABSENT) return found;
  }
  return ABSENT;
}

export function nameOf(value: unknown): string {
  const name = field(value, 'name');
  return typeof name === 'string' ? name : '';
}
