// How each kind of object lists its entries.
import { types } from 'node:util';
import { detach } from '../probes';
import { ABSENT, WeakTable, field, getPrototypeOf, inherited, intrinsic } from './builtins';
import { getOwnPropertyNames, keys, nameOf, own } from './builtins';
import { domShape, reactShape } from './elements';
import { isModule, memberOf } from './imports';
import { Cell } from './ring';

/** Takes the first entries of an object, as many as it has room for. */
export class Entries {
  /** Keys and values in turn. Without a prototype, no setter can see them. */
  readonly items = Object.setPrototypeOf([], null) as unknown[];
  count = 0;
  room = 0;

  get isFull(): boolean {
    return this.count >= this.room;
  }

  add(key: unknown, value: unknown): void {
    if (this.isFull) return;
    this.items[2 * this.count] = key;
    this.items[2 * this.count++ + 1] = value;
  }
}

export interface Shape {
  kind: Cell;
  /** In place of its class's name. */
  label?(object: object): string;
  /** Whether listing costs time even for the entries that are left out. */
  listsAll?: boolean;
  /** Returns how many entries it has. Without it, they are unknown. */
  list?(object: object, entries: Entries): number;
}

type Step = (iterator: object) => IteratorResult<unknown, unknown>;

const { isArray } = Array;
const { isMap, isNativeError, isPromise, isSet, isTypedArray, isWeakMap, isWeakSet } = types;
const typedLength = intrinsic<number>(getPrototypeOf(Uint8Array.prototype)!, 'length');
const isEnumerable = detach<object, [string], boolean>(Object.prototype.propertyIsEnumerable);
const mapSize = intrinsic<number>(Map.prototype, 'size');
const setSize = intrinsic<number>(Set.prototype, 'size');
const mapEntries = detach<object, [], object>(Map.prototype.entries);
const setValues = detach<object, [], object>(Set.prototype.values);
const nextOfMap: Step = detach(new Map().entries().next);
const nextOfSet: Step = detach(new Set().values().next);

function listProperties(object: object, entries: Entries, listed?: (key: string) => boolean) {
  const names = keys(object);
  let total = names.length;
  for (let i = 0; i < names.length && !entries.isFull; i++) {
    if (listed?.(names[i])) total--;
    else entries.add(names[i], own(object, names[i]));
  }
  return total;
}

const isOfEveryError = (key: string) => key === 'name' || key === 'message' || key === 'cause';

const plain: Shape = {
  kind: Cell.Object,
  listsAll: true,
  list(object, entries) {
    let total = listProperties(object, entries);
    const all = entries.count < total ? [] : getOwnPropertyNames(object);
    for (let i = 0, listed = total; all.length > listed && i < all.length; i++) {
      if (all[i] === 'stack' || isEnumerable(object, all[i])) continue;
      entries.add(all[i], own(object, all[i]));
      total++;
    }
    return total;
  },
};

const namespace: Shape = {
  kind: Cell.Object,
  label: () => 'Module',
  listsAll: true,
  list(object, entries) {
    const names = keys(object);
    for (let i = 0; i < names.length && !entries.isFull; i++) {
      const value = memberOf(object, names[i]);
      entries.add(names[i], value === ABSENT ? own(object, names[i]) : value);
    }
    return names.length;
  },
};

export const opaque: Shape = { kind: Cell.Object };

const array: Shape = {
  kind: Cell.Array,
  list(object, entries) {
    const { length } = object as unknown[];
    for (let i = 0; i < length && !entries.isFull; i++) entries.add(i, own(object, i));
    return length;
  },
};

const typedArray: Shape = {
  kind: Cell.Array,
  list(object, entries) {
    const length = typedLength(object);
    for (let i = 0; i < length && !entries.isFull; i++) entries.add(i, (object as Uint8Array)[i]);
    return length;
  },
};

const map: Shape = {
  kind: Cell.Map,
  list(object, entries) {
    const size = mapSize(object);
    const iterator = mapEntries(object);
    while (entries.count < size && !entries.isFull) {
      const entry = nextOfMap(iterator).value as unknown[];
      entries.add(entry[0], entry[1]);
    }
    return size;
  },
};

const set: Shape = {
  kind: Cell.Set,
  list(object, entries) {
    const size = setSize(object);
    const iterator = setValues(object);
    while (entries.count < size && !entries.isFull)
      entries.add(entries.count, nextOfSet(iterator).value);
    return size;
  },
};

/** Reading `stack` would call `Error.prepareStackTrace`. */
const error: Shape = {
  kind: Cell.Error,
  label(object) {
    const name = inherited(object, (holder) => own(holder, 'name'));
    return typeof name === 'string' && name !== 'Error' ? name : className(getPrototypeOf(object));
  },
  list(object, entries) {
    const message = inherited(object, (holder) => own(holder, 'message'));
    const cause = own(object, 'cause');
    entries.add('message', message);
    if (cause !== ABSENT) entries.add('cause', cause);
    const others = listProperties(object, entries, (key) => key === 'stack' || isOfEveryError(key));
    return others + (cause === ABSENT ? 1 : 2);
  },
};

/** Vue's `value` is a getter, which would also subscribe whatever is rendering. */
const vueRef: Shape = {
  kind: Cell.Object,
  label: () => 'Ref',
  list(object, entries) {
    entries.add('value', own(object, '_value'));
    return 1;
  },
};

const classNames = new WeakTable<object, string>();

export function className(prototype: object | null): string {
  if (prototype === null) return 'Object';
  let name = classNames.get(prototype);
  if (name === undefined) {
    const found = inherited(prototype, (holder) => nameOf(own(holder, 'constructor')) || ABSENT);
    classNames.set(prototype, (name = found === ABSENT ? 'Object' : (found as string)));
  }
  return name;
}

/** The object must be no proxy. */
export function shapeOf(object: object): Shape {
  if (isArray(object)) return array;
  if (className(getPrototypeOf(object)) === 'Object')
    return isModule(object) ? namespace : (reactShape(object) ?? plain);
  if (isMap(object)) return map;
  if (isSet(object)) return set;
  if (isNativeError(object)) return error;
  if (isTypedArray(object)) return typedArray;
  if (isPromise(object) || isWeakMap(object) || isWeakSet(object)) return opaque;
  if (field(object, '__v_isRef') === true && own(object, '_value') !== ABSENT) return vueRef;
  return domShape(object) ?? plain;
}
