// Where the hooks report to, and who hears of it: a capture in progress, or the process's role.
import { AsyncLocalStorage } from 'node:async_hooks';
import type * as wire from '#schema';
import { InputSet } from './inputSet';
import { isIgnored, outsideSource } from './paths';

/** Of code whose reads cannot be seen. */
export interface Origin {
  /** The addon, or the file that starts the process or the thread. */
  file?: string;
  /** A process's command. It may hold secrets, and must not leave this process. */
  line?: string;
  folder?: string;
}

export interface Observer {
  read(input: wire.Input): void;
  /** Before the path is made, changed or removed. */
  writing?(path: string): void;
  touched?(effect: wire.Effect, detail: string, origin?: Origin): void;
}

type Filter = (input: wire.Input) => boolean;

interface Capture {
  inputs: InputSet;
  only?: Filter;
  outer?: Capture;
  /** Work that outlives a capture is recorded as if there had been none. */
  open: boolean;
}

const PATH_KINDS = new Set<wire.InputKind>([
  'file',
  'kind',
  'folder',
  'stem',
  'tree',
  'mode',
  'status',
]);

let observer: Observer | undefined;
let hidden = false;
let syncCapture: Capture | undefined;
const asyncCapture = new AsyncLocalStorage<Capture>();

export function setObserver(next: Observer): void {
  observer = next;
}

export function isRecording(): boolean {
  return !hidden;
}

function currentCapture(): Capture | undefined {
  return syncCapture ?? asyncCapture.getStore();
}

function deliver(input: wire.Input, innermost: Capture | undefined): void {
  if (hidden) return;
  if (PATH_KINDS.has(input.kind)) {
    const key = outsideSource(input.key);
    if (key === undefined || isIgnored(key)) return;
    input = { kind: input.kind, key };
  }
  let capture = innermost;
  while (capture && !(capture.open && (capture.only?.(input) ?? true))) capture = capture.outer;
  if (capture) capture.inputs.add(input);
  else observer?.read(input);
}

export function record(kind: wire.InputKind, key: string): void {
  deliver({ kind, key }, currentCapture());
}

/** For what Node's loaders keep in memory, which no capture may take. */
export function recordLoaded(input: wire.Input): void {
  deliver(input, undefined);
}

export function recordWrite(path: string): void {
  if (!hidden && !isIgnored(path)) observer?.writing?.(path);
}

export function recordEffect(effect: wire.Effect, detail: string, origin?: Origin): void {
  if (!hidden) observer?.touched?.(effect, detail, origin);
}

export function unseen<T>(action: () => T): T {
  const before = hidden;
  hidden = true;
  try {
    return action();
  } finally {
    hidden = before;
  }
}

/** Runs `action` with this capture as the innermost, even inside `unseen`. */
function within<T>(capture: Capture | undefined, action: () => T): T {
  const before = { syncCapture, hidden };
  syncCapture = capture;
  hidden = false;
  try {
    return action();
  } finally {
    ({ syncCapture, hidden } = before);
  }
}

function openCapture(only?: Filter): Capture {
  return { inputs: new InputSet(), only, outer: currentCapture(), open: true };
}

export function captureSync<T>(action: () => T, only?: Filter): { value: T; inputs: wire.Input[] } {
  const capture = openCapture(only);
  try {
    return { value: within(capture, action), inputs: capture.inputs.all() };
  } catch (error) {
    throw abandon(capture, error);
  } finally {
    capture.open = false;
  }
}

export async function capture<T>(
  action: () => Promise<T>,
  only?: Filter,
): Promise<{ value: T; inputs: wire.Input[] }> {
  const capture = openCapture(only);
  try {
    const value = await within(undefined, () => asyncCapture.run(capture, action));
    return { value, inputs: capture.inputs.all() };
  } catch (error) {
    throw abandon(capture, error);
  } finally {
    capture.open = false;
  }
}

/** An action that throws hands nothing over, yet its error depends on what it read. */
function abandon(capture: Capture, error: unknown): unknown {
  for (const input of capture.inputs.all()) deliver(input, capture.outer);
  return error;
}
