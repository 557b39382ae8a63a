// What a save reruns under node:test, for ES modules and CommonJS.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { nodeTest } from '../../support/project.mjs';
import { checkSetup } from '../../support/setup.mjs';
import {
  ADDS,
  assertRuns,
  BREAK_ADD,
  commonJs,
  esm,
  HALVES,
  importing,
  money,
} from './fixture.mjs';

test('ES modules: a save reruns those who ran the function, parked from the second on', async (t) => {
  const project = await checkSetup(t, {
    runner: nodeTest,
    files: { 'money.mjs': money.esm, ...importing('./money.mjs', 'mjs') },
    env: { LTR_RUNG: 'parked' },
    edit: { path: 'money.mjs', ...BREAK_ADD },
    fails: ['add.test.mjs'],
  });
  const { stdout } = await project.ltrctl('why', 'money.mjs:5');
  assert.match(stdout, /half\.test\.mjs/);
  assert.doesNotMatch(stdout, /add\.test\.mjs/);

  const events = await project.watch();
  project.edit('money.mjs', 'a - b', 'b + a');
  await events.waitFor({ type: 'run.parked', path: 'add.test.mjs' });
  const mark = events.mark();
  project.edit('money.mjs', 'return b + a', "\n  throw new Error('no sum')");
  const { result } = await events.waitFor('batch.finished', mark);
  assert.equal(result.timing.rung, 'parked');
  const [{ path, line }] = (await project.result('add.test.mjs')).tests[0].errors[0].frames;
  assert.deepEqual([path, line], ['money.mjs', 3]);
});

test('CommonJS: by function too, but for a test that reads the source', async (t) => {
  const project = await checkSetup(t, {
    runner: nodeTest,
    script: 'node --test test/*.*js',
    files: {
      'money.js': `${money.commonJs}function idle() { exports.later = 1; }\n`,
      'test/add.js': commonJs(`const { add } = require('../money');\n${ADDS}`),
      'test/half.mjs': esm(`import { half, later } from '../money.js';\n${HALVES}`),
      'test/text.js': commonJs(`require('../money');
test('reads', () => assert.match(require('node:fs').readFileSync('money.js', 'utf8'), /a \\+ b/));`),
    },
    edit: { path: 'money.js', ...BREAK_ADD },
    covered: { by: ['test/add.js'] },
    fails: ['test/add.js', 'test/text.js'],
  });
  await assertRuns(project, [], 'passed', () => project.edit('money.js', 'a - b', 'a + b'));

  await t.test('a file that the glob finds runs alone', () =>
    assertRuns(project, ['test/new.js'], 'passed', () => project.write('test/new.js', '')),
  );
  await t.test('a function that never runs can take an export away', async () => {
    project.edit('money.js', 'exports.later', 'exports.other');
    const { failures } = await project.settle();
    assert.deepEqual(
      failures.map(({ path }) => path),
      ['test/half.mjs'],
    );
  });
});
