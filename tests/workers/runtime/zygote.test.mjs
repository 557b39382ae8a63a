/* global fs */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { project, startZygote } from '../support/runtime.mjs';

test('a runner that cannot load is an error that depends on what it read', async () => {
  const zygote = await startZygote(project(), { runner: () => require('absent-runner') });
  assert.match(zygote.prepared.error.message, /Cannot find module 'absent-runner'/);
  assert.ok(zygote.inputs('holds').includes('kind node_modules/absent-runner'));
});

test('what is warmed is held, and is an input again in a worker that reads it', async () => {
  const root = project({ 'a.js': '' });
  const zygote = await startZygote(root, {
    runner: () => ({ warm: (path) => fs.readFileSync(path) }),
  });
  assert.ok(!zygote.inputs('holds').includes('file a.js'));
  zygote.send({ type: 'warm', paths: [join(root, 'absent.js'), join(root, 'a.js')] });
  await zygote.next('warmed');
  assert.ok(zygote.inputs('holds').includes('file a.js'));
  const { inputs } = await (await zygote.fork()).run(() => void fs.readFileSync('a.js'));
  assert.deepEqual(inputs, ['file a.js']);
});

test('warming gives way to a fork', async () => {
  const runner = () => ({
    warm: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20),
  });
  const zygote = await startZygote(project(), { runner });
  zygote.send({ type: 'warm', paths: Array(5000).fill('/a.js') });
  await zygote.fork();
  assert.deepEqual(zygote.all('warmed'), []);
});

test("what Node's flags load is held, and imports are still traced", async () => {
  const root = project({ 'required.cjs': '', 'test.env': 'A=1' });
  const nodeArgs = ['-r', './required.cjs', '--env-file=test.env'];
  const zygote = await startZygote(root, { nodeArgs });
  for (const file of ['required.cjs', 'test.env']) {
    assert.ok(zygote.inputs('holds').includes(`file ${file}`), file);
  }
  const { inputs } = await (await zygote.fork()).run(() => import('./absent.mjs').catch(() => {}));
  assert.ok(inputs.includes('stem absent.mjs'));
});
