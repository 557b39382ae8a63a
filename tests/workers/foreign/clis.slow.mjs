// The runners that we start by their own command lines.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { bun, createOther, deno, playwright, rstest } from '../../support/other-runners.mjs';

const suite = (module) => `import { describe, expect, test } from '${module}';
import { one } from './one.ts';
describe('one', () => {
  test('is 1', () => { console.log('hello'); expect(one).toBe(1); });
});
test.skip('later', () => {});
`;

const DENO_SUITE = `import { one } from './one.ts';
Deno.test('one', async (t) => {

  await t.step('is 1', () => { console.log('hello'); if (Number(one) !== 1) throw new Error('not 1'); });
});
Deno.test.ignore('later', () => {});
`;

const tree = (project) =>
  fs
    .readdirSync(project.root, { recursive: true })
    .filter((name) => !/^(\.livetest|node_modules)/.test(name));

for (const [runner, source, parent] of [
  [rstest, suite('@rstest/core'), []],
  [bun, suite('bun:test'), []],
  [deno, DENO_SUITE, ['one']],
]) {
  test(`${runner.name} is detected, listed and run, with a verdict for each test`, async (t) => {
    const project = await createOther(t, runner, {
      files: {
        'one.ts': 'export const one = 2;',
        'a b.test.ts': source,
        'load.test.ts': `throw new Error('no load');`,
      },
    });
    const before = tree(project);
    const { files } = (await project.ltrctl('list', '--json')).json;
    assert.deepEqual(
      files.map(({ path }) => path),
      ['a b.test.ts', 'load.test.ts'],
    );
    assert.deepEqual(
      files[0].children.map(({ title }) => title),
      ['one', 'later'],
    );

    await project.start();
    const { status, projects } = await project.settle();
    assert.deepEqual([status, projects[0].runner], ['failed', runner.name]);
    const tests = (status) => [
      'later: skipped',
      ...['one > is 1', ...parent].map((name) => `${name}: ${status}`),
    ];
    assert.deepEqual(await project.verdicts(), {
      'a b.test.ts': { failed: true, tests: tests('failed') },
      'load.test.ts': { failed: true, tests: [] },
    });
    const [file, load] = await project.results();
    const failed = file.tests.find(({ titles }) => titles.at(-1) === 'is 1');
    assert.deepEqual(
      [failed.errors[0].frames[0].path, failed.errors[0].frames[0].line],
      ['a b.test.ts', 4],
    );
    assert.match(JSON.stringify([file.output, failed.output]), /hello/);
    assert.match(load.errors[0].message, /no load/);

    project.edit('one.ts', '2', '1');
    await project.settle();
    assert.deepEqual((await project.verdicts())['a b.test.ts'], {
      failed: false,
      tests: tests('passed'),
    });
    assert.equal((await project.ltrctl('verify', '--json')).json.status, 'equal');
    assert.deepEqual(tree(project), before);
  });
}

for (const [runner, module] of [
  [rstest, '@rstest/core'],
  [bun, 'bun:test'],
]) {
  test(`${runner.name} writes a snapshot only when asked`, async (t) => {
    const source = `import { expect, test } from '${module}'; test('a', () => expect(1).toMatchSnapshot());`;
    const project = await createOther(t, runner, { files: { 'a.test.ts': source } });
    assert.equal((await project.ltrctl('run')).code, 0);
    assert.equal(project.exists('__snapshots__'), false);
    assert.equal((await project.ltrctl('run', '-u')).code, 0);
    assert.match(project.read('__snapshots__/a.test.ts.snap'), /`1`/);

    const stored = project.read('__snapshots__/a.test.ts.snap');
    const focused = `${source}
test.only('b', () => {
  expect(2).toMatchSnapshot();
  expect(3).toMatchInlineSnapshot();
});`;
    project.write('a.test.ts', focused);
    assert.equal((await project.ltrctl('run')).code, 0);
    assert.deepEqual(
      [project.read('a.test.ts'), project.read('__snapshots__/a.test.ts.snap')],
      [focused, stored],
    );
    project.write('a.test.ts', source.replace('(1)', '(2)'));
    assert.equal((await project.ltrctl('run')).code, 1);
  });
}

for (const [runner, module, config] of [
  [
    { ...bun, script: 'bun test --coverage' },
    'bun:test',
    { 'bunfig.toml': '[test]\ncoverageThreshold = 1.0\n' },
  ],
  [bun, 'bun:test', { 'bunfig.toml': '[test]\ncoverage = true\ncoverageThreshold = 1.0\n' }],
  [
    { ...rstest, script: 'rstest run --coverage' },
    '@rstest/core',
    { 'rstest.config.mjs': 'export default { coverage: { thresholds: { functions: 100 } } };' },
  ],
]) {
  test(`the coverage threshold of \`${runner.script}\` fails the workspace, and no file`, async (t) => {
    const calls = (name) =>
      `import { test } from '${module}'; import { ${name} } from './both.ts'; test('calls', () => void ${name}());`;
    const project = await createOther(t, runner, {
      files: {
        ...config,
        'both.ts': 'export const one = () => 1;\nexport const two = () => 2;\n',
        'a.test.ts': calls('one'),
      },
    });
    const before = tree(project);
    assert.equal((await project.ltrctl('run')).code, 1);
    assert.equal((await project.result('a.test.ts')).status, 'passed');
    assert.deepEqual(tree(project), before);
    project.write('b.test.ts', calls('two'));
    assert.equal((await project.ltrctl('run')).code, 0);
  });
}

test('deno follows its test task, and its config says which files are tests', async (t) => {
  const reads = `Deno.test('reads', () => { Deno.readTextFileSync('deno.json'); });`;
  const project = await createOther(t, deno, {
    files: {
      'deno.json':
        '{ // Ours.\n"tasks": { "test": "deno test -R" }, "test": { "exclude": ["**/old"] } }',
      'a_test.ts': reads,
      'src/old/b_test.ts': reads,
      'types_test.ts': `const wrong: number = 'text';`,
    },
  });
  assert.equal((await project.ltrctl('run')).code, 1);
  assert.deepEqual(await project.verdicts(), {
    'a_test.ts': { failed: false, tests: ['reads: passed'] },
    'types_test.ts': { failed: true, tests: [] },
  });
  assert.match((await project.result('types_test.ts')).errors[0].message, /TS2322/);
});

test('Playwright is found beside the unit tests, and runs only when asked', async (t) => {
  const project = await createOther(t, playwright, {
    script: 'rstest run --bail 1 unit',
    files: {
      'unit.test.ts': `import { test } from '@rstest/core'; test('unit', () => {});`,
      'playwright.config.ts': `export default { testDir: 'e2e', projects: [{ name: 'a' }, { name: 'b' }] };`,
      'e2e/a (1).spec.ts': `import { expect, test } from '@playwright/test';
        test.describe('shop', () => {
          test('opens', () => {});
          test('sells', () => expect(test.info().project.name).toBe('a'));
        });`,
    },
  });
  const before = tree(project);
  const { code, json } = await project.ltrctl('run', '--json');
  assert.deepEqual([code, json.ran, json.workspace], [0, ['unit.test.ts'], 'passed']);
  const { projects } = await project.status();
  assert.deepEqual(
    projects.map(({ name }) => name),
    ['root', 'root:playwright'],
  );
  assert.match(projects[1].leftOut[0], /only when asked/);

  const one = await project.ltrctl('run', 'e2e/a (1).spec.ts:3', '--json');
  assert.deepEqual([one.code, one.json.totals.passed, one.json.totals.tests], [0, 1, 1]);
  assert.equal((await project.ltrctl('run', '--project', 'root:playwright')).code, 1);
  const [opens, sells] = (await project.result('e2e/a (1).spec.ts')).tests;
  assert.deepEqual(
    [opens.titles, opens.status, sells.status],
    [['shop', 'opens'], 'passed', 'failed'],
  );
  assert.match(sells.errors[0].message, /^\[b\] .*toBe/);
  assert.deepEqual(tree(project), before);
});
