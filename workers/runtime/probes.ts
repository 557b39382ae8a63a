// The run-time half of common/syntax/probes.h: holds the flags that probes set, and hides the probes
// from `toString`. Tests may stub any global or prototype, so what runs beside them uses only
// built-ins that were taken at the start, and no iterator.
import type * as wire from '#schema';

type Reply = Omit<wire.Reply, 'type'>;

// As in common/syntax/insertions.h.
const BINDER = '$ltrFlags';
const OPEN = '/*$ltr*/';
const CLOSE = '/*$*/';
const MARK = '/*@';
const ID_LENGTH = 16;

// A probe counts its flag down, and the array stops it at zero.
const CLEAR = 1;
const SET = 0;

const BLOCK_SIZE = 1 << 16;
const NATIVE_TEXT = 'function toString() { [native code] }';

interface Module {
  digest: Uint8Array;
  flags: Uint8ClampedArray;
  count: number;
  /** In its block. */
  end: number;
}

/** The flags of many modules lie side by side, so that one search skips all that did not run. */
interface Block {
  bytes: Uint8Array;
  buffer: ArrayBuffer;
  size: number;
  used: number;
  modules: Module[];
}

const { apply, defineProperty, getOwnPropertyDescriptor, getPrototypeOf, setPrototypeOf } = Reflect;
const Bytes = Uint8Array;
const Flags = Uint8ClampedArray;
const Memory = ArrayBuffer;
const OwnFunction = Function;

export function detach<Self, Args extends unknown[], Result>(
  method: (this: Self, ...args: Args) => Result,
): (self: Self, ...args: Args) => Result {
  return (self, ...args) => apply(method, self, args);
}

const find = detach<string, [string, number], number>(String.prototype.indexOf);
const slice = detach<string, [number, number?], string>(String.prototype.slice);
// Buffer's search is memchr, many times faster than a typed array's own.
const findByte = detach<Uint8Array, [number, number], number>((Buffer.prototype as Buffer).indexOf);
const fill = detach<Uint8Array, [number], Uint8Array>(Uint8Array.prototype.fill);
const holds = detach<WeakSet<object>, [object], boolean>(WeakSet.prototype.has);
const add = detach<WeakSet<object>, [object], unknown>(WeakSet.prototype.add);

const modules = Object.create(null) as Record<string, Module | undefined>;
const blocks: Block[] = [];
const replacements = new WeakSet<object>();

function blockWithRoom(count: number): Block {
  const last = blocks.length > 0 ? blocks[blocks.length - 1] : undefined;
  if (last !== undefined && last.used + count <= last.size) return last;
  const size = count > BLOCK_SIZE ? count : BLOCK_SIZE;
  const buffer = new Memory(size);
  const block: Block = {
    bytes: fill(new Bytes(buffer), CLEAR),
    buffer,
    size,
    used: 0,
    modules: [],
  };
  blocks[blocks.length] = block;
  return block;
}

/** The module must have probes. */
export function moduleId({ code }: wire.Module): string {
  const start = find(code, OPEN + MARK, 0) + OPEN.length + MARK.length;
  return slice(code, start, start + ID_LENGTH);
}

/** Call it before the reply's code runs. All evaluations of a module share one set of flags. */
export function registerModule({ module, digest, probeCount: count }: Reply): void {
  if (module === undefined || digest === undefined || !count) return;
  const id = moduleId(module);
  if (modules[id] !== undefined) return;
  const block = blockWithRoom(count);
  const flags = new Flags(block.buffer, block.used, count);
  block.used += count;
  const added = { digest: new Bytes(digest), flags, count, end: block.used };
  modules[id] = block.modules[block.modules.length] = added;
}

function flagsOf(id: string): Uint8ClampedArray {
  const module = modules[id];
  if (module === undefined) throw new Error(`the probes of module ${id} are not registered`);
  return module.flags;
}

/** By text probe, for the hooks of common/syntax/patches.h. */
flagsOf.patches = Object.create(null) as Record<number, string>;

/** Gives the probes of common/syntax/steps.h their module's scope. */
export function setStepBinder(steps: (id: string) => object): void {
  defineProperty(flagsOf, 'steps', { value: steps });
}

export function setPatch({ probe, code }: wire.Patch): void {
  flagsOf.patches[probe] = code;
}

/** Sets the text probe that an insertion names, and tells whether it names one. */
function setTextProbe(insertion: string): boolean {
  if (slice(insertion, 0, MARK.length) !== MARK) return false;
  const idEnd = MARK.length + ID_LENGTH;
  const module = modules[slice(insertion, MARK.length, idEnd)];
  if (module === undefined) return false;
  module.flags[+slice(insertion, idEnd + 1, find(insertion, '*', idEnd))] = SET;
  return true;
}

/** Text that only looks instrumented names no module of ours, and stays as it is. */
function revealText(text: string, isOurs = setTextProbe): string {
  let plain = '';
  let copied = 0;
  let ours = false;
  for (let open = find(text, OPEN, 0); open >= 0; open = find(text, OPEN, copied)) {
    plain += slice(text, copied, open);
    const close = find(text, CLOSE, open + OPEN.length);
    // An arrow function's text ends with its last token, inside an insertion.
    copied = close < 0 ? text.length : close + CLOSE.length;
    if (isOurs(slice(text, open + OPEN.length, copied))) ours = true;
  }
  return ours ? plain + slice(text, copied) : text;
}

function hideProbes(prototype: object): void {
  const original = getOwnPropertyDescriptor(prototype, 'toString')?.value as () => string;
  if (holds(replacements, original)) return;
  // A method, like the original, has no `prototype` and is no constructor.
  const { toString } = {
    toString(this: object): string {
      return holds(replacements, this) ? NATIVE_TEXT : revealText(apply(original, this, []));
    },
  };
  setPrototypeOf(toString, getPrototypeOf(original));
  add(replacements, toString);
  defineProperty(prototype, 'toString', { value: toString });
}

/** Lets modules with probes run in this global object's realm. Calling it again is harmless. */
export function installProbes(global: object): void {
  defineProperty(global, BINDER, { value: flagsOf });
  hideProbes((global as typeof globalThis).Function.prototype);
  // The runner's own code, outside the sandbox, also turns the user's functions into text.
  hideProbes(OwnFunction.prototype);
}

/** The code as it was. The run then depends on the exact text of the whole module. */
export function withoutProbes({ module, probeCount }: Reply): string {
  const code = module?.code ?? '';
  return probeCount ? revealText(code) : code;
}

/** For our own look at a module, on which the run does not depend. */
export function stripProbes(code: string): string {
  return revealText(code, () => true);
}

function takeBitmap({ flags, count }: Module): Uint8Array {
  const bitmap = new Bytes((count + 7) >> 3);
  for (let probe = 0; probe < count; probe++) {
    if (flags[probe] === CLEAR) continue;
    flags[probe] = CLEAR;
    bitmap[probe >> 3] |= 1 << (probe & 7);
  }
  return bitmap;
}

/** The probes that were set since the last call. */
export function takeHits(): wire.Hits[] {
  const hits: wire.Hits[] = [];
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    let next = 0;
    for (let at = findByte(block.bytes, SET, 0); at >= 0; at = findByte(block.bytes, SET, at)) {
      while (block.modules[next].end <= at) next++;
      const module = block.modules[next];
      hits[hits.length] = { module: module.digest, probes: takeBitmap(module) };
    }
  }
  return hits;
}
