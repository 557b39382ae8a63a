// The store and the socket when something is wrong with them.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { test } from 'node:test';
import { createProject, jest30, vitest } from '../support/project.mjs';
import { shop } from './common.mjs';

const files = { 'a.test.js': "test('a needle of a name', () => expect(1).toBe(1));\n" };
const DATA = '.livetest/store/data.mdb';

test('a store that is no store is set aside, and the tests run again', async (t) => {
  const project = await createProject(t, { runner: vitest, files });
  await project.ltrctl('run');
  fs.writeFileSync(project.path(DATA), 'x'.repeat(20000));
  assert.equal((await project.status()).status, 'stale');

  const { code, stdout, stderr } = await project.ltrctl('run');
  assert.equal(code, 0);
  assert.match(stdout + stderr, /the store was damaged/);
  assert.match(stdout, /^LIVETEST .* status=passed files=1 /m);
  assert.equal((await project.status()).status, 'passed');
});

test('a result with a wrong checksum is not believed', async (t) => {
  const project = await createProject(t, { runner: vitest, files });
  await project.ltrctl('run');
  const data = fs.readFileSync(project.path(DATA), 'latin1');
  fs.writeFileSync(project.path(DATA), data.replaceAll('needle', 'NEEDLE'), 'latin1');
  assert.equal((await project.status()).status, 'stale');
  assert.deepEqual((await project.ltrctl('run', '--json')).json.ran, ['a.test.js']);
});

test('a client that sends garbage is dropped, and the service goes on', async (t) => {
  const project = await createProject(t, { runner: vitest, files });
  await project.start();
  const { socket } = JSON.parse(project.read('.livetest/daemon.json'));
  for (const garbage of ['\xff\xff\xff\xff', '\0\0\0\x03abc', '\0\0\0\x0b\x81\xa4type\xa4stop']) {
    const client = net.connect(socket).resume();
    client.write(garbage, 'latin1');
    await once(client, 'close');
  }
  assert.equal((await project.settle()).status, 'passed');
});

test('what parsing found is kept between commands, and only for the same text', async (t) => {
  const project = await createProject(t, { runner: jest30, files: shop });
  const ask = async () => {
    await project.ltrctl('run');
    const commands = [['list'], ['why', 'src/price.js'], ['coverage', 'src/price.js']];
    const answers = [];
    for (const words of commands) answers.push((await project.ltrctl(...words, '--json')).stdout);
    return answers;
  };
  const first = await ask();
  assert.deepEqual(await ask(), first);
  assert.match(first[1], /imports src\/cart\.js, which imports src\/price\.js/);

  project.edit('src/cart.test.js', "'adds'", "'sums'");
  project.edit('src/cart.test.js', 'import {', "import './price'; import {");
  project.edit('src/price.js', ';\n', ';\nexport function unused() {}\n');
  const [list, why, coverage] = await ask();
  assert.match(list, /"sums"/);
  assert.doesNotMatch(why, /which imports/);
  assert.deepEqual(JSON.parse(coverage).totals.functions, { covered: 1, total: 2 });
});
