import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createProject, jest30, nodeTest } from '../../support/project.mjs';
import { checkFates, plainRuns, treeOf } from './thresholds.mjs';
import { linkToolbox } from '../../support/toolbox.mjs';

const jestConfig = (functions) => ({ coverageThreshold: { global: { functions } } });
const functions = (count) =>
  Array.from({ length: count }, (_, index) => `exports.f${index} = () => ${index};`).join('\n');

test('a plain run decides a threshold that our figures are close to, and no other', async (t) => {
  const project = await createProject(t, {
    runner: jest30,
    script: 'jest --coverage --coverageReporters lcov text',
    files: {
      'jest.config.json': jestConfig(100),
      'many.js': functions(50),
      // We heed this spelling, and Jest does not.
      'one.js': '/* c8 ignore next */\nexports.unused = () => 1;',
      'a.test.js': `test('calls', () => {
  Object.values(require('./many')).forEach((each) => each());
  expect(require('./one')).toMatchSnapshot();
});`,
    },
  });
  const before = treeOf(project);
  const { code, json } = await project.ltrctl('run', '--json');
  assert.equal(code, 1);
  assert.match(json.failures[0].message, /^Jest: .*functions.*98\.03%/);
  assert.deepEqual([treeOf(project), plainRuns(project)], [before, 1]);

  project.write('jest.config.json', jestConfig(50));
  assert.deepEqual([(await project.ltrctl('run')).code, plainRuns(project)], [0, 1]);
});

test('the thresholds of c8 hold, and a verdict on them is reused', async (t) => {
  const project = await createProject(t, {
    runner: nodeTest,
    script: 'c8 -r lcov node --test',
    files: {
      '.c8rc.json': { 'check-coverage': true, lines: 0, functions: 100 },
      'one.js': 'exports.one = () => 1;\nexports.two = () => 2;\n',
      'one.test.js': `require('node:test')('one', () => void require('./one').one());`,
    },
  });
  await linkToolbox('wrappers', project.outside);
  await checkFates(project, () => project.edit('one.js', 'exports.two = () => 2;', ''));
  await project.stop();
  const runs = plainRuns(project);
  project.write('report.xml', '');
  assert.deepEqual([(await project.ltrctl('run')).code, plainRuns(project)], [0, runs]);
});
