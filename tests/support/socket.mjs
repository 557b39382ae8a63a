// A client of the service's socket, for messages that no command sends.
import { decode, encode } from '@msgpack/msgpack';
import { EventEmitter } from 'node:events';
import { connect } from 'node:net';
import { PassThrough } from 'node:stream';
import { Follower } from './follower.mjs';

export function frame(message) {
  const body = encode(message, { ignoreUndefined: true });
  const size = Buffer.alloc(4);
  size.writeUInt32BE(body.length);
  return Buffer.concat([size, body]);
}

/** A follower of all that the project's service says to this client, which can also `send`. */
export async function dial(project) {
  const [, version] = /protocol (\w+)/.exec((await project.ltrctl('--version')).stdout);
  const socket = connect(JSON.parse(project.read('.livetest/daemon.json')).socket);
  const lines = Object.assign(new EventEmitter(), {
    stdout: new PassThrough(),
    stderr: new PassThrough(),
    kill: () => socket.destroy(),
  });
  let rest = Buffer.alloc(0);
  socket.on('data', (chunk) => {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= 4 && rest.length >= 4 + rest.readUInt32BE()) {
      const end = 4 + rest.readUInt32BE();
      lines.stdout.write(`${JSON.stringify(decode(rest.subarray(4, end)))}\n`);
      rest = rest.subarray(end);
    }
  });
  socket.on('error', (error) => lines.stderr.write(error.message));
  socket.on('close', () => lines.emit('close'));
  const send = (message) => socket.write(frame(message));
  send({ type: 'hello', version, subscribe: false });
  return Object.assign(new Follower(lines), { send });
}
