// What belongs to a whole project, on its way through shards and exports.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { jest30 as runner, vitest } from '../support/project.mjs';
import { checkOut, createRepository, exportFrom, must, run } from './support.mjs';

async function reportOfShards(t, main) {
  const exports = [];
  for (const shard of ['1/2', '2/2']) {
    await main.ltrctl('run', '--shard', shard);
    main.write('junit.xml', shard);
    exports.push(await exportFrom(main, `${shard[0]}.ltr`));
    main.remove('.livetest');
  }
  return (await checkOut(t, main)).ltrctl('report', '--json', '--from', ...exports);
}

test('a failed teardown comes along with the results that are reused', async (t) => {
  const files = {
    'jest.config.json': { globalTeardown: './down.js' },
    'down.js': `module.exports = () => { throw new Error('left a table'); };`,
  };
  const main = await createRepository(t, { runner, files });
  assert.equal((await run(main)).code, 1);
  const exported = await exportFrom(main);
  const other = await checkOut(t, main, { runner });
  await must(other, 'import', exported);
  assert.deepEqual(await run(other, '--shard', '1/2'), { code: 1, ran: [] });
  const { code, json } = await other.ltrctl('report', '--json', '--from', exported);
  assert.equal(code, 1);
  assert.match(json.results.problems[0].message, /left a table/);
});

test('thresholds are judged on all shards together', async (t) => {
  const config = (functions) => ({
    collectCoverage: true,
    coverageThreshold: { global: { functions } },
  });
  const main = await createRepository(t, { runner, files: { 'jest.config.json': config(100) } });
  assert.equal((await reportOfShards(t, main)).code, 0);
  main.edit('src/cart.js', 'export', 'export function unused() {} export');
  main.git('commit', '-am', 'a function without a test');
  const { code, json } = await reportOfShards(t, main);
  assert.equal(code, 1);
  assert.match(json.results.problems[0].message, /functions/);

  await must(main, 'import', join(main.outside, '1.ltr'), join(main.outside, '2.ltr'));
  assert.deepEqual(await run(main), { code: 1, ran: [] });
  const imported = await main.ltrctl('report', '--json');
  assert.match(imported.json.results.problems[0].message, /functions/);
});

test('two runners, and an opaque test beside the files that jobs write', async (t) => {
  const main = await createRepository(t, { manifest: { workspaces: ['*'] }, files: {} });
  main.remove('src');
  const spawns = `test('spawns', () => { require('child_process').execSync('true'); });`;
  await main.addPackage('a', { runner, files: { 'a.test.js': spawns } });
  await main.addPackage('b', { runner: vitest, files: { 'b.test.js': `test('b', () => {});` } });
  main.commit();
  const { code, json } = await reportOfShards(t, main);
  assert.deepEqual(
    json.results.files.map(({ path, fresh }) => [path, fresh]),
    [
      ['a/a.test.js', true],
      ['b/b.test.js', true],
    ],
  );
  assert.equal(code, 0);
});

test('a running service takes in an export', async (t) => {
  const main = await createRepository(t, { runner });
  const other = await checkOut(t, main, { runner });
  await must(main, 'run');
  await other.start();
  await must(other, 'pause');
  await must(other, 'import', await exportFrom(main));
  await must(other, 'resume');
  assert.equal((await other.settle()).status, 'passed');
  other.edit('src/cart.js', 'a + b', 'a - b');
  await other.settle();
  assert.deepEqual(await other.verdicts(), await other.plainVerdicts());
});
