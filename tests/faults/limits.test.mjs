// Past each limit of docs/limits.md comes a clear refusal. The programs run under caps on memory
// and on processor time, so one that took the whole input in would be killed.
import { encode } from '@msgpack/msgpack';
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { until } from '../e2e/common.mjs';
import { build, ltrctlPath } from '../support/environment.mjs';
import { createProject } from '../support/project.mjs';
import { HELLO, connect, frame, frameOfBytes, header, messagesOf, refusalOf } from './wire.mjs';

const MB = 1 << 20;
const CAPS = `ulimit -d ${256 << 10} && ulimit -t 5 && exec`;

/** Without a runner, since Node would not fit under the caps. */
async function cappedProject(t, options = {}) {
  const project = await createProject(t, options);
  project.program = join(project.outside, 'capped');
  fs.writeFileSync(project.program, `#!/bin/sh\n${CAPS} '${ltrctlPath}' "$@"`, { mode: 0o755 });
  return project;
}

function listOf(count, item) {
  return Buffer.concat([Buffer.of(0xdd), header(count), item]);
}

/** A message whose last field has these bytes for its value. */
const ending = (message, value) =>
  frameOfBytes(Buffer.concat([encode(message).subarray(0, -1), value]));

test('the socket', async (t) => {
  const project = await cappedProject(t);
  await project.start();
  const { socket, pid } = JSON.parse(project.read('.livetest/daemon.json'));
  const greeting = frame(HELLO);
  const refuses = (title, cause, ...parts) =>
    t.test(title, async () => assert.match(await refusalOf(socket, ...parts), cause));

  await refuses('a large first message', /over the limit of 64 KB/, header(MB));
  await refuses('a large message', /over the limit of 256 MB/, greeting, header(257 * MB));
  const deep = Buffer.alloc(MB, 0x91);
  await refuses('deep nesting', /32 deep/, greeting, ending({ type: 'focus', paths: 0 }, deep));
  const claim = listOf(2 ** 32 - 1, Buffer.alloc(0));
  await refuses(
    'a false size',
    /not msgpack/,
    greeting,
    ending({ type: 'focus', paths: 0 }, claim),
  );
  const empty = listOf(2 * MB, Buffer.alloc(2 * MB, 0x80));
  const hollow = ending({ type: 'import', contents: { results: 0 } }, empty);
  await refuses('hollow records', /required fields are left out/, greeting, hollow);
  const waits = Array(1001).fill(frame({ type: 'status', wait: true }));
  await refuses('many open requests', /1000 such requests/, greeting, ...waits);

  await t.test('many clients', async () => {
    const clients = [];
    while (clients.length < 500) clients.push(await connect(socket));
    assert.match(await refusalOf(socket, greeting), /500 clients/);
    for (const client of clients) client.destroy();
    await until(
      async () => (await project.ltrctl('status')).code === 0,
      () => 'it takes no client again',
    );
  });

  await t.test('answers that are not read', async () => {
    const client = await connect(socket);
    client.pause().write(greeting);
    // The refusal of each quotes the name.
    const request = frame({ type: 'status', project: 'x'.repeat(MB) });
    let sent = 0;
    while (sent < 400 && !(await new Promise((done) => client.write(request, done)))) sent++;
    assert.ok(sent > 60 && sent < 400, `it was cut off after ${sent}`);
    for await (const { type } of messagesOf(client)) assert.equal(type, 'welcome');
  });

  assert.equal((await project.status()).pid, pid);
});

test('files', async (t) => {
  const project = await cappedProject(t);
  const refuses = async (code, cause, ...args) => {
    const result = await project.ltrctl(...args);
    assert.match(result.stdout + result.stderr, cause);
    assert.equal(result.code, code);
  };
  const CONFIG = 'livetest.config.json';
  project.write(CONFIG, `{"watch":${'['.repeat(MB)}`);
  await refuses(3, /livetest\.config\.json:1: .*nesting too deep/, 'run');
  fs.truncateSync(project.path(CONFIG), 1024 * MB);
  await refuses(3, /livetest\.config\.json: it is over the limit of 16 MB/, 'run');
  project.remove(CONFIG);

  const signature = Buffer.from('livetest export\n');
  project.write(
    'big.ltr',
    Buffer.concat([signature, header(1), header(1024 * MB), Buffer.alloc(8)]),
  );
  await refuses(2, /big\.ltr: its 1024 MB are over the limit of 250 MB/, 'import', 'big.ltr');

  project.write('package.json', { scripts: { test: 'npm run test && jest' } });
  await refuses(1, /call each other without end/, 'run');
  project.write('package.json', { scripts: { test: `jest ${'"$('.repeat(100_000)}` } });
  await refuses(1, /cannot follow/, 'run');
});

test('a module that is too large or too deep counts as one piece', () => {
  const modules = [`[${'0,'.repeat(5 * MB)}]`, '{'.repeat(100_000) + '}'.repeat(100_000)];
  const input = JSON.stringify(modules.map((code) => ({ path: '/a.js', code })));
  const driver = join(build, 'tests/common-syntax-probes_driver');
  const output = execFileSync('sh', ['-c', `${CAPS} "$0"`, driver], { input, maxBuffer: Infinity });
  assert.deepEqual(String(output).match(/it is [\w ]+/g), [
    'it is too large to parse',
    'it is nested too deeply',
  ]);
});
