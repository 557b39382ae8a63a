// Plays a supervisor of a given protocol version. It cuts its first subscriber off in the middle of
// a message, and stops after the snapshot for its second.
import { decode } from '@msgpack/msgpack';
import { createServer } from 'node:net';
import { frame } from '../../../support/socket.mjs';

const [socket, version] = process.argv.slice(2);

let subscribers = 0;
createServer((client) => {
  client.once('data', (hello) => {
    client.write(frame({ type: 'welcome', version, pid: process.pid, serving: true }));
    if (!decode(hello.subarray(4)).subscribe) return;
    client.write(frame({ type: 'snapshot', seq: 0, timestamp: '', root: `${++subscribers}` }));
    const stopped = frame({ type: 'daemon.stopped', seq: 1, timestamp: '' });
    if (subscribers === 1) client.end(stopped.subarray(0, 9));
    else client.end(stopped, () => process.exit());
  });
}).listen(socket, () => console.log('listening'));
