// What a test can learn beside bytes and names, under the real runners.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { serveGreen } from '../../../e2e/common.mjs';
import { createProject, jest30, runners, vitest } from '../../../support/project.mjs';

const BODIES = {
  kind: `expect(fs.statSync('a.txt').isFile()).toBe(true);`,
  mode: `expect((await fs.promises.stat('a.txt')).mode & 0o777).toBe(0o644);`,
  time: `expect(fs.statSync('a.txt').mtime.getTime()).toBe(5000);`,
  descriptor: `expect(fs.fstatSync(fs.openSync('a.txt'), { bigint: true }).mtimeMs).toBe(5000n);`,
  line: `expect(site().getLineNumber() - first.getLineNumber()).toBe(GAP);`,
  name: `expect(site().getFunctionName()).toContain('site');`,
};
const SITES = `function top() {
  const before = Error.prepareStackTrace;
  Error.prepareStackTrace = (_, sites) => sites;
  const { stack } = new Error();
  Error.prepareStackTrace = before;
  return stack[1];
}
const first = top();
// A comment.
function site() { return top(); }
export { first, site };`;

const CLONES = `import v8 from 'node:v8';
import { MessageChannel, Worker, receiveMessageOnPort } from 'node:worker_threads';
const value = Object.freeze({ list: [new Map([['env', process.env]])] });
const wordIn = (clone) => clone.list[0].get('env').WORD;
test('structuredClone', () => expect(wordIn(structuredClone(value))).toBe('w'));
test('serialize', () => expect(() => v8.serialize(value)).toThrow('host object'));
test('postMessage', () => {
  const { port1, port2 } = new MessageChannel();
  port1.postMessage(value);
  expect(wordIn(receiveMessageOnPort(port2).message)).toBe('w');
  port1.close();
});
test('workerData', async () => {
  const code = 'const t = require("worker_threads"); t.parentPort.postMessage(t.workerData)';
  const worker = new Worker(code, { eval: true, workerData: value });
  expect(wordIn(await new Promise((got) => worker.on('message', got)))).toBe('w');
});
test('a function', () => expect(() => structuredClone([process.env, () => {}])).toThrow());`;

async function run(project, env) {
  const { ran, status } = (await project.ltrctl('run', '--json', { env })).json;
  return [status, ...ran.sort()];
}

for (const runner of runners) {
  test(`${runner.title}: permissions, times and raw lines rerun only those who read them`, async (t) => {
    const files = { 'a.txt': 'a', 'sites.js': SITES };
    const gap = runner === jest30 ? 3 : 2; // Babel prints the body on a line of its own.
    for (const [name, body] of Object.entries(BODIES)) {
      files[`${name}.test.js`] =
        `import fs from 'node:fs'; import { first, site } from './sites.js';
        const GAP = ${gap}; test('reads', async () => { ${body} });`;
    }
    const project = await createProject(t, { runner, files });
    fs.chmodSync(project.path('a.txt'), 0o644);
    fs.utimesSync(project.path('a.txt'), 5, 5);
    const { code, stdout } = await project.ltrctl('run');
    assert.equal(code, 0, stdout);
    fs.utimesSync(project.path('a.txt'), 6, 6);
    assert.deepEqual(await run(project), ['failed', 'descriptor.test.js', 'time.test.js']);
    fs.chmodSync(project.path('a.txt'), 0o640);
    project.edit('sites.js', '// A comment.', '// Two\n// comments.');
    const ran = ['descriptor', 'line', 'mode', 'time'].map((name) => `${name}.test.js`);
    assert.deepEqual(await run(project), ['failed', ...ran]);
    assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
  });
}

// Jest's is a proxy in a plain run too.
test('Vitest: a value that holds process.env is cloned as in a plain run', async (t) => {
  const files = { 'a.test.js': CLONES };
  const project = await createProject(t, { runner: vitest, files, env: { WORD: 'w' } });
  const { code, stdout } = await project.ltrctl('run');
  assert.equal(code, 0, stdout);
  assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
});

test("a config that shares Jest's ci-info depends on what that has read", async (t) => {
  const files = {
    'jest.config.cjs': `process.env.WHERE = String(require('ci-info').name);`,
    'a.test.js': `test('at home', () => expect(process.env.WHERE).toBe('null'));`,
  };
  const project = await createProject(t, { runner: jest30, files });
  assert.deepEqual(await run(project), ['passed', 'a.test.js']);
  assert.deepEqual(await run(project, { TRAVIS: '1' }), ['failed', 'a.test.js']);
});

test("a test that shares Vitest's std-env depends on what that has read", async (t) => {
  const files = {
    'a.test.js': `import { provider } from 'std-env';
      test('not there', () => expect(provider).not.toBe('appveyor'));`,
  };
  const project = await createProject(t, { runner: vitest, files });
  assert.deepEqual(await run(project), ['passed', 'a.test.js']);
  assert.deepEqual(await run(project, { APPVEYOR: '1' }), ['failed', 'a.test.js']);
});

test("a change of a folder's permissions is a save to a test that read them", async (t) => {
  const source = `test('mode', () => expect(require('node:fs').statSync('data').mode & 7).not.toBe(1));`;
  const files = { 'data/a.txt': '', 'a.test.js': source };
  const project = await serveGreen(t, { runner: jest30, files });
  const events = await project.watch();
  fs.chmodSync(project.path('data'), 0o751);
  await events.waitFor({ type: 'test.finished', status: 'failed' });
});

test('a test that touches the file whose time it reads comes to rest', async (t) => {
  const source = `const fs = require('node:fs'); test('touches', () => {
    const before = fs.statSync('a.txt').mtimeMs;
    fs.utimesSync('a.txt', 1, before / 1000 + 1);
    expect(fs.statSync('a.txt').mtimeMs).toBeGreaterThan(before);
  });`;
  await serveGreen(t, { runner: jest30, files: { 'a.txt': '', 'a.test.js': source } });
});
