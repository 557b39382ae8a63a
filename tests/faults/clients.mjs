// Clients that misbehave. None may hold up the service, or change a verdict.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HELLO, connect, frame, frameOfBytes, header } from './wire.mjs';

const scopeOf = ({ project }) => ({ cwd: project.root, targets: [] });

export async function clientsStall(scene) {
  const status = frame({ type: 'results', scope: scopeOf(scene) });
  const openings = [
    Buffer.alloc(0),
    header(1000),
    frame({ ...HELLO, subscribe: true }),
    Buffer.concat([frame(HELLO), status.subarray(0, 9)]),
    Buffer.concat([frame(HELLO), ...Array(2000).fill(status)]),
  ];
  const clients = await Promise.all(openings.map(() => connect(scene.socket)));
  clients.forEach((client, index) => client.write(openings[index]));
  scene.save();
  await scene.awaitVerdicts();
  await scene.restart();
  for (const client of clients) client.destroy();
}

export async function clientVanishes(scene) {
  const mark = scene.events.mark();
  scene.save();
  const command = scene.dice.pick([['run', '--failed'], ['status', '--wait'], ['watch']]);
  const client = scene.project.follow(...command, '--json');
  const pauser = await connect(scene.socket);
  pauser.write(Buffer.concat([frame(HELLO), frame({ type: 'pause', whileHere: true })]));
  await scene.events.waitFor('daemon.state', mark);
  pauser.destroy();
  await client.stop('SIGKILL');
  await scene.awaitVerdicts();
}

function garbage(scene) {
  const { dice } = scene;
  const bytes = (count) => Buffer.from(Array.from({ length: count }, () => dice.below(256)));
  const odd = () => dice.pick([-1, 0, 2 ** 53, '', '(', '../..', '\0', 'a:99999999999999999999']);
  const scope = () => ({
    cwd: dice.pick([scene.project.root, '', 'nowhere']),
    targets: dice.pick([[], [String(odd())]]),
    name: dice.pick([null, String(odd())]),
    project: dice.pick([null, null, String(odd())]),
    shard: dice.pick([null, { index: dice.below(3) - 1, count: dice.below(3) - 1 }]),
  });
  const request = () => ({
    type: dice.pick(['results', 'list', 'affected', 'why', 'coverage', 'status', 'focus', 'hello']),
    scope: scope(),
    query: { scope: scope() },
    paths: [String(odd())],
    overrides: dice.pick([{}, { concurrency: -1, idleMs: String(odd()), depth: String(odd()) }]),
  });
  return dice.pick([
    () => bytes(200),
    () => Buffer.concat([frame(HELLO), frameOfBytes(bytes(50))]),
    () => Buffer.concat([frame(HELLO), frame({ type: 'run', scope: odd() })]),
    ...Array(5).fill(() => Buffer.concat([frame(HELLO), frame(request())])),
  ])();
}

export async function clientsSendGarbage(scene) {
  await scene.project.settle();
  for (let i = 0; i < 40; i++) {
    const client = await connect(scene.socket);
    client.resume().end(garbage(scene));
    await new Promise((resolve) => client.on('close', resolve));
  }
  scene.save();
  assert.equal((await scene.project.settle()).pid, scene.pid);
}

const AS_NOBODY = `process.setuid(65534);
const client = require('net').connect(process.argv[1]);
client.on('connect', () => client.write(Buffer.from(process.argv[2], 'hex')));
client.on('data', () => { console.log('answered'); client.destroy(); });
client.on('error', ({ code }) => code === 'EACCES' && console.log('kept out'));`;

/** Only root can give a child of its own another user. */
export async function otherUserConnects(scene, t) {
  if (process.getuid() !== 0) return t.skip('it takes root');
  const hello = frame(HELLO).toString('hex');
  const reply = (path) => String(execFileSync(process.execPath, ['-e', AS_NOBODY, path, hello]));
  assert.equal(reply(scene.socket), 'kept out\n');
  // A second name for this service's socket, which no mode protects.
  const open = join(tmpdir(), `ltr-open-${scene.pid}.sock`);
  fs.linkSync(scene.socket, open);
  t.after(() => fs.rmSync(open));
  fs.chmodSync(open, 0o777);
  assert.equal(reply(open), '');
  scene.save();
}

export const faults = [clientsStall, clientVanishes, clientsSendGarbage, otherUserConnects];
