// The flags of `node --test` that change how its files run.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createProject, nodeTest } from '../../support/project.mjs';
import { esm, MAJOR } from './fixture.mjs';

test('a file that the script names and that is missing fails the workspace', async (t) => {
  const project = await createProject(t, { runner: nodeTest, script: 'node --test gone.js' });
  const { code, stdout } = await project.ltrctl('run');
  assert.equal(code, 1);
  assert.match(stdout, /Could not find .*gone\.js/);
});

test('a flag that we cannot follow takes the plain way', async (t) => {
  const project = await createProject(t, {
    runner: nodeTest,
    script: 'node --frozen-intrinsics --test',
    files: {
      '[a].test.mjs': esm(`test('passes', () => {});\ntest('fails', () => assert.fail());`),
    },
  });
  const { timing } = (await project.ltrctl('run', '--json')).json;
  assert.match(timing.fallback, /--frozen-intrinsics/);
  assert.deepEqual(await project.verdicts(), {
    '[a].test.mjs': { failed: true, tests: ['fails: failed', 'passes: passed'] },
  });
});

test(
  'only `run -u` writes snapshots, and keeps those of other tests',
  { skip: MAJOR < 22 },
  async (t) => {
    const project = await createProject(t, {
      runner: nodeTest,
      files: {
        'a.test.mjs': esm(`test('one', (t) => t.assert.snapshot('a'));
test('two', (t) => t.assert.snapshot('b'));`),
      },
    });
    const run = async (...args) => (await project.ltrctl('run', ...args)).code;
    assert.deepEqual([await run(), project.exists('a.test.mjs.snapshot')], [1, false]);
    assert.equal(await run('-u'), 0);
    project.edit('a.test.mjs', `'a'`, `'c'`);
    await run('-u', '-t', 'one');
    assert.match(project.read('a.test.mjs.snapshot'), /"c"[^]*"b"/);
    assert.equal(await run(), 0);
    project.edit('a.test.mjs.snapshot', '"b"', '"d"');
    assert.equal(await run(), 1);
  },
);

test('a script that updates snapshots passes, and writes none', { skip: MAJOR < 22 }, async (t) => {
  const project = await createProject(t, {
    runner: nodeTest,
    script: 'node --test --test-update-snapshots',
    files: {
      'a.test.mjs': esm(`test('one', (t) => t.assert.snapshot('a'));
test('two', (t) => t.assert.fileSnapshot('b', 'b.txt'));`),
    },
  });
  assert.equal((await project.ltrctl('run')).code, 0);
  assert.deepEqual(
    [project.exists('a.test.mjs.snapshot'), project.exists('b.txt')],
    [false, false],
  );
  assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
});

test('a global setup and a coverage threshold count', { skip: MAJOR < 24 }, async (t) => {
  const project = await createProject(t, {
    runner: nodeTest,
    script:
      'node --test --test-global-setup=setup.mjs --experimental-test-coverage --test-coverage-functions=100',
    files: {
      'setup.mjs': `export function globalSetup() { process.env.REGION = 'eu'; }`,
      'two.mjs': 'export const one = () => 1;\nexport const two = () => 2;',
      'a.test.mjs': esm(`import { one } from './two.mjs';
test('is set up', () => assert.deepEqual([one(), process.env.REGION], [1, 'eu']));`),
    },
  });
  const { code, stdout } = await project.ltrctl('run');
  assert.deepEqual([code, (await project.result('a.test.mjs')).status], [1, 'passed']);
  assert.match(stdout, /function coverage does not meet threshold of 100%/);
});

test('without isolation, one plain run serves all files', { skip: MAJOR < 22 }, async (t) => {
  const project = await createProject(t, {
    runner: nodeTest,
    script: 'node --test --experimental-test-isolation=none',
    files: {
      'a.test.mjs': esm(`test('leaves a trace', () => void (globalThis.left = true));`),
      'b.test.mjs': esm(`test('finds none', () => assert.ok(!globalThis.left));`),
    },
  });
  await project.ltrctl('run');
  assert.deepEqual(await project.verdicts(), {
    'a.test.mjs': { failed: false, tests: ['leaves a trace: passed'] },
    'b.test.mjs': { failed: true, tests: ['finds none: failed'] },
  });
  assert.equal((await project.ltrctl('verify', '--json')).json.status, 'equal');
});

test('on the spawn rung, a forced exit and a timeout end a file, whatever its encoding', async (t) => {
  const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const project = await createProject(t, {
    runner: nodeTest,
    script: 'node --test --test-force-exit --test-timeout=3000',
    env: { LTR_RUNG: 'spawn' },
    files: {
      'één twee.cjs': windows('\nexports.two = () => {\n  return 2;\n};\n'),
      'open.test.mjs': windows(
        esm(`import { two } from './één twee.cjs';
test('leaves a timer', () => void setInterval(() => {}, two()));`),
      ),
      'slow.test.mjs': `#!/usr/bin/env node\n${esm(`test('waits', () => new Promise(() => setInterval(() => {}, 9)));`)}`,
    },
  });
  await project.ltrctl('run');
  const [open, slow] = await project.results();
  assert.deepEqual([open.status, slow.status], ['passed', 'failed']);
  assert.match(JSON.stringify(slow), /timed out after 3000/);
  const { line } = (await project.ltrctl('coverage', 'één twee.cjs:3', '--json')).json;
  assert.deepEqual(line.tests[0].titles, ['leaves a timer']);
});
