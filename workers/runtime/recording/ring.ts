// Writes a recording's file, as common/recording/format.h describes it.
import { native } from '../native';
import { detach } from '../probes';
import { Table } from './builtins';

const CHUNK_WORDS = 1 << 19;
const CHUNK_STEPS = 1 << 14;
const CHUNK_COUNT = 88;
const HEADER_WORDS = 16;
const STEP_WORDS = 6;
const FIRST_RECORD = HEADER_WORDS + CHUNK_STEPS * STEP_WORDS;
const RECENT_RECORDS = 1 << 14;

const enum Header {
  FirstStep,
  Steps,
  UsedWords,
}

export const enum Constant {
  Undefined = 1,
  Null,
  True,
  False,
  Unset,
  Getter,
  Circular,
  Hole,
  Integer = 1 << 30,
}

export const enum Cell {
  String = 1,
  Number,
  Bigint,
  Symbol,
  Function,
  Date,
  RegExp,
  Object,
  Array,
  Map,
  Set,
  Error,
  Element,
  Layout,
  Scope,
  Site,
  Caller,
}

export const STRING_LIMIT = 2000;

/** Thrown when the chunk has no room for a record. */
export const FULL = new Error('the chunk is full');

const { imul } = Math;
const Words = Uint32Array;
const write = detach<Buffer, [string, number], number>((Buffer.prototype as Buffer).write);
const slice = detach<string, [number, number], string>(String.prototype.slice);

export class Ring {
  /** Counts the chunks. A reference is good only in its own. */
  generation = 0;
  steps = 0;
  /** How many words are pending, for records that are not closed yet. */
  top = 0;

  readonly #file: string;
  readonly #words: Uint32Array;
  readonly #bytes: Buffer;
  readonly #pending = new Words(CHUNK_WORDS);
  /** By a hash of their words, so that what has not changed is not written again. */
  #recent = new Words(RECENT_RECORDS);
  #strings = new Table<string, number>();
  #base = 0;
  #used = FIRST_RECORD;

  constructor(file: string) {
    this.#file = file;
    const memory = native.mapWindow(file, 0, CHUNK_WORDS * 4)!;
    this.#words = new Words(memory);
    this.#bytes = Buffer.from(memory);
  }

  get hasRoomForStep(): boolean {
    return this.#words[Header.Steps] < CHUNK_STEPS;
  }

  nextChunk(): void {
    const base = ((this.generation + 1) % CHUNK_COUNT) * CHUNK_WORDS;
    const recent = new Words(RECENT_RECORDS);
    const strings = new Table<string, number>();
    native.mapWindow(this.#file, base * 4, CHUNK_WORDS * 4);
    // No call from here on, since any may overflow the stack.
    this.#words[Header.Steps] = 0;
    this.#words[Header.FirstStep] = this.steps;
    this.generation++;
    this.#base = base;
    this.#used = FIRST_RECORD;
    this.#recent = recent;
    this.#strings = strings;
  }

  push(word: number): void {
    this.#pending[this.top++] = word;
  }

  /** Makes a record of the words that were pushed since `top` was `start`. */
  close(kind: Cell, start: number): number {
    const words = this.#words;
    const pending = this.#pending;
    const size = this.top - start;
    const head = (size << 8) | kind;
    this.top = start;

    let hash = head;
    for (let i = 0; i < size; i++)
      hash = imul(hash ^ (hash >>> 15) ^ pending[start + i], 0x2c1b3c6d);
    const bucket = (hash >>> 12) % RECENT_RECORDS;
    let at = this.#recent[bucket];
    let same = at !== 0 && words[at] === head;
    for (let i = 0; same && i < size; i++) same = words[at + 1 + i] === pending[start + i];
    if (same) return this.#base + at;

    at = this.#used;
    if (at + 1 + size > CHUNK_WORDS) throw FULL;
    words[at] = head;
    for (let i = 0; i < size; i++) words[at + 1 + i] = pending[start + i];
    this.#used += 1 + size;
    this.#recent[bucket] = at;
    return this.#base + at;
  }

  text(kind: Cell, text: string, length = text.length): number {
    const kept = text.length > STRING_LIMIT ? slice(text, 0, STRING_LIMIT) : text;
    const at = this.#used;
    if (at + 2 + kept.length > CHUNK_WORDS) throw FULL;
    const size = write(this.#bytes, kept, (at + 2) * 4);
    this.#words[at] = (size << 8) | kind;
    this.#words[at + 1] = length;
    this.#used += 2 + ((size + 3) >> 2);
    return this.#base + at;
  }

  string(text: string): number {
    let reference = this.#strings.get(text);
    if (reference === undefined)
      this.#strings.set(text, (reference = this.text(Cell.String, text)));
    return reference;
  }

  /** Returns its number. */
  addStep(
    site: number,
    call: number,
    caller: number,
    scope: number,
    outcome: number,
    state: number,
  ): number {
    const words = this.#words;
    const at = HEADER_WORDS + words[Header.Steps] * STEP_WORDS;
    words[at] = site;
    words[at + 1] = call;
    words[at + 2] = caller;
    words[at + 3] = scope;
    words[at + 4] = outcome;
    words[at + 5] = state;
    words[Header.UsedWords] = this.#used;
    words[Header.Steps]++;
    return this.steps++;
  }
}
