// Recordings of tests that are too long, or never end.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { createProject, jest30, vitest } from '../support/project.mjs';
import { ask, record } from './support.mjs';

test('past the limit of steps, the last ones are kept with their callers', async (t) => {
  const source = `function add(count) {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += 1;
  return sum;
}
test('long', () => {
  expect(add(800000)).toBe(800000);
});`;
  const project = await createProject(t, { runner: vitest, files: { 'a.test.js': source } });
  await project.start();
  await project.settle();
  const { count, dropped, notes, file, first, result } = await record(project, 'a.test.js', {
    from: -5,
  });
  assert.deepEqual([result.status, count, dropped], ['passed', 1_000_000, 600_007]);
  assert.match(notes[0], /the last 1000000 steps/);
  assert.ok(fs.statSync(file).size < 200e6);
  assert.deepEqual(first('a.test.js:4').values, { sum: '800000' });
  assert.deepEqual(first('a.test.js:4').stack, ['add:4', 'test callback:7']);
});

test('an endless loop, a crash and a stack overflow leave their last steps', async (t) => {
  const source = `const down = (n) => down(n + 1);
test('loops', () => {
  const state = { turns: 0 };
  for (;;) state.turns++;
});
test('dies', () => {
  const last = 'words';
  process.kill(process.pid, 'SIGKILL');
});
test('overflows', () => {
  expect(() => down(0)).toThrow('call stack');
});`;
  const config = { hangLimitMs: 5000 };
  const project = await createProject(t, {
    runner: jest30,
    config,
    files: { 'a.test.js': '' },
  });
  await project.start();
  await project.settle();
  const events = await project.watch();
  project.write('a.test.js', source);
  await events.waitFor('run.started');

  const looping = await record(project, 'a.test.js:2', { from: -2 });
  assert.equal((await events.waitFor('batch.finished')).result.status, 'cancelled');
  assert.deepEqual([looping.end, looping.result.status], ['limit', 'failed']);
  assert.match(looping.notes[0], /did not end/);
  assert.match(looping.first('a.test.js:4').scopes.Local.state, /^\{ turns: \d{4,} \}$/);

  const dying = await record(project, 'a.test.js:6');
  assert.equal(dying.end, 'died');
  assert.deepEqual(dying.steps.at(-1).scopes.Local, { last: '"words"' });

  const deep = await record(project, 'a.test.js:10', { from: -3 });
  assert.equal(deep.result.status, 'passed');
  assert.equal(deep.steps.at(-1).depth, 1);
});

for (const runner of [jest30, vitest]) {
  test(`${runner.title}: the time of recording brings no timeout nearer`, async (t) => {
    const source = `const pause = () => new Promise((resolve) => setTimeout(resolve));
test('is quick', () => pause(), 2000);
test('is stuck', () => pause().then(() => new Promise(() => {})), 50);`;
    const project = await createProject(t, { runner, files: { 'a.test.js': source } });
    await project.start();
    const expression =
      'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2100), resolve';
    const { inspection } = await ask(project, 'inspect', 'a.test.js:1', { expression });
    assert.deepEqual(
      inspection.tests.map(({ status }) => status),
      ['passed', 'failed'],
    );
  });
}
