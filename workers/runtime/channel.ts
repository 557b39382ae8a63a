// Messages to and from the supervisor.
/// <reference lib="es2024.string" />
import { Decoder, Encoder } from '@msgpack/msgpack';
import type * as wire from '#schema';
import { native } from './native';

const encoder = new Encoder({ ignoreUndefined: true });
const decoder = new Decoder();

/** The encoder would write half of a surrogate pair as invalid UTF-8. */
function wellFormed(value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map(wellFormed);
  const fields = value as Record<string, unknown>;
  const copy: Record<string, unknown> = {};
  for (const name of Object.keys(fields)) copy[name] = wellFormed(fields[name]);
  return copy;
}

export function send(message: wire.FromHost | wire.FromZygote | wire.FromWorker): void {
  native.send(encoder.encodeSharedRef(wellFormed(message)));
}

/** Blocks until a message has come. */
export function receive<Message extends wire.Load | wire.ToZygote | wire.ToWorker>(): Message {
  return decoder.decode(native.receive()) as Message;
}

export function listen(listener: (message: wire.ToHost) => void): void {
  native.listen((body) => listener(decoder.decode(body) as wire.ToHost));
}
