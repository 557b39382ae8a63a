import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { PASSING } from '../../e2e/common.mjs';
import { cleanEnvironment } from '../../support/environment.mjs';
import { createProject } from '../../support/project.mjs';
import { jests } from './support.mjs';

const late = (action, ms = 300) => `test('leaves', () => { setTimeout(() => ${action}, ${ms}); });`;
const LOGS = late(`console.log('late')`);

const CASES = [
  ['a late log in band', '--runInBand', LOGS, 1],
  ['a late import in band', '--runInBand', late(`{ try { require('./other') } catch {} }`), 1],
  ['a log after seconds', '--runInBand', late(`setTimeout(() => console.log(''), 900)`, 2500), 1],
  [
    'a log after a child',
    '--runInBand',
    `test('leaves', () => { require('child_process').exec('sleep 2', () => console.log('')); });`,
    1,
  ],
  [
    'a log that an earlier timer calls off',
    '--runInBand',
    `test('leaves', () => {
  const log = setTimeout(() => console.log(''), 2600);
  setTimeout(() => clearTimeout(log), 2500);
  setTimeout(() => console.log(''), 60000).unref();
});`,
    0,
  ],
  ['a timer that does neither', '--runInBand', late('{}'), 0],
  ['a late log in a worker', '--maxWorkers=2', LOGS, 0],
];

test('what a file does after its tests fails the run where it fails a plain one', async (t) => {
  const files = { 'other.js': '', 'other.test.js': PASSING };
  const project = await createProject(t, { runner: jests.at(-1), files });
  for (const [title, flags, source, code] of CASES) {
    project.write('package.json', { scripts: { test: `jest ${flags}` } });
    project.write('late.test.js', source);
    const options = { cwd: project.root, env: cleanEnvironment() };
    const plain = spawnSync('node_modules/.bin/jest', [flags, '--no-cache'], options);
    assert.deepEqual([(await project.ltrctl('run')).code, plain.status], [code, code], title);
    assert.equal((await project.result('late.test.js')).status, 'passed');
  }
});
