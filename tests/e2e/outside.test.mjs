// Global setups and tests that touch the outside: the service settles, and on the right verdict.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createProject, jest30, runners } from '../support/project.mjs';
import { nodeTest } from '../support/runners.mjs';
import { PASSING, createGate, ranAfter, serveGreen, settleAs, shop, until } from './common.mjs';

const FS = `const fs = require('node:fs');\n`;
const EXEC = `const { execSync } = require('node:child_process');\n`;
const AT_GATE = (event) => event.type === 'test.finished' && event.titles[0] === 'reaches the gate';

/** A Jest project with these bodies for its global setup and teardown. */
function withSetup(up, down, files) {
  const hook = (body) => `${FS}${EXEC}module.exports = async () => { ${body} };`;
  const config = `module.exports = { globalSetup: './up.js', globalTeardown: './down.js' };`;
  return {
    runner: jest30,
    files: { 'jest.config.cjs': config, 'up.js': hook(up), 'down.js': hook(down), ...files },
  };
}

/** Starts the service, and returns when a test of `options` waits at its gate. */
async function serveUntilGate(t, options) {
  const project = await createProject(t, options);
  const events = project.follow('start', '--json');
  await events.waitFor(AT_GATE);
  return { project, events };
}

test('a file that the setup makes and the teardown removes outdates nothing', async (t) => {
  const reader = `${FS}test('reads', () => expect(fs.readFileSync('port.json', 'utf8')).not.toBe(''));`;
  const project = await serveGreen(
    t,
    withSetup(`fs.writeFileSync('port.json', String(Math.random()));`, `fs.rmSync('port.json');`, {
      'a.test.js': reader,
      'b.test.js': PASSING,
    }),
  );
  const edit = () => project.edit('b.test.js', 'passes', 'still passes');
  assert.deepEqual(await ranAfter(project, 'passed', edit), ['b.test.js']);
  assert.equal((await project.ltrctl('run', '--all')).code, 0);
});

test('a setup that logs and then fails is not run again and again', async (t) => {
  const up = `execSync('echo x >> setup.log'); throw new Error('no database');`;
  const project = await createProject(t, withSetup(up, '', { 'a.test.js': PASSING }));
  await project.start();
  assert.match((await settleAs(project, 'failed')).failures[0].message, /no database/);
  assert.equal(project.read('setup.log'), 'x\n');
});

test('a teardown that ends its process is judged by the exit code', async (t) => {
  const project = await serveGreen(t, withSetup('', 'process.exit(0);', { 'a.test.js': PASSING }));
  project.edit('down.js', 'exit(0)', 'exit(3)');
  const { projects, failures } = await settleAs(project, 'failed');
  assert.match(JSON.stringify([projects, failures]), /exited with code 3/);
  project.edit('down.js', 'exit(3)', 'exit(0)');
  await settleAs(project, 'passed');
});

test('a teardown that is killed runs again', async (t) => {
  const down = `if (fs.existsSync(process.env.MARK)) throw new Error('the second try');
    fs.writeFileSync(process.env.MARK, '');
    process.kill(process.pid, 'SIGKILL');`;
  const project = await createProject(t, withSetup('', down, { 'a.test.js': PASSING }));
  const { code, stdout } = await project.ltrctl('run', {
    env: { MARK: `${project.outside}/mark` },
  });
  assert.equal(code, 1);
  assert.match(stdout, /the second try/);
});

test('a service that is killed before its teardown leaves no green', async (t) => {
  const down = `fs.writeFileSync('tearing-down', ''); execSync('sleep 600');`;
  const options = withSetup('', down, { 'a.test.js': PASSING });
  const project = await createProject(t, options);
  await project.start();
  const stored = async () => (await project.results())[0]?.status === 'passed';
  await until(
    async () => project.exists('tearing-down') && (await stored()),
    () => 'no teardown began',
  );
  await project.ltrctl('stop', '--force');
  assert.equal((await project.status()).status, 'stale');
});

test('a setup that a save outdates during a batch runs again', async (t) => {
  const gate = createGate(t);
  const up = `process.env.WORD = execSync('cat word.txt');`;
  const files = {
    'word.txt': 'old',
    'a.test.js': `${gate.test}test('word', () => expect(process.env.WORD).toBe('old'));`,
  };
  const { project } = await serveUntilGate(t, withSetup(up, '', files));
  project.write('word.txt', 'new');
  await gate.open();
  assert.deepEqual((await settleAs(project, 'failed')).failures[0].titles, ['word']);
});

test('a project that is renamed during a run tears down and starts anew', async (t) => {
  const gate = createGate(t);
  const { project } = await serveUntilGate(t, withSetup('', '', { 'a.test.js': gate.test }));
  project.write('package.json', { name: 'renamed', scripts: { test: 'jest' } });
  await gate.open();
  assert.equal((await settleAs(project, 'passed')).projects[0].name, 'renamed');
});

test('a cancelled job that waits for an outdated host is ended', async (t) => {
  const gate = createGate(t);
  const late = gate.test.replace('10));', `10));\n  require('./late.js');`);
  const files = { 'late.js': '', 'a.test.js': `${FS}fs.writeFileSync('out.txt', '');\n${late}` };
  const { project, events } = await serveUntilGate(t, { runner: jest30, files });
  project.write('jest.config.cjs', 'module.exports = {};');
  await events.waitFor('watch.change');
  await gate.open();
  await settleAs(project, 'passed');
});

for (const runner of [...runners, nodeTest]) {
  test(`${runner.title}: a module that a test loads and then rewrites is still its input`, async (t) => {
    const header = runner === nodeTest ? `import { test } from 'node:test';` : '';
    const rewriter = `${header} import fs from 'node:fs'; import { one } from './one.js';
      test('rewrites', () => {
        fs.writeFileSync('one.js', '// Rewritten.\\nexport const one = 1;');
        if (one !== 1) throw new Error('not one');
      });`;
    const files = { 'one.js': 'export const one = 1;', 'a.test.js': rewriter };
    const project = await serveGreen(t, { runner, files });
    const events = await project.watch();
    project.write('one.js', 'export const one = 2;');
    await events.waitFor({ type: 'test.finished', status: 'failed' });
  });
}

test('an opaque test waits for the first verdict of a save', async (t) => {
  const opaque = `${EXEC}test('spawns', () => { execSync('true'); });`;
  const project = await serveGreen(t, { runner: jest30, files: { ...shop, 'a.test.js': opaque } });
  const events = await project.watch();
  project.edit('src/greet.js', 'Hello', 'Bye');
  await events.waitFor('batch.finished');
  const steps = events.events.filter(({ type }) => /^(run.started|test.finished)$/.test(type));
  assert.deepEqual(
    steps.map(({ path }) => path),
    ['src/greet.test.js', 'src/greet.test.js', 'a.test.js', 'a.test.js'],
  );
});

test('two saves during two runs of an opaque test are not taken for its own writes', async (t) => {
  const gates = [createGate(t), createGate(t)];
  const source = `${EXEC}const [turn, word] = String(execSync('cat words.txt')).split(' ');
if (turn === '0') { ${gates[0].test} } else { ${gates[1].test} }
test('word', () => expect(word).toBe('good'));`;
  const files = { 'words.txt': '0 good', 'a.test.js': source };
  const { project, events } = await serveUntilGate(t, { runner: jest30, files });
  const mark = events.mark();
  project.write('words.txt', '1 good');
  await gates[0].open();
  await events.waitFor(AT_GATE, mark);
  project.write('words.txt', '2 bad');
  await gates[1].open();
  await settleAs(project, 'failed');
});

test('an opaque test whose child writes into the project reruns once', async (t) => {
  const source = `${EXEC}test('builds', () => void execSync('date +%N > stamp.txt; echo 1 > out.js'));`;
  const project = await createProject(t, { runner: jest30, files: { 'a.test.js': source } });
  const events = project.follow('start', '--json');
  await events.waitFor('batch.finished');
  await settleAs(project, 'passed');
  assert.equal(events.since(0, 'run.started').length, 2);
});

test('`run PATH` judges a test that only looks whether the path exists', async (t) => {
  const source = `${FS}test('no flag', () => expect(fs.existsSync('debug.flag')).toBe(false));`;
  const project = await createProject(t, { runner: jest30, files: { 'a.test.js': source } });
  assert.equal((await project.ltrctl('run')).code, 0);
  project.write('debug.flag', '');
  assert.equal((await project.ltrctl('run', 'debug.flag')).code, 1);
  project.remove('debug.flag');
  assert.equal((await project.ltrctl('run', 'debug.flag')).code, 0);
});

test('results are stale under other `runners`, and a dry run under another environment', async (t) => {
  const files = { 'a.test.js': `test('unset', () => expect(process.env.WORD).toBe(undefined));` };
  const project = await serveGreen(t, { runner: jest30, files, manifest: { name: 'app' } });
  const plan = await project.ltrctl('run', '--dry-run', '--json', { env: { WORD: 'x' } });
  assert.equal(plan.json.files.length, 1);
  project.write('livetest.config.json', { runners: { app: { env: { WORD: 'x' } } } });
  await settleAs(project, 'failed');
});

test('`run -u --bail` reports the failure of a file that wrote a snapshot', async (t) => {
  const source = `test('new', () => expect(1).toMatchSnapshot());\ntest('fails', () => expect(1).toBe(2));`;
  const project = await createProject(t, { runner: jest30, files: { 'a.test.js': source } });
  const { code, json } = await project.ltrctl('run', '-u', '--bail', '--json');
  assert.deepEqual([code, json.status], [1, 'failed']);
});
