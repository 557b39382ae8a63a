// However its worker starts, a file of node:test sees a process of its own, and the code as saved.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { serveGreen } from '../../e2e/common.mjs';
import { nodeTest } from '../../support/project.mjs';
import { ADDS, esm, HALVES, money } from './fixture.mjs';

const POLLUTER = esm(`import os from 'node:os';
test('finds no trace, and leaves one', () => {
  assert.deepEqual([globalThis.left, process.env.LEFT, os.left], [undefined, undefined, undefined]);
  globalThis.left = process.env.LEFT = os.left = 'yes';
  console.log([process.pid, Math.random(), crypto.randomUUID()].join());
});`);

const isFinal = ({ type, result }) => type === 'batch.finished' && result.status !== 'cancelled';

test('node:test on each rung', async (t) => {
  const project = await serveGreen(t, {
    runner: nodeTest,
    // The whole file then follows the early run, and cannot overtake it.
    config: { concurrency: 1 },
    files: {
      'a.test.mjs': POLLUTER,
      'b.test.mjs': POLLUTER,
      'money.mjs': money.esm,
      'money.test.mjs': esm(`import { add, half } from './money.mjs';
describe('money', () => { ${HALVES} ${ADDS} });`),
    },
  });

  await t.test('forks share no random numbers', async () => {
    const files = await project.results('a.test.mjs', 'b.test.mjs');
    const draws = files.flatMap(({ tests }) => tests[0].output[0].text.split(','));
    assert.equal(new Set(draws).size, 6);
  });

  await t.test('an edited body is patched in, and the whole file gives the verdict', async () => {
    const events = await project.watch();
    project.edit('money.mjs', 'a + b', 'b + a');
    await events.waitFor(() => events.since(0, 'run.parked').length === 2);
    const mark = events.mark();
    project.edit('money.mjs', 'b + a', 'b - a');
    assert.equal((await events.waitFor(isFinal, mark)).result.timing.rung, 'patch');
    const verdicts = events
      .since(mark, 'test.finished')
      .map(({ titles, status, provisional }) => `${titles[1]} ${status}${provisional ? '?' : ''}`);
    assert.deepEqual(verdicts, ['adds failed?', 'halves passed', 'adds failed']);
  });
});
