// Projects of one workspace that start, stop and report alone.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createGate, settleAs, until } from '../../e2e/common.mjs';
import { createProject, jest30 } from '../../support/project.mjs';
import { createMonorepo, LIBRARY, residents, sourceOf, testOf } from './monorepo.mjs';

const states = (status) => status.projects.map(({ name, state }) => `${name} ${state}`);

test('a stopped project goes stale, and catches up when it is started', async (t) => {
  const project = await createMonorepo(t, ['a', 'b']);
  const unknown = await project.ltrctl('start', '--detach', '--project', 'c');
  assert.deepEqual([unknown.code, /no project "c"/.test(unknown.stderr)], [2, true]);

  await project.start('--project', 'a');
  assert.deepEqual(states(await settleAs(project, 'stale')), ['a idle', 'b stopped']);
  assert.deepEqual(residents(project), ['a']);
  await project.start('--project', 'b');
  await settleAs(project, 'passed');

  assert.equal((await project.ltrctl('stop', '--project', 'a')).code, 0);
  await until(
    () => !residents(project).includes('a'),
    () => 'a process of the stopped project stays',
  );
  project.edit(LIBRARY, '2', '5');
  project.edit(testOf('b'), 'toBe(3)', 'toBe(6)');
  const { totals, lastBatch } = await settleAs(project, 'stale');
  assert.deepEqual([totals.stale, lastBatch.status], [1, 'passed']);
  assert.equal((await project.result(testOf('a'))).fresh, false);
  assert.match((await project.ltrctl('status')).stdout, /a \(vitest.*\) stopped\n/);
  assert.equal((await project.ltrctl('status', '--wait', '--project', 'a')).code, 1);
  assert.equal((await project.ltrctl('status', '--wait', '--project', 'b')).code, 0);

  // A run is about the whole workspace, and leaves the project stopped.
  assert.deepEqual((await project.ltrctl('run', '--json')).json.ran, [testOf('a')]);
  assert.deepEqual(states(await settleAs(project, 'failed')), ['a stopped', 'b idle']);

  project.edit(sourceOf('a'), '1', '-2');
  await settleAs(project, 'stale');
  await project.start();
  assert.deepEqual(states(await settleAs(project, 'passed')), ['a idle', 'b idle']);
});

test('status and watch show one project, which need not wait for another', async (t) => {
  const project = await createMonorepo(t, ['a', 'b'], { config: { concurrency: 2 } });
  await project.start();
  await settleAs(project, 'passed');
  const events = project.follow('watch', '--json', '--project', 'a');
  assert.deepEqual(states(await events.waitFor('snapshot')), ['a idle']);

  const gate = createGate(t);
  project.write(testOf('b'), `${gate.test}test('fails', () => expect(1).toBe(2));`);
  project.edit(sourceOf('a'), '1', '0 + 1');
  const { code, json } = await project.ltrctl('status', '--wait', '--json', '--project', 'a');
  assert.deepEqual([code, json.state, json.totals.files], [0, 'running', 1]);
  await gate.open();
  const { lastBatch } = await settleAs(project, 'failed');

  const { result } = await events.waitFor((event) => event.result?.id === lastBatch.id);
  assert.deepEqual([result.failures, result.workspace], [[], 'failed']);
  const told = events.events.filter(({ type }) => type !== 'watch.change');
  assert.match(JSON.stringify(told), /packages\/a\//);
  assert.doesNotMatch(JSON.stringify(told), /packages\/b\//);

  for (const command of ['watch', 'status', 'stop', 'restart', 'pause'])
    assert.equal((await project.ltrctl(command, '--project', 'c')).code, 2, command);
  await project.stop();
  const stored = (await project.ltrctl('status', '--json', '--project', 'a')).json;
  assert.deepEqual([stored.source, stored.status, stored.failures], ['store', 'passed', []]);
});

test('a project whose config never returns can be stopped', async (t) => {
  const more = { 'packages/b/vitest.config.mjs': 'for (;;);' };
  const project = await createMonorepo(t, ['a', 'b'], { more });
  await project.start();
  assert.equal((await project.ltrctl('status', '--wait', '--project', 'a')).code, 0);
  assert.equal((await project.ltrctl('stop', '--project', 'b')).code, 0);
  assert.deepEqual(states(await settleAs(project, 'stale')), ['a idle', 'b stopped']);
});

test('a group narrows the status, but is neither stopped nor verified alone', async (t) => {
  const projects = ['x', 'y'].map((name) => ({ test: { name, globals: true } }));
  const config = `export default ${JSON.stringify({ test: { projects } })};`;
  const project = await createMonorepo(t, ['a'], {
    more: { 'packages/a/vitest.config.mjs': config },
  });
  await project.start();
  const { json } = await project.ltrctl('status', '--wait', '--json', '--project', 'x');
  assert.deepEqual([json.status, json.totals.files, states(json)], ['passed', 1, ['a idle']]);
  for (const command of ['stop', 'verify']) {
    const { code, stderr } = await project.ltrctl(command, '--project', 'x');
    assert.deepEqual([code, /part of the project "a"/.test(stderr)], [2, true]);
  }
});

test('a request about one project starts no other', async (t) => {
  const loaded = `import fs from 'node:fs';
    fs.writeFileSync(new URL('loaded', import.meta.url), '');
    export default {};`;
  const more = { 'packages/b/vitest.config.mjs': loaded };
  const project = await createMonorepo(t, ['a', 'b'], { more });
  for (const command of ['list', 'run', 'coverage', 'verify']) {
    const { code, stderr } = await project.ltrctl(command, '--project', 'a');
    assert.equal(code, 0, stderr);
  }
  assert.equal(project.exists('packages/b/loaded'), false);
});

test('a broken project leaves the others running, and is mended from outside its folder', async (t) => {
  const more = {
    'packages/b/vitest.config.mjs': `export { default } from '../../base.mjs';`,
    'base.mjs': `throw new Error('out of order');`,
  };
  const project = await createMonorepo(t, ['a', 'b'], { more });
  await project.start();
  await settleAs(project, 'errored');
  const events = await project.watch();
  project.edit(sourceOf('a'), '1', '7');
  const { result } = await events.waitFor('batch.finished');
  assert.deepEqual(result.ran, [testOf('a')]);

  project.write('base.mjs', 'export default {};');
  await settleAs(project, 'failed');
  assert.equal((await project.result(testOf('b'))).status, 'passed');
});

test("a project's coverage threshold stands until something that it follows from changes", async (t) => {
  const config = { collectCoverage: true, coverageThreshold: { global: { functions: 100 } } };
  const project = await createProject(t, { manifest: { workspaces: ['packages/*'] } });
  project.write('packages/library/index.js', 'exports.asks = () => true;');
  await project.addPackage('packages/a', {
    runner: jest30,
    manifest: { name: 'a', jest: { ...config, collectCoverageFrom: ['src/*.js'] } },
    files: {
      'src/answer.js': 'export const answer = () => 1;',
      'src/unloaded.js': '',
      'a.test.js': `import { asks } from '../library';
        import { answer } from './src/answer';
        test('answers', () => void (asks() && answer()));`,
    },
  });
  const shortfallAfter = async (...edit) => {
    project.edit(...edit);
    return (await project.settle()).failures.map(
      ({ message }) => message.match(/\b(?!100)\d+%/)[0],
    );
  };
  await project.start();
  await settleAs(project, 'passed');
  assert.deepEqual(await shortfallAfter(LIBRARY, 'true', 'false'), ['0%']);
  assert.deepEqual(await shortfallAfter(LIBRARY, 'false', 'true'), []);
  assert.deepEqual(await shortfallAfter('packages/a/src/unloaded.js', '', '() => 1;'), ['50%']);
  assert.deepEqual(await shortfallAfter('packages/a/src/unloaded.js', '() => 1;', ''), []);

  await project.stop();
  project.write('packages/b/other.js', '');
  assert.equal((await project.status()).status, 'passed');
});
