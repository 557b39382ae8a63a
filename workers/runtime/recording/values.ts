// Copies values into the ring as they are now. Any code may have changed an object since the last
// step, so each is read anew, within an allowance of entries.
import { types } from 'node:util';
import { detach } from '../probes';
import { ABSENT, GETTER, Table, WeakTable, getPrototypeOf } from './builtins';
import { intrinsic, nameOf, targetOf } from './builtins';
import { Cell, Constant, type Ring, STRING_LIMIT } from './ring';
import { Entries, type Shape, className, opaque, shapeOf } from './shapes';

const DEPTH_LIMIT = 6;
const ENTRY_LIMIT = 100;
const UNCOUNTED = 2 ** 32 - 1;
const INTEGER_LIMIT = Constant.Integer / 2;
/** To read a string that was built piece by piece, V8 copies all of it. */
const CHARACTERS_PER_ENTRY = 4 * STRING_LIMIT;
/** Keys are counted so many times faster than entries are read. */
const KEYS_PER_ENTRY = 4;

/** What we remember of an object. */
interface Shadow {
  identity: number;
  /** Behind its proxies. */
  target: object;
  isProxy: boolean;
  prototype: object | null | undefined;
  shape: Shape;
  /** How many entries it had when they were last counted. */
  total: number;
  /** Of its latest copy, whose reference is 0 while it is being made. */
  moment: number;
  depth: number;
  room: number;
  reference: number;
}

const { is } = Object;
const { isDate, isRegExp } = types;
const timeOf = detach<object, [], number>(Date.prototype.getTime);
const isoText = detach<object, [], string>(Date.prototype.toISOString);
const sourceOf = intrinsic<string>(RegExp.prototype, 'source');
// The getter of `flags` would look each of these up on the object.
const FLAGS = Object.entries({
  d: 'hasIndices',
  g: 'global',
  i: 'ignoreCase',
  m: 'multiline',
  s: 'dotAll',
  u: 'unicode',
  v: 'unicodeSets',
  y: 'sticky',
}).map(([letter, name]) => ({ letter, isSet: intrinsic<boolean>(RegExp.prototype, name) }));

const date: Shape = {
  kind: Cell.Date,
  label: (object) => (is(timeOf(object), NaN) ? 'Invalid Date' : isoText(object)),
};

const regExp: Shape = {
  kind: Cell.RegExp,
  label(object) {
    let text = `/${sourceOf(object)}/`;
    for (let i = 0; i < FLAGS.length; i++) if (FLAGS[i].isSet(object)) text += FLAGS[i].letter;
    return text;
  },
};

export class Values {
  /** How many entries were read so far. */
  spent = 0;

  readonly #ring: Ring;
  readonly #shadows = new WeakTable<object, Shadow>();
  /** Reading a global object goes through its context's interceptors. */
  readonly #globals: WeakTable<object, boolean>;
  readonly #entries = Array.from({ length: DEPTH_LIMIT + 1 }, () => new Entries());
  /** Those in the ring's current chunk. A function would keep its whole sandbox alive. */
  #leaves = new Table<unknown, number>();
  #functions = new WeakTable<object, number>();
  #generation = 0;
  #moment = 0;
  #identities = 0;

  constructor(ring: Ring, globals: WeakTable<object, boolean>) {
    this.#ring = ring;
    this.#globals = globals;
  }

  /** Call it whenever the user's code may have run, or a copy was broken off. */
  nextMoment(): void {
    this.#moment++;
    if (this.#generation === this.#ring.generation) return;
    this.#leaves = new Table();
    this.#functions = new WeakTable();
    this.#generation = this.#ring.generation;
  }

  /** Reads about `room` entries at most, and returns a reference. */
  copy(value: unknown, room: number, depth = 0): number {
    switch (typeof value) {
      case 'undefined':
        return Constant.Undefined;
      case 'boolean':
        return value ? Constant.True : Constant.False;
      case 'string':
        return this.#string(value, room);
      case 'number':
        if (is(value, -0)) return this.#leaf(Cell.Number, '-0');
        return (value | 0) === value && value >= -INTEGER_LIMIT && value < INTEGER_LIMIT
          ? Constant.Integer | (value & (Constant.Integer - 1))
          : this.#leaf(Cell.Number, value);
      case 'bigint':
        return this.#leaf(Cell.Bigint, value);
      case 'symbol':
        if (value === GETTER) return Constant.Getter;
        return value === ABSENT ? Constant.Hole : this.#leaf(Cell.Symbol, value);
      case 'function':
        return this.#function(value);
      default:
        return value === null ? Constant.Null : this.#object(value as object, room, depth);
    }
  }

  #string(text: string, room: number): number {
    if (text.length <= CHARACTERS_PER_ENTRY) return this.#ring.string(text);
    const cost = (text.length / CHARACTERS_PER_ENTRY) | 0;
    if (cost > room) return this.#ring.text(Cell.String, '', text.length);
    this.spent += cost;
    return this.#ring.text(Cell.String, text);
  }

  #leaf(kind: Cell, value: unknown): number {
    let reference = this.#leaves.get(value);
    if (reference === undefined) {
      reference = this.#ring.text(kind, String(value));
      this.#leaves.set(value, reference);
    }
    return reference;
  }

  #function(value: object): number {
    let reference = this.#functions.get(value);
    if (reference === undefined) {
      reference = this.#ring.text(Cell.Function, nameOf(value));
      this.#functions.set(value, reference);
    }
    return reference;
  }

  #shadowOf(object: object): Shadow {
    let shadow = this.#shadows.get(object);
    if (shadow === undefined) {
      const target = targetOf(object) ?? {};
      shadow = {
        identity: ++this.#identities,
        target,
        isProxy: target !== object,
        prototype: undefined,
        shape: opaque,
        total: 0,
        moment: 0,
        depth: 0,
        room: 0,
        reference: 0,
      };
      this.#shadows.set(object, shadow);
    }
    return shadow;
  }

  #shapeOf(target: object, prototype: object | null): Shape {
    if (this.#globals.get(target)) return opaque;
    if (className(prototype) === 'Object') return shapeOf(target);
    return isDate(target) ? date : isRegExp(target) ? regExp : shapeOf(target);
  }

  #object(object: object, allowance: number, depth: number): number {
    const shadow = this.#shadowOf(object);
    const room = depth < DEPTH_LIMIT ? allowance : 0;
    if (shadow.moment === this.#moment) {
      if (shadow.reference === 0) return Constant.Circular;
      if (shadow.depth <= depth && shadow.room >= room) return shadow.reference;
    }
    const prototype = getPrototypeOf(shadow.target);
    if (prototype !== shadow.prototype) {
      shadow.shape = this.#shapeOf(shadow.target, prototype);
      shadow.prototype = prototype;
    }
    const { shape, target } = shadow;
    let label = shape.label?.(target) ?? className(prototype);
    if (shape.kind < Cell.Object) return this.#leaf(shape.kind, label);
    if (shadow.isProxy && shape.label === undefined) label = `Proxy(${label})`;
    shadow.moment = this.#moment;
    shadow.depth = depth;
    shadow.room = room;
    shadow.reference = 0;
    return (shadow.reference = this.#container(shadow, label));
  }

  /** Returns how many there are. */
  #list(shadow: Shadow, entries: Entries): number {
    const { shape, room } = shadow;
    entries.count = 0;
    entries.room = room < ENTRY_LIMIT ? room : ENTRY_LIMIT;
    const isTooLarge = room <= 0 || shadow.total > room * KEYS_PER_ENTRY;
    if (shape.list === undefined || (shape.listsAll && isTooLarge)) return UNCOUNTED;
    try {
      shadow.total = shape.list(shadow.target, entries);
    } catch {
      return UNCOUNTED; // A module's namespace, before its exports have values.
    }
    this.spent += entries.count;
    if (shape.listsAll) this.spent += ((shadow.total - entries.count) / KEYS_PER_ENTRY) | 0;
    return shadow.total;
  }

  #container(shadow: Shadow, label: string): number {
    const ring = this.#ring;
    const { depth, room } = shadow;
    const end = this.spent + room;
    const entries = this.#entries[depth];
    const start = ring.top;
    ring.push(ring.string(label));
    ring.push(this.#list(shadow, entries));
    ring.push(shadow.identity);
    const { items } = entries;
    for (let i = 0, last = 2 * entries.count - 1; i <= last; i++) {
      const item = items[i];
      items[i] = undefined;
      // Half is kept back, so that one large entry leaves something for those after it.
      const left = end - this.spent;
      ring.push(this.copy(item, i === last ? left : left >> 1, depth + 1));
    }
    return ring.close(shadow.shape.kind, start);
  }
}
