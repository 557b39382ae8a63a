// Subscribes many clients to a service, as `node crowd.mjs ROOT COUNT`, and prints a line when all
// are there. The first then stops reading. They share a process and decode nothing, so that their
// own work leaves the CPUs to the service.
import { decode, encode } from '@msgpack/msgpack';
import { once } from 'node:events';
import fs from 'node:fs';
import { connect } from 'node:net';
import os from 'node:os';
import path from 'node:path';

const HEADER_SIZE = 4;
const [root, count] = process.argv.slice(2);
const daemon = JSON.parse(fs.readFileSync(path.join(root, '.livetest', 'daemon.json'), 'utf8'));

/** @param {string} version */
async function subscribe(version) {
  const body = encode({ type: 'hello', version, subscribe: true });
  const header = Buffer.alloc(HEADER_SIZE);
  header.writeUInt32BE(body.length);
  const socket = connect(daemon.socket);
  socket.write(Buffer.concat([header, body]));
  const [data] = await once(socket, 'data');
  const welcome = decode(data.subarray(HEADER_SIZE, HEADER_SIZE + data.readUInt32BE()));
  return { socket, welcome: /** @type {{ version: string }} */ (welcome) };
}

// Whatever the version of a hello, the welcome names the service's.
const { version } = (await subscribe('')).welcome;
(await subscribe(version)).socket.pause();
for (let joined = 1; joined < Number(count); joined++) await subscribe(version);
os.setPriority(os.constants.priority.PRIORITY_LOW);
console.log('ready');
