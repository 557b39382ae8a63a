// Each pool of Vitest. tests/workers/vitest/config.test.mjs shows what tells them apart.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createProject, vitest, vitestOf } from '../../support/project.mjs';
import { checkSetup } from '../../support/setup.mjs';

const POOLS = ['forks', 'threads', 'vmForks', 'vmThreads'];

test('an edit reruns its test in each pool', async (t) => {
  const projects = POOLS.map((pool) => ({
    test: { name: pool, pool, globals: true, include: [`${pool}/*.js`] },
  }));
  const tests = POOLS.map((pool) => `${pool}/price.test.js`);
  const source = `import { price } from '../price'; test('costs', () => expect(price(2)).toBe(4));`;
  await checkSetup(t, {
    runner: vitest,
    files: {
      ...(vitest.version < 3
        ? { 'vitest.workspace.json': projects }
        : { 'vitest.config.mjs': `export default ${JSON.stringify({ test: { projects } })};` }),
      ...Object.fromEntries(tests.map((path) => [path, source])),
      'price.ts': `export function price(count: number): number {
        if (count > 100)
          return 0;
        return count * 2;
      }`,
    },
    edit: { path: 'price.ts', from: 'count * 2', to: 'count * 3' },
    fails: tests,
    missed: 'return 0',
  });
});

test('a custom pool gives its own verdicts', async (t) => {
  const project = await createProject(t, {
    runner: vitestOf(4),
    files: {
      'vitest.config.mjs': `import { ForksPoolWorker } from 'vitest/node';
        const createPoolWorker = (options) =>
          new ForksPoolWorker({ ...options, env: { ...options.env, POOL: 'ours' } });
        export default { test: { pool: { name: 'ours', createPoolWorker } } };`,
      'pool.test.js': `test('knows', () => { console.log('hello'); expect(process.env.POOL).toBe('ours'); });
        test('lacks a snapshot', () => expect(1).toMatchSnapshot());`,
    },
  });
  assert.equal((await project.ltrctl('run')).code, 0);
  assert.equal(project.exists('__snapshots__'), false);
  const [{ output }] = (await project.result('pool.test.js')).tests;
  assert.deepEqual(output, [{ level: 'stdout', text: 'hello' }]);
  assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
  project.write('notes.txt', '');
  assert.equal((await project.status()).status, 'stale');
});
