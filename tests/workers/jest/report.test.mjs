import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { createProject } from '../../support/project.mjs';
import { printed } from '../../support/verdicts.mjs';
import { jests } from './support.mjs';

const FILES = {
  'errors.test.js': `const assert = require('node:assert');
test('diff', () => {
  expect({ a: 1, b: 2 }).toEqual({ a: 3, b: 2 });
});
test('value', () => expect(1).toBe(2));
test('assert', () => {
  assert.strictEqual(1, 2);
});
test('timeout', () => new Promise(() => {}), 10);
test('cause', () => { throw new Error('outer', { cause: new Error('inner') }); });
test('counted', () => { expect.assertions(1); });
test('uncaught', (done) => { setTimeout(() => { throw new Error('late'); }); });
test.failing('failing', () => expect(1).toBe(2));
test.todo('todo');
test.skip('skip', () => {});
`,
  'only.test.js': `test('left', () => {}); describe.only('in', () => { test('kept', () => {}); });`,
  'hooks.test.js': `
describe('before', () => {
  beforeAll(() => { throw new Error('no database'); });
  test('one', () => {});
});
describe('after', () => {
  afterAll(() => { throw new Error('no cleanup'); });
  test('two', () => {});
});`,
  'retry.test.js': `jest.retryTimes(2);
let calls = 0;
test('third time', () => expect(++calls).toBe(3));
test('never', () => expect(0).toBe(1));
describe('hook', () => {
  beforeAll(() => { throw new Error('broken'); });
  test('not retried', () => {});
});`,
  'rejection.test.js': `
test('rejects late', () => { setTimeout(() => Promise.reject(new Error('lost')), 0); });
test('waits', () => new Promise((done) => setTimeout(done, 20)));`,
  'output.test.js': `console.log('loading');
test('warns', () => console.warn('careful %d', 1));
let release;
const released = new Promise((resolve) => (release = resolve));
test.concurrent('first', async () => { await released; console.log('from first'); });
test.concurrent('second', async () => { console.log('from second'); release(); });`,
  'dom.test.js': `/** @jest-environment jsdom */
test('has a document', () => expect(document.body).toBeDefined());`,
  'slot.test.js': `test('id', () => expect(process.env.JEST_WORKER_ID).toMatch(/^[1-9]/));
test('mode', () => expect(process.env.NODE_ENV).toBe('test'));`,
  'shebang.test.js': `test('loads', () => expect(require('./tool.js')).toBe(1));`,
  'tool.js': '#!/usr/bin/env node\nmodule.exports = 1;',
  'spy.test.js': `test('sees no read of ours', () => {
  const read = jest.spyOn(require('fs'), 'readFileSync').mockReturnValue('');
  expect(require('./tool.js')).toBe(1);
  expect(read).not.toHaveBeenCalled();
});`,
  'generated.test.js': `test.each([1, 2, 3])('loads what it wrote %s', (value) => {
  const path = __dirname + '/generated.js';
  require('fs').writeFileSync(path, 'module.exports = ' + value);
  require('fs').utimesSync(path, value, value);
  jest.resetModules();
  expect(require(path)).toBe(value);
});`,
  'generated.js': '',
  'empty.test.js': '',
  'syntax.test.js': `require('./broken.js');`,
  'broken.js': 'const a = 1;\nconst = 2;\n',
  'missing.test.js': `\nrequire('./absent');`,
};

for (const runner of jests) {
  describe(`the report of ${runner.title}`, () => {
    let project;
    let files;
    const file = (name) => files.find(({ path }) => path === `${name}.test.js`);
    const testIn = (name, title) => file(name).tests.find((t) => t.titles.at(-1) === title);
    const errorOf = (title) => testIn('errors', title).errors[0];

    before(async () => {
      project = await createProject(null, { runner, files: FILES });
      await project.ltrctl('run');
      files = await project.results();
    });
    after(() => project.dispose());

    test('has the verdicts of a plain run', async () => {
      assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
    });

    test('parts the diff from the message, and maps the place', () => {
      const { message, diff, frames } = errorOf('diff');
      assert.equal(message, 'expect(received).toEqual(expected) // deep equality');
      assert.equal(diff, '  Object {\n-   "a": 3,\n+   "a": 1,\n    "b": 2,\n  }');
      assert.deepEqual(
        [frames[0].path, frames[0].line, frames[0].column],
        ['errors.test.js', 3, 26],
      );
      assert.deepEqual([errorOf('value').expected, errorOf('value').actual], ['2', '1']);
    });

    test('gives each kind of error its cause and its line', () => {
      assert.equal(errorOf('assert').frames[0].line, 7);
      assert.doesNotMatch(errorOf('assert').message, / at /);
      assert.match(errorOf('timeout').message, /Exceeded timeout of 10 ms/);
      assert.equal(errorOf('timeout').frames[0].line, 9);
      assert.match(errorOf('cause').message, /outer[^]*inner/);
      assert.match(errorOf('counted').message, /one assertion/);
      assert.match(errorOf('uncaught').message, /late/);
    });

    test('charges a hook to its tests, or else to the file', () => {
      assert.match(testIn('hooks', 'one').errors[0].message, /no database/);
      assert.match(file('hooks').errors[0].message, /no cleanup/);
    });

    test('says why a file did not load, and where', () => {
      const [syntax] = file('syntax').errors;
      assert.match(syntax.message, /^SyntaxError: .*Unexpected token \(2:6\)$/);
      assert.deepEqual([syntax.frames[0].path, syntax.frames[0].line], ['broken.js', 2]);
      assert.match(file('missing').errors[0].message, /Cannot find module '\.\/absent'/);
      assert.equal(file('missing').errors[0].frames[0].line, 2);
      assert.match(file('empty').errors[0].message, /at least one test/);
    });

    test('gives output to the test that printed it', () => {
      assert.deepEqual(printed(file('output')), [{ level: 'log', text: 'loading' }]);
      assert.deepEqual(printed(testIn('output', 'warns')), [{ level: 'warn', text: 'careful 1' }]);
      assert.deepEqual(printed(testIn('output', 'first')), [{ level: 'log', text: 'from first' }]);
      assert.deepEqual(printed(testIn('output', 'second')), [
        { level: 'log', text: 'from second' },
      ]);
    });

    test('fails a test that ends the process', async () => {
      project.write(
        'exit.test.js',
        `test('exits', () => {\n  try { process.exit(0); } catch {}\n});`,
      );
      await project.ltrctl('run', 'exit.test.js');
      const [{ status, errors }] = (await project.result('exit.test.js')).tests;
      assert.equal(status, 'failed');
      assert.match(errors[0].message, /process\.exit\(0\)/);
      assert.equal(errors[0].frames[0].line, 2);
    });
  });
}
