import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createProject } from '../../support/project.mjs';
import { config, jests, observer } from './support.mjs';

const TWO_TESTS = `test('fast', () => console.log('noise')); test('slow', () => { throw 1; });`;

const OWN_PARTS = {
  ...config({
    globalSetup: './setup.js',
    resolver: './resolver.js',
    testEnvironment: './environment.js',
    transform: { '\\.txt$': './text.js' },
  }),
  'setup.js': `process.env.LOADED = 'yes'; module.exports = () => {};`,
  'resolver.js': `module.exports = (name, options) =>
  options.defaultResolver(name.replace(/^text:/, './'), options);`,
  'environment.js': `module.exports = class extends require('jest-environment-node').default {
  async setup() { await super.setup(); this.global.COLOUR = 'red'; }
  async handleTestEvent({ name, test }) {
    if (name === 'test_start' && test.name === 'vetoed') test.mode = 'skip';
  }
};`,
  'text.js': `exports.process = (text) => ({ code: 'module.exports = ' + JSON.stringify(text) });`,
  'word.txt': 'red',
  'a.test.js': `test('word', () => expect(require('text:word.txt')).toBe(COLOUR));
test('setup', () => expect(process.env.LOADED).toBe('yes'));
test('vetoed', () => { throw 1; });`,
};

for (const runner of jests) {
  test(`${runner.title} keeps the flags that choose tests, and drops the others`, async (t) => {
    const project = await createProject(t, {
      runner,
      script:
        'jest unit --watchAll --bail --coverage --detectLeaks --silent -t fast --selectProjects web api',
      files: {
        ...config({
          projects: ['web', 'api', 'docs'].map((name) => ({ displayName: name, rootDir: name })),
        }),
        'web/unit.test.js': TWO_TESTS,
        'web/browser.test.js': TWO_TESTS,
        'api/unit.test.js': TWO_TESTS,
        'docs/unit.test.js': TWO_TESTS,
      },
    });
    assert.equal((await project.ltrctl('run')).code, 0);
    const found = (await project.results()).map(({ path, group, tests }) => [
      path,
      group,
      tests.map(({ status, output }) => `${status} ${output.length}`),
    ]);
    assert.deepEqual(found.sort(), [
      ['api/unit.test.js', 'api', ['passed 0', 'skipped 0']],
      ['web/unit.test.js', 'web', ['passed 0', 'skipped 0']],
    ]);
    assert.ok(!project.exists('coverage'));
  });

  test(`${runner.title} shows the script's flags, and lets a sequencer leave files out`, async (t) => {
    const project = await createProject(t, {
      runner,
      script: 'jest --runInBand',
      files: {
        'jest.config.js': `module.exports = { testSequencer: './sequencer.js',
  globals: { IN_BAND: process.argv.includes('--runInBand') } };`,
        'sequencer.js': `module.exports = class extends require('@jest/test-sequencer').default {
  sort(tests) {
    const left = require('node:fs').readFileSync('left.txt', 'utf8');
    return tests.filter(({ path }) => !path.endsWith(left));
  }
};`,
        'left.txt': 'b.test.js',
        'a.test.js': `test('sees', () => expect([IN_BAND, process.argv[2]]).toEqual([true, '--runInBand']));`,
        'b.test.js': `test('fails', () => { throw 1; });`,
      },
    });
    await project.start();
    assert.equal((await project.settle()).status, 'passed');
    project.write('left.txt', 'a.test.js');
    assert.equal((await project.settle()).status, 'failed');
    assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
  });

  test(`${runner.title} uses the workspace's own parts, and follows edits to them`, async (t) => {
    const project = await createProject(t, { runner, files: OWN_PARTS });
    const observe = observer(project);
    await project.start();
    assert.deepEqual((await observe()).failing, []);
    project.write('word.txt', 'blue');
    assert.deepEqual((await observe()).failing, ['a.test.js']);
    project.edit('environment.js', 'red', 'blue');
    assert.deepEqual((await observe()).failing, []);
    project.edit('text.js', '(text) })', '(text + 1) })');
    assert.deepEqual((await observe()).failing, ['a.test.js']);
    assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
  });
}

test('a missing Jest, a wrong flag and a broken config each name the file to mend', async (t) => {
  const runner = jests.at(-1);
  const project = await createProject(t, {
    runner,
    install: false,
    script: 'jest --nonsense',
    files: { 'jest.config.js': 'module.exports = {;', 'a.test.js': `test('t', () => {});` },
  });
  const problem = async () => (await project.settle()).projects[0].error;
  await project.start();
  assert.match(await problem(), /not installed[^]*package\.json/);
  await project.install(runner);
  assert.match(await problem(), /flags[^]*package\.json[^]*nonsense/);
  project.edit('package.json', ' --nonsense', '');
  assert.match(await problem(), /jest\.config\.js[^]*Unexpected token/);
  project.edit('jest.config.js', ';', '};');
  assert.equal((await project.settle()).status, 'passed');
});

test('a .swcrc is an input, though SWC reads it unseen', async (t) => {
  const project = await createProject(t, {
    runner: jests.at(-1),
    files: {
      ...config({ transform: { 'word\\.js$': './swc.js' } }),
      'swc.js': `const { execSync } = require('node:child_process');
exports.process = () => ({ code: 'module.exports = ' + execSync('cat .swcrc') });`,
      '.swcrc': '"good"',
      'src/word.js': '',
      'a.test.js': `test('is good', () => expect(require('./src/word')).toBe('good'));`,
    },
  });
  const observe = observer(project);
  await project.start();
  assert.deepEqual((await observe()).failing, []);
  project.edit('.swcrc', 'good', 'bad');
  assert.deepEqual((await observe()).failing, ['a.test.js']);
});
