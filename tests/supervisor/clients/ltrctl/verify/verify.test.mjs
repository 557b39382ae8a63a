import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { createProject, jest30, runners } from '../../../../support/project.mjs';
import { launchInPipe } from '../fixture.mjs';

const findings = ({ json }) =>
  json.differences.map(({ finding, path, titles }) => [finding, path, ...titles].join(' '));

/** Source for "this is the plain run". Our workers are forks of a zygote. */
const IS_PLAIN = `!require('node:fs').readFileSync('/proc/self/cmdline', 'utf8').includes('zygote')`;

for (const runner of runners) {
  test(`${runner.title}: verify agrees on red and green, and writes nothing`, async (t) => {
    const project = await createProject(t, {
      runner,
      script: `${runner.script} --coverage=false ${runner.name === 'jest' ? '--bail --reporters' : '--reporter'} default`,
      files: {
        'a.test.js': `test('x', () => {}); test('x', () => expect(1).toBe(2)); test.skip('s', () => {});
test.todo('t');`,
        'b.test.js': `test('new', () => expect('b').toMatchSnapshot());`,
        'c.test.js': `test('c', () => expect('c').toMatchInlineSnapshot('"c"'));`,
      },
    });
    const before = fs.readdirSync(project.root);
    const result = await project.ltrctl('verify', '--json');
    assert.deepEqual([result.code, result.json.status], [0, 'equal']);
    assert.deepEqual(findings(result), ['unchecked b.test.js']);
    assert.deepEqual(fs.readdirSync(project.root).sort(), [...before, '.livetest'].sort());
    assert.deepEqual(project.processes(), []);
  });
}

test('verify tells our errors from flaky tests, and resumes the service', async (t) => {
  const project = await createProject(t, {
    runner: jest30,
    files: {
      'a (1).test.js': `import fs from 'node:fs';
test('differs', () => expect(${IS_PLAIN}).toBe(false));
test('fails once', () => {
  const mark = process.env.LTR_E2E_PROJECT + '/mark';
  if (!(${IS_PLAIN}) || fs.existsSync(mark)) return;
  fs.writeFileSync(mark, '');
  throw new Error('once');
});`,
    },
  });
  await project.start();
  const result = await project.ltrctl('verify', '--json');
  assert.deepEqual([result.code, result.json.status], [1, 'different']);
  assert.deepEqual(findings(result), [
    'wrong a (1).test.js',
    'wrong a (1).test.js differs',
    'flaky a (1).test.js fails once',
  ]);
  assert.notEqual((await project.status()).state, 'paused');
});

test('verify resumes the service after a timeout, Ctrl+C or kill -9, unless it was paused', async (t) => {
  const project = await createProject(t, {
    runner: jest30,
    files: { 'a.test.js': `test('hangs', () => { while (${IS_PLAIN}); });` },
  });
  await project.start();
  const late = await project.ltrctl('verify', '--timeout', '500');
  assert.equal(late.code, 1);
  assert.match(late.stderr, /plain run of root failed: it ran out of time/);
  assert.notEqual((await project.status()).state, 'paused');

  const stateAfter = async (signal) => {
    const verify = launchInPipe(t, project, 'verify');
    await verify.shows(/Running jest cold/);
    assert.equal((await project.status()).state, 'paused');
    verify.child.kill(signal);
    assert.deepEqual(await verify.closed, [null, signal]);
    return (await project.status()).state;
  };
  assert.notEqual(await stateAfter('SIGINT'), 'paused');
  assert.notEqual(await stateAfter('SIGKILL'), 'paused');
  await project.ltrctl('pause');
  assert.equal(await stateAfter('SIGKILL'), 'paused');
});

test('tests that Jest runs in its own process see the arguments of the script alone', async (t) => {
  const project = await createProject(t, {
    runner: jest30,
    script: 'jest --runInBand',
    files: { 'a.test.js': `test('argv', () => expect(process.argv.slice(3)).toEqual([]));` },
  });
  const result = await project.ltrctl('verify', '--json');
  assert.deepEqual([result.code, result.json.status], [0, 'equal']);
});

test('a NUL in a title is no difference', async (t) => {
  const files = { 'a.test.js': String.raw`describe('a\0b', () => test('c\0d', () => {}));` };
  const project = await createProject(t, { runner: jest30, files });
  assert.equal((await project.ltrctl('verify', '--json')).json.status, 'equal');
});
