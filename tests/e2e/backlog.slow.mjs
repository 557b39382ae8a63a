// A batch with more files than it looks at in each turn.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { jest30 } from '../support/project.mjs';
import { ranAfter, serveGreen } from './common.mjs';

const COUNT = 170;

test('each file of a large batch runs once, and the likeliest goes first', async (t) => {
  const files = { 'zone.js': 'exports.zone = () => 1;' };
  for (let number = 0; number < COUNT; number++) {
    const name = number === 0 ? 'zone' : `a${number}`;
    files[`${name}.test.js`] = `test('is 1', () => expect(require('./zone').zone()).toBe(1));`;
  }
  const manifest = { jest: { transform: {} } };
  const project = await serveGreen(t, { runner: jest30, manifest, files });
  const events = await project.watch();
  const ran = await ranAfter(project, 'failed', () => project.edit('zone.js', '1', '2'));
  await events.waitFor('batch.finished');

  assert.equal(ran.length, COUNT);
  assert.equal((await project.status()).totals.failed, COUNT);
  assert.equal(events.since(0, 'batch.started')[0].plan.length, COUNT);
  const started = events.since(0, 'run.started');
  assert.equal(started[0].path, 'zone.test.js');
  assert.equal(started.filter(({ provisional }) => !provisional).length, COUNT);

  const mark = events.mark();
  assert.deepEqual(await ranAfter(project, 'passed', () => project.edit('zone.js', '2', '1')), []);
  const { result } = await events.waitFor('batch.finished', mark);
  assert.deepEqual([result.reused, result.fixed.length], [COUNT, COUNT]);
});
