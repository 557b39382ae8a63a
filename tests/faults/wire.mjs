// A client of a test's own service that says exactly what it is told to.
import { decode } from '@msgpack/msgpack';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { build } from '../support/environment.mjs';

export { frame } from '../support/socket.mjs';

const schema = fs.readFileSync(join(build, 'generated/schema.ts'), 'utf8');
export const HELLO = { type: 'hello', version: /PROTOCOL_VERSION = '(\w+)'/.exec(schema)[1] };

export function header(size) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(size);
  return bytes;
}

export const frameOfBytes = (body) => Buffer.concat([header(body.length), body]);

/** It reads nothing until it is resumed. A write after the service has hung up is no error. */
export async function connect(socket) {
  const client = net.connect(socket).on('error', () => {});
  await once(client, 'connect');
  return client;
}

/** Each message that comes, until the service hangs up. */
export async function* messagesOf(client) {
  let rest = Buffer.alloc(0);
  try {
    for await (const chunk of client) {
      rest = Buffer.concat([rest, chunk]);
      while (rest.length >= 4 && rest.length >= 4 + rest.readUInt32BE()) {
        yield decode(rest.subarray(4, 4 + rest.readUInt32BE()));
        rest = rest.subarray(4 + rest.readUInt32BE());
      }
    }
  } catch (error) {
    if (!['ECONNRESET', 'EPIPE'].includes(error.code)) throw error;
  }
}

/** The message of the first refusal, or nothing if the service only hangs up. */
export async function refusalOf(socket, ...parts) {
  const client = await connect(socket);
  client.write(Buffer.concat(parts));
  for await (const { type, message } of messagesOf(client)) if (type === 'refused') return message;
}
