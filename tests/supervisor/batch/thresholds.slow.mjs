import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../../e2e/common.mjs';
import { createProject, jest30, nodeTest, vitest4 } from '../../support/project.mjs';
import { linkToolbox } from '../../support/toolbox.mjs';
import { checkFates, plainRuns } from './thresholds.mjs';

const UNUSED = 'exports.two = () => 2;';
const NODE_FILES = {
  'one.js': `exports.one = () => 1;\n${UNUSED}\n`,
  'one.test.js': `require('node:test')('one', () => void require('./one').one());`,
};

for (const [script, manifest] of [
  ['nyc --check-coverage --functions 100 npm run unit', {}],
  ['nyc node --test', { nyc: { checkCoverage: true, functions: 100 } }],
  ['nyc --silent node --test && nyc report && nyc check-coverage --functions=100', {}],
  ['c8 --100 node --test', {}],
  ['c8 node --test && c8 check-coverage --functions 100', {}],
]) {
  test(`thresholds hold in ${script}`, async (t) => {
    const project = await createProject(t, {
      runner: nodeTest,
      manifest: { ...manifest, scripts: { test: script, unit: 'node --test' } },
      files: NODE_FILES,
    });
    await linkToolbox('wrappers', project.outside);
    await checkFates(project, () => project.edit('one.js', UNUSED, ''));
  });
}

test('the first shard checks the thresholds of a tool for all', async (t) => {
  const files = { ...NODE_FILES, 'two.test.js': '' };
  const project = await createProject(t, {
    runner: nodeTest,
    script: 'c8 --100 node --test',
    files,
  });
  await linkToolbox('wrappers', project.outside);
  const exported = `${project.outside}/1.ltr`;
  await project.ltrctl('run', '--shard', '1/2');
  await project.ltrctl('export', exported);
  const { json } = await project.ltrctl('report', '--json', '--from', exported);
  assert.match(json.results.problems[0].message, /threshold \(100%\)/);
});

const withProviders = { ...vitest4, toolbox: 'vitest-coverage' };
const vitestConfig = (provider, statements) =>
  `export default ${JSON.stringify({ test: { coverage: { provider, thresholds: { statements, autoUpdate: true } } } })}`;
/** One statement of two runs by our count. Istanbul also counts those of the enum. */
const ENUM_FILES = {
  'size.ts': 'export enum Size { A, B, C, D, E, F }\nexport const unused = () => 1;\n',
  'size.test.ts': `import { Size } from './size'; test('a', () => expect(Size.A).toMatchSnapshot());`,
};

for (const [title, provider, version] of [
  ['Istanbul', 'istanbul'],
  ['V8', 'v8'],
  ['Istanbul, on the plain way', 'istanbul', '99'],
]) {
  test(`Vitest's thresholds have the fate of a plain run with ${title}`, async (t) => {
    const project = await createProject(t, {
      runner: withProviders,
      script: 'vitest run --globals --coverage',
      files: { ...ENUM_FILES, 'vitest.config.mjs': vitestConfig(provider, 95) },
    });
    if (version)
      project.edit('node_modules/vitest/package.json', '"version": "4', `"version": "${version}`);
    await checkFates(project, () => project.write('vitest.config.mjs', vitestConfig(provider, 60)));
    assert.equal(project.read('vitest.config.mjs'), vitestConfig(provider, 60));
  });
}

test('tests that write a log, beside a global setup, come to a verdict', async (t) => {
  const project = await createProject(t, {
    runner: jest30,
    script: 'jest --coverage',
    files: {
      'jest.config.json': {
        globalSetup: './setup.js',
        globalTeardown: './teardown.js',
        coverageThreshold: { global: { functions: 100 } },
      },
      'setup.js': `module.exports = () => require('fs').mkdirSync('lock');`,
      'teardown.js': `module.exports = () => require('fs').rmdirSync('lock');`,
      'one.js': 'exports.one = () => 1;',
      'one.test.js': `test('one', () => {
  require('child_process').execSync('date +%N > run.log');
  require('./one').one();
});`,
    },
  });
  await project.start();
  assert.equal((await project.settle()).status, 'passed');
  assert.ok(plainRuns(project) >= 1);
});

test('a save does not wait for the plain run, and its verdict is for the saved code', async (t) => {
  const project = await createProject(t, {
    runner: jest30,
    script: 'jest --coverage',
    files: {
      'jest.config.json': { coverageThreshold: { global: { functions: 100 } } },
      'one.js': 'exports.hangs = () => true;',
      // Only Istanbul sets that global.
      'one.test.js': `test('one', () => {
  const { hangs } = require('./one');
  while (hangs() && globalThis.__coverage__);
});`,
    },
  });
  await project.start();
  await until(
    () => plainRuns(project) === 1,
    () => 'the plain run',
  );
  project.edit('one.js', 'true', 'false');
  assert.equal((await project.settle()).status, 'passed');
  assert.equal(plainRuns(project), 2);
});
