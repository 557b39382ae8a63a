/* global fs */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { describe, project, startHost } from '../support/runtime.mjs';

test('loading reports the version, the changed variables, and first what it read', async () => {
  const runner = () => {
    process.env.ADDED = fs.readFileSync('config', 'utf8');
    delete process.env.REMOVED;
    return { version: '1.2', warnings: ['w'] };
  };
  const host = await startHost(project({ config: 'c' }), runner, { env: { REMOVED: '1' } });
  assert.deepEqual(host.loaded, {
    type: 'loaded',
    version: '1.2',
    node: process.version,
    env: [{ name: 'REMOVED' }, { name: 'ADDED', value: 'c' }],
    warnings: ['w'],
  });
  assert.ok(host.inputs('holds').includes('file config'));
  assert.ok(!host.inputs('holds').includes('env *'));
});

test('what the adapter throws is the error of its reply', async () => {
  const host = await startHost(project(), () => {
    throw new Error('\x1b[31mbad config\x1b[0m');
  });
  assert.equal(host.loaded.error.message, 'Error: bad config');
  host.send({ type: 'list' });
  assert.match((await host.next('listed')).error.message, /not loaded/);
});

test("the runner's coverage rules are passed on", async () => {
  const host = await startHost(project(), () => ({
    coverageCommand: ['check'],
    cover: (paths) => ({ files: paths.slice(1), thresholds: [] }),
  }));
  assert.deepEqual(host.loaded.coverageCommand, ['check']);
  host.send({ type: 'cover', paths: ['/a.js', '/b.js'] });
  assert.deepEqual((await host.next('covered')).rules, { files: ['/b.js'], thresholds: [] });
});

test('questions overlap each other, and nothing else', async () => {
  const host = await startHost(project(), () => {
    const events = [];
    const { setImmediate } = require('node:timers/promises');
    let release;
    return {
      async answer(_, question) {
        if (question === 'waits') await new Promise((resolve) => (release = resolve));
        if (question === 'releases') void setImmediate().then(release);
        events.push(question);
        return { data: events.join(), inputs: [] };
      },
      changed: () => setImmediate().then(() => events.push('changed')),
    };
  });
  host.send({ type: 'question', id: 1, group: '', question: 'waits' });
  host.send({ type: 'question', id: 2, group: '', question: 'releases' });
  host.send({ type: 'changed', paths: [] });
  host.send({ type: 'question', id: 3, group: '', question: 'last' });
  for (const id of [2, 1, 3]) assert.equal((await host.next('answered')).id, id);
  assert.equal(host.log.at(-1).data, 'releases,waits,changed,last');
});

test('overlapping captures keep their own reads, and loaded code is held', async () => {
  const root = project({ a: '', b: '', config: '', 'plugin.js': '' });
  const host = await startHost(root, ({ tracer }) => ({
    async answer(_, name) {
      const action = async () => {
        await fs.promises.readFile('config');
        await fs.promises.readFile(name);
        require('./plugin.js');
      };
      const { inputs } = await tracer.capture(action, ({ key }) => /\/[ab]$/.test(key));
      return { data: name, inputs };
    },
  }));
  for (const question of ['a', 'b']) host.send({ type: 'question', id: 0, group: '', question });
  for (let i = 0; i < 2; i++) {
    const { data, inputs } = await host.next('answered');
    assert.deepEqual(describe(root, inputs), [`file ${data}`]);
  }
  const held = host.inputs('holds');
  assert.ok(held.includes('file config') && held.includes('file plugin.js'));
  assert.ok(!held.includes('file a') && !held.includes('file b'));
});

test("every batch has the setup's variables and code", async () => {
  const root = project({ 'setup.js': '', 'teardown.js': '' });
  const host = await startHost(root, () => ({
    begin(groups) {
      require('./setup.js');
      process.env.PORT = '80';
      return groups.join();
    },
    end: () => require('./teardown.js'),
  }));
  for (let batch = 0; batch < 2; batch++) {
    host.send({ type: 'begin', groups: ['g'] });
    const { env, context, inputs } = await host.next('begun');
    assert.deepEqual([env, context], [[{ name: 'PORT', value: '80' }], 'g']);
    assert.ok(describe(root, inputs).includes('file setup.js'));
    host.send({ type: 'end' });
    const ended = describe(root, (await host.next('ended')).inputs);
    assert.ok(ended.includes('file teardown.js') && ended.includes('file setup.js'));
  }
  assert.ok(host.inputs('holds').includes('file setup.js'));
});

test('what a setup makes and its teardown removes is an input only of answers', async () => {
  const root = project({ 'stale/old': '' });
  const host = await startHost(root, ({ tracer }) => ({
    begin() {
      fs.rmSync('stale', { recursive: true });
      fs.mkdirSync('made');
      fs.writeFileSync('made/source', '');
      return fs.readFileSync('made/source', 'utf8');
    },
    answer: () => ({ data: '', ...tracer.captureSync(() => void fs.readFileSync('made/source')) }),
    end: () => fs.promises.rm('made', { recursive: true }),
  }));
  host.send({ type: 'begin', groups: [] });
  host.send({ type: 'question', id: 1, group: '', question: '' });
  host.send({ type: 'end' });
  assert.ok((await host.next('begun')).writes.includes(`${root}/made/source`));
  assert.ok((await host.next('ended')).writes.includes(`${root}/made`));
  assert.deepEqual(host.inputs('answered'), ['file made/source']);
  const others = ['holds', 'begun', 'ended'].flatMap((type) => host.inputs(type));
  assert.deepEqual(
    others.filter((input) => / (made|stale)/.test(input)),
    [],
  );
});

test('a setup that starts a process depends on the whole workspace', async () => {
  const host = await startHost(project(), () => ({
    begin: () => String(require('node:child_process').execSync('true')),
  }));
  host.send({ type: 'begin', groups: [] });
  await host.next('begun');
  assert.ok(host.inputs('begun').includes('workspace '));
  assert.ok(!host.inputs('holds').includes('workspace '));
});

test('a host in an endless loop ends with its channel', async () => {
  const host = await startHost(project(), () => ({
    list() {
      for (;;);
    },
  }));
  host.send({ type: 'list' });
  host.socket.end();
  assert.deepEqual(await host.exited, [null, 'SIGKILL']);
});
