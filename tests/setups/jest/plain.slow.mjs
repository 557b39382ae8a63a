// The plain way under custom runners, and beyond the verdicts of single tests.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { errorsOf, until } from '../../e2e/common.mjs';
import { createProject } from '../../support/project.mjs';
import { checkSetup } from '../../support/setup.mjs';
import { config } from '../../workers/jest/support.mjs';
import { bareJest, futureProject, price, withFiles } from './fixtures.mjs';

/** As jest-runner-groups does, it reads Jest's command line and leaves files out. */
const CHOOSY_RUNNER = `module.exports = class extends require('jest-runner').default {
  runTests(tests, ...rest) {
    if (!process.argv.includes('--flavour=mild')) throw new Error('no flavour');
    return super.runTests(tests.filter((test) => !test.path.includes('spicy')), ...rest);
  }
};`;

test('a custom runner takes the plain way', async (t) => {
  const project = await checkSetup(t, {
    ...withFiles(price, { ...config({ runner: './runner.js' }), 'runner.js': CHOOSY_RUNNER }),
    runner: bareJest(),
    script: 'jest --flavour=mild',
    reruns: ['src/other.test.js', 'src/price.test.js'],
    covered: false,
  });
  project.write('spicy.test.js', `test('burns', () => { throw 1; });`);
  await project.settle();
  assert.equal((await project.result('spicy.test.js')).status, 'skipped');
});

test("a project with a custom runner leaves Jest's other projects traced", async (t) => {
  const projects = [
    { displayName: 'unit', testMatch: ['**/*.test.js'] },
    { displayName: 'lint', testMatch: ['**/*.lint.js'], runner: './runner.js' },
  ];
  await checkSetup(t, {
    ...withFiles(price, {
      ...config({ projects }),
      'runner.js': CHOOSY_RUNNER,
      'style.lint.js': `test('is tidy', () => {});`,
    }),
    runner: bareJest(),
    script: 'jest --flavour=mild',
    reruns: ['src/price.test.js', 'style.lint.js'],
  });
});

test('the plain way', async (t) => {
  const project = await futureProject(t, {
    script: 'jest --coverage',
    files: {
      ...config({}),
      'src/price.js': price.files['src/price.js'],
      'a.test.js': `test('prices', () => expect(require('./src/price').price(1)).toMatchSnapshot());`,
    },
  });
  const run = async (...args) => (await project.ltrctl('run', '--json', ...args)).json.workspace;

  await t.test('writes snapshots when asked, and then holds to them', async () => {
    await run('-u', 'a.test.js');
    assert.match(project.read('__snapshots__/a.test.js.snap'), /= `3`/);
    project.edit('src/price.js', '* 3', '* 4');
    assert.equal(await run(), 'failed');
    project.edit('src/price.js', '* 4', '* 3');
  });

  await t.test('enforces a coverage threshold', async () => {
    project.write('jest.config.json', { coverageThreshold: { global: { functions: 100 } } });
    assert.equal(await run(), 'failed');
    project.edit('jest.config.json', '100', '50');
    assert.equal(await run(), 'passed');
    assert.ok(!project.exists('coverage'));
  });

  await t.test('takes a missing report for a failure', async () => {
    project.write('jest.config.json', {});
    project.write('a.test.js', `test('leaves', () => process.exit(0));`);
    assert.equal(await run(), 'failed');
    assert.match(errorsOf(await project.result('a.test.js')), /report is of no use/);
  });

  await t.test('names a broken config', async () => {
    project.write('jest.config.json', { preset: 'missing' });
    assert.equal(await run(), 'errored');
    assert.match((await project.status()).projects[0].error, /Preset missing not found/);
  });
});

test("a killed run's temporary folder goes, with its worker or with the supervisor", async (t) => {
  const waits = `test('waits', () => {
    const report = process.argv.find((word) => word.startsWith('--outputFile='));
    require('fs').writeFileSync(process.env.NOTE + '~', process.ppid + ' ' + report.slice(13));
    require('fs').renameSync(process.env.NOTE + '~', process.env.NOTE);
    return new Promise(() => {});
  }, 60000);`;
  const project = await createProject(t, {
    runner: bareJest(),
    script: 'jest --flavour=mild --runInBand',
    files: { ...config({ runner: './runner.js' }), 'runner.js': CHOOSY_RUNNER, 'a.test.js': waits },
  });
  const note = (project.env.NOTE = join(project.outside, 'note'));
  await project.start();
  const { pid: supervisor } = JSON.parse(project.read('.livetest/daemon.json'));
  for (const victim of ['worker', 'supervisor']) {
    await until(
      () => fs.existsSync(note),
      () => 'the test to begin',
    );
    const [worker, report] = fs.readFileSync(note, 'utf8').split(' ');
    fs.rmSync(note);
    assert.ok(fs.existsSync(dirname(report)));
    process.kill(victim === 'worker' ? Number(worker) : supervisor, 'SIGKILL');
    await until(
      () => !fs.existsSync(dirname(report)),
      () => `${report}'s folder to go`,
    );
  }
});
