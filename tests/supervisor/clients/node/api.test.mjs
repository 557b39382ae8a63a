import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from '../../../support/environment.mjs';
import { createProject, jest30 } from '../../../support/project.mjs';

const { connect, runCli } = await import(join(build, 'lib/index.js'));

test('the Node API', async (t) => {
  const project = await createProject(t, {
    runner: jest30,
    files: {
      'one.js': 'export const one = 1;',
      'one.test.js': `import { one } from './one';
        test('one', () => { console.log('é'.repeat(200000)); expect(one).toBe(1); });`,
    },
  });
  const where = { cwd: project.root, env: project.environment() };
  async function cli(argv, options) {
    const out = [];
    const err = [];
    const output = { out: (line) => out.push(line), err: (line) => err.push(line) };
    return { code: await runCli({ argv, output, ...where, ...options }), out, err };
  }

  await t.test('runCli gives the exit code and each line', async () => {
    const green = await cli(['run', 'one.js']);
    assert.equal(green.code, 0);
    assert.match(green.out.at(-1), /^LIVETEST .* status=passed/);
    const wrong = await cli(['frobnicate']);
    assert.deepEqual([wrong.code, wrong.out], [2, []]);
    assert.match(wrong.err[0], /no command "frobnicate"/);
    assert.match((await cli(['run'], { cwd: project.path('gone') })).err[0], /is not a folder/);
    await assert.rejects(cli(['run'], { program: project.path('gone') }), { code: 'ENOENT' });
  });

  await t.test('a signal ends a command that would go on', async () => {
    const abort = new AbortController();
    const output = { out: (line) => line.startsWith('LIVETEST') && abort.abort() };
    assert.equal(await runCli({ argv: ['start'], output, signal: abort.signal, ...where }), 0);
    assert.deepEqual(project.processes(), []);
  });

  await t.test('connect needs a service', () => assert.rejects(connect(where), { exitCode: 4 }));

  await t.test('a client asks, and follows the events until the service stops', async () => {
    const client = await connect({ ...where, start: true });
    assert.equal((await client.status({ wait: true })).status, 'passed');
    const [{ files }, outlines, why, coverage] = await Promise.all([
      client.results(),
      client.list(),
      client.why('one.js'),
      client.coverage({ targets: ['one.js:1'] }),
    ]);
    assert.equal(files[0].tests[0].output[0].text.trim(), 'é'.repeat(200000));
    assert.equal(outlines.files[0].children[0].title, 'one');
    assert.equal(why.files[0].path, 'one.test.js');
    assert.equal(coverage.line.covered, true);
    assert.equal((await client.pause()).state, 'paused');
    assert.deepEqual((await client.run({ all: true })).ran, ['one.test.js']);
    await assert.rejects(client.run({ targets: ['two.js'] }), { name: 'LtrError', exitCode: 2 });
    await client.resume();

    const types = [];
    for await (const event of client.events()) {
      types.push(event.type);
      if (event.type === 'snapshot') project.edit('one.js', '1', '2');
      if (event.type === 'batch.finished' && event.result.status === 'failed') await project.stop();
    }
    assert.deepEqual([types[0], types.at(-1)], ['snapshot', 'daemon.stopped']);
    assert.ok(types.includes('test.finished'));
    await assert.rejects(client.status(), { exitCode: 4 });
  });

  await t.test('the events end quietly on a signal, and loudly if the service dies', async () => {
    const client = await connect({ ...where, start: true });
    const abort = new AbortController();
    for await (const event of client.events({ signal: abort.signal })) abort.abort(event);
    assert.equal(abort.signal.reason.type, 'snapshot');

    const events = client.events();
    await events.next();
    await project.ltrctl('stop', '--force');
    const drain = async () => {
      while (!(await events.next()).done);
    };
    await assert.rejects(drain(), { exitCode: 4 });
  });
});
