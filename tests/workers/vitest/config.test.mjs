// Projects, pools and the script's flags, and the errors when Vitest cannot start.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createProject, vitest } from '../../support/project.mjs';

const PASSES = `test('passes', () => {});`;

test('each project is a group, and runs as its pool would', async (t) => {
  const pools = ['forks', 'threads', 'vmForks'];
  const projects = pools.map((pool) => ({
    test: { name: pool, pool, globals: true, include: [`${pool}.test.js`] },
  }));
  const source = `import fs from 'node:fs';
    import { isMainThread } from 'node:worker_threads';
    test('changes the folder', () => process.chdir('.'));
    test('is no thread', () => expect(isMainThread).toBe(true));
    test('has one realm', () => expect(fs.readdirSync('.') instanceof Array).toBe(true));`;
  const project = await createProject(t, {
    runner: vitest,
    files: {
      ...(vitest.version < 3
        ? { 'vitest.workspace.json': projects }
        : { 'vitest.config.mjs': `export default ${JSON.stringify({ test: { projects } })};` }),
      ...Object.fromEntries(pools.map((pool) => [`${pool}.test.js`, source])),
    },
  });
  await project.ltrctl('run');
  const outcomes = (await project.results()).map(({ group, tests }) => [
    group,
    tests.map(({ status }) => status),
  ]);
  assert.deepEqual(Object.fromEntries(outcomes), {
    forks: ['passed', 'passed', 'passed'],
    threads: ['failed', 'failed', 'passed'],
    vmForks: ['passed', 'passed', 'failed'],
  });
  assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
});

test("the script's filters and flags hold, but for coverage and reporters", async (t) => {
  const flags =
    '--exclude "**/slow*" -t passes --allowOnly=false --silent --coverage --reporter=junit --outputFile=out.xml';
  const project = await createProject(t, {
    runner: vitest,
    script: `vitest run unit --globals ${flags}`,
    files: {
      'unit/fast.test.js': `console.log('noise'); ${PASSES} test('other', () => expect(1).toBe(2));`,
      'unit/only.test.js': `test.only('passes', () => {});`,
      'unit/slow.test.js': PASSES,
      'system.test.js': PASSES,
    },
  });
  await project.ltrctl('run');
  assert.deepEqual(await project.verdicts(), {
    'unit/fast.test.js': { failed: false, tests: ['other: skipped', 'passes: passed'] },
    'unit/only.test.js': { failed: true, tests: ['passes: failed'] },
  });
  assert.deepEqual((await project.result('unit/fast.test.js')).output, []);
  assert.deepEqual(['coverage', 'out.xml'].filter(project.exists, project), []);
});

test("the config sees the script's flags, and its sequencer may leave files out", async (t) => {
  const project = await createProject(t, {
    runner: vitest,
    script: 'vitest run --globals --silent',
    files: {
      'vitest.config.mjs': `import { BaseSequencer } from 'vitest/node';
        class Some extends BaseSequencer {
          async sort(files) { return files.filter((file) => !(file.moduleId ?? file[1]).endsWith('b.test.js')); }
        }
        const SILENT = String(process.argv.includes('--silent'));
        export default { test: { env: { SILENT }, sequence: { sequencer: Some } } };`,
      'a.test.js': `test('sees', () => expect(process.env.SILENT).toBe('true'));`,
      'b.test.js': `test('fails', () => { throw 1; });`,
    },
  });
  assert.equal((await project.ltrctl('run', '--json')).json.status, 'passed');
  assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
});

test('--typecheck.only turns the type tests on, as it does for the command', async (t) => {
  const project = await createProject(t, {
    runner: vitest,
    script: 'vitest run --typecheck.only',
    files: { 'a.test.js': PASSES, 'b.test-d.ts': PASSES },
  });
  const { files } = (await project.ltrctl('list', '--json')).json;
  assert.deepEqual(
    files.map(({ path }) => path),
    ['b.test-d.ts'],
  );
});

test("a variable that the config takes from Vite's loadEnv is an input", async (t) => {
  const project = await createProject(t, {
    runner: vitest,
    files: {
      'vitest.config.mjs': `import { loadEnv } from 'vite';
        export default { define: { __WORD__: JSON.stringify(loadEnv('test', '.', '').WORD) } };`,
      'word.test.js': `test('is good', () => expect(__WORD__).toBe('good'));`,
    },
  });
  assert.equal((await project.ltrctl('run', { env: { WORD: 'good' } })).code, 0);
  assert.equal((await project.ltrctl('run', { env: { WORD: 'bad' } })).code, 1);
});

test('a custom environment and a custom runner take part', async (t) => {
  const project = await createProject(t, {
    runner: vitest,
    files: {
      'vitest.config.mjs': `export default { test: { environment: './shop.js', runner: './runner.js' } };`,
      'shop.js': `export default { name: 'shop', ${vitest.version < 4 ? 'transformMode' : 'viteEnvironment'}: 'ssr', setup(global) { global.shop = 1; return { teardown() {} }; } };`,
      'runner.js': `import ${vitest.version < 4 ? "{ VitestTestRunner as TestRunner } from 'vitest/runners'" : "{ TestRunner } from 'vitest'"};
        export default class extends TestRunner { onBeforeRunFiles() { globalThis.own = 2; } }`,
      'shop.test.js': `test('has both', () => expect([shop, own]).toEqual([1, 2]));`,
    },
  });
  const { json } = await project.ltrctl('run', '--json');
  assert.deepEqual([json.failures, json.totals.passed], [[], 1]);
});

test('the global setup and its teardown run once for each batch', async (t) => {
  const project = await createProject(t, {
    runner: vitest,
    files: {
      'vitest.config.mjs': `export default { test: { globalSetup: './setup.js' } };`,
      'setup.js': `import fs from 'node:fs';
        export const setup = () => fs.appendFileSync('../log.txt', 'up ');
        export const teardown = () => fs.appendFileSync('../log.txt', 'down ');`,
      'a.test.js': PASSES,
    },
  });
  await project.start();
  await project.settle();
  project.edit('a.test.js', 'passes', 'still passes');
  await project.settle();
  assert.equal(project.read('../log.txt'), 'up down up down ');
});

test('a broken config is named, and mending its import ends the error', async (t) => {
  const project = await createProject(t, {
    runner: vitest,
    files: {
      'vitest.config.mjs': `export { default } from './shared.js';`,
      'shared.js': 'export default {',
      'a.test.js': PASSES,
    },
  });
  await project.start();
  const { status, projects } = await project.settle();
  assert.equal(status, 'errored');
  assert.match(projects[0].error, /cannot load its config, .*vitest\.config\.mjs.*shared\.js/s);
  project.write('shared.js', 'export default {};');
  assert.equal((await project.settle()).status, 'passed');
});

test('no Vitest is an error that names the remedy', async (t) => {
  const project = await createProject(t, { runner: vitest, install: false });
  await project.start();
  const { error } = (await project.settle()).projects[0];
  assert.match(error, /Vitest is not installed for .*package\.json.*npm install/);
});

test('a run of one test skips the hooks of other suites, and silences it if it passes', async (t) => {
  if (vitest.version < 3) return t.skip('`passed-only` came with Vitest 3');
  const project = await createProject(t, {
    runner: vitest,
    script: 'vitest run --globals --silent=passed-only',
    files: {
      'a.test.js': `import fs from 'node:fs';
        describe('other', () => {
          beforeAll(() => fs.writeFileSync('../hook.txt', ''));
          test('fails', () => { console.log('shown'); throw new Error('no'); });
        });
        test('chosen', () => console.log('hidden'));`,
    },
  });
  assert.equal((await project.ltrctl('run', 'a.test.js', '-t', 'chosen')).code, 0);
  assert.equal(project.exists('../hook.txt'), false);
  await project.ltrctl('run');
  const { tests } = await project.result('a.test.js');
  assert.deepEqual(
    tests.map(({ output }) => output.map(({ text }) => text)),
    [['shown'], []],
  );
});
