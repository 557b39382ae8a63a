// What Vitest's own features come to: the same verdicts as a plain run, with usable errors.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { createProject, vitest } from '../../support/project.mjs';
import { printed } from '../../support/verdicts.mjs';

const files = {
  'vitest.config.mjs': `export default {
    define: { __ABSENT__: undefined, __NAME__: '"shop"' },
    test: { env: { TZ: 'Asia/Tokyo' }, includeSource: ['inline.js'], provide: { rates: new Map([['eu', 20]]) } },
  };`,
  'lib.ts': `export function fail(): never {
    type Gone = string;
    throw new TypeError('broke', { cause: new Error('the cause') });
  }`,
  'inline.js': `if (import.meta.vitest) test('in the source', () => {});`,
  'config.test.js': `import { inject } from 'vitest';
    test('defines', () => expect([__ABSENT__, __NAME__]).toEqual([undefined, 'shop']));
    test('time zone', () => expect(new Date(0).getHours()).toBe(9));
    test('provide', () => expect(inject('rates').get('eu')).toBe(20));
    test('process', () => {
      expect([process.argv.length, process.env.VITEST_POOL_ID > 0]).toEqual([2, true]);
      expect(import.meta.env).toMatchObject({ MODE: 'test', DEV: true, VITEST_MODE: 'RUN' });
    });`,
  'modes.test.js': `
    test.todo('todo');
    test.skip('skip', () => {});
    test('skips itself', (context) => context.skip());
    let tries = 0;
    test('retry', { retry: 2 }, () => expect(++tries).toBe(3));
    let rounds = 0;
    test('repeats', { repeats: 2 }, () => expect(++rounds).toBeLessThan(3));
    test.fails('fails', () => expect(1).toBe(2));
    test('exits', () => process.exit(3));
    test('annotates', ({ annotate }) => annotate('note'));
    test('attaches', ({ annotate }) => annotate('note', { path: 'lib.ts' }));
    test('attaches what is missing', ({ annotate }) => annotate('note', { path: 'none.txt' }));
    describe.concurrent('together', () => {
      let release;
      const released = new Promise((resolve) => (release = resolve));
      test('waits', () => released);
      test('releases', () => release());
    });`,
  'only.test.js': `test.only('this', () => {}); test('not this', () => {});`,
  'errors.test.ts': `import { fail } from './lib';
    test('diff', () => { console.warn('careful', { n: 1 }); expect({ n: 1 }).toEqual({ n: 2 }); });
    test('throws', () => fail());`,
  'hook.test.js': `describe('db', () => {
      beforeAll(() => { throw new Error('no database'); });
      test('reads', () => {});
    });`,
  'empty.test.js': '',
  'broken.ts': 'export const fine = 1;\n\nconst broken: = 1;',
  'syntax.test.js': `import './broken';`,
  'missing.test.js': `\nimport './nowhere';`,
  'dom.test.js': `// @vitest-environment jsdom
    test('has a document', () => expect(document.title).toBe(''));`,
  'spies.test.js': `import fs from 'node:fs';
    import timers from 'node:timers';
    test('an import calls none of them', async () => {
      const spies = [vi.spyOn(fs, 'openSync'), vi.spyOn(timers, 'setImmediate')];
      await import('./lib');
      for (const spy of spies) expect(spy).not.toHaveBeenCalled();
    });`,
  'prompt.test.js': `import { stat } from 'node:fs/promises';
    import { createInterface } from 'node:readline/promises';
    test('standard input stays open', async () => {
      const lines = createInterface({ input: process.stdin });
      for (let turn = 0; turn < 20; turn++) await stat('.');
      const answer = lines.question('');
      process.stdin.emit('data', 'yes\\n');
      expect(await answer).toBe('yes');
    });`,
  'mock.test.js': `import { fail } from './lib';
    vi.mock('./lib', async (original) => ({ ...(await original()), fail: () => 'mocked' }));
    test('mocked', () => expect(fail()).toBe('mocked'));`,
};

describe(vitest.title, () => {
  let project;
  before(async () => {
    project = await createProject(null, { runner: vitest, files });
    await project.ltrctl('run');
  });
  after(() => project.dispose());

  test('verdicts equal those of a plain run', async () => {
    const verdicts = await project.verdicts();
    assert.equal(verdicts['dom.test.js'].failed, false);
    // Before Vitest 4, a child process gets what is provided as JSON, and so no Map.
    assert.equal(verdicts['config.test.js'].failed, vitest.version < 4);
    assert.deepEqual(verdicts, await project.plainVerdicts());
  });

  test('a failed assertion has its diff, and its test has the output', async () => {
    const [{ errors, output }] = (await project.result('errors.test.ts')).tests;
    assert.match(errors[0].diff, /^- +"n": 2,\n\+ +"n": 1,$/m);
    assert.deepEqual(printed({ output }), [{ level: 'warn', text: 'careful { n: 1 }' }]);
  });

  test('an error has its cause, and frames on the original source', async () => {
    const [, { errors }] = (await project.result('errors.test.ts')).tests;
    assert.equal(errors[0].message, 'TypeError: broke\nCaused by: Error: the cause');
    const places = errors[0].frames.map(({ path, line }) => `${path}:${line}`);
    assert.deepEqual(places, ['lib.ts:3', 'errors.test.ts:3']);
  });

  for (const [file, message, place] of [
    ['hook.test.js', /no database/, 'hook.test.js:2'],
    ['syntax.test.js', /Transform failed/, 'broken.ts:3'],
    [
      'missing.test.js',
      /(Cannot find module '|Failed to load url ).\/nowhere/,
      'missing.test.js:2',
    ],
  ]) {
    test(`${file} fails with its real cause and line`, async () => {
      const [error] = (await project.result(file)).errors;
      assert.match(error.message, message);
      // Before Vitest 3, a missing module has no stack in the worker.
      if (vitest.version < 3 && file === 'missing.test.js') return;
      assert.equal(`${error.frames[0].path}:${error.frames[0].line}`, place);
    });
  }
});

test('a file fails where its meta cannot reach the main process', async (t) => {
  const project = await createProject(t, {
    runner: vitest,
    files: {
      'data.test.js': `test('t', ({ task }) => { task.meta.seen = new Date(); });`,
      'code.test.js': `test('t', ({ task }) => { task.meta.call = () => {}; });`,
    },
  });
  const { failures } = (await project.ltrctl('run', '--json')).json;
  assert.deepEqual([...new Set(failures.map(({ path }) => path))], ['code.test.js']);
  assert.match(failures[0].message, /could not be cloned/);
});

test('a file can leave the jsdom that was set up ahead', async (t) => {
  const project = await createProject(t, {
    runner: vitest,
    script: 'vitest run --globals --environment jsdom',
    files: {
      'page.test.js': `test('default', () => expect(location.port).toBe('3000'));`,
      'node.test.js': `// @vitest-environment node
        test('no window', () => {
          expect([typeof window, typeof document, typeof jsdom]).toEqual(Array(3).fill('undefined'));
          expect(new Event('x')).toBeInstanceOf(require('node:vm').runInThisContext('Event'));
          expect(URL).toBe(require('node:url').URL);
        });`,
      'options.test.js': `// @vitest-environment-options { "url": "https://example.test/" }
        test('own address', () => expect(location.host).toBe('example.test'));`,
    },
  });
  const { json } = await project.ltrctl('run', '--json');
  assert.deepEqual([json.failures, json.totals.passed], [[], 3]);
});

const LOST = `test('passes', () => { Promise.reject(new Error('lost')); });`;
for (const [options, status] of [
  ['{}', 'failed'],
  ['{ dangerouslyIgnoreUnhandledErrors: true }', 'passed'],
  [
    `{ onUnhandledError: (error) => error.message !== 'lost' }`,
    vitest.version < 4 ? 'failed' : 'passed',
  ],
]) {
  test(`an unhandled rejection with ${options} leaves the file ${status}`, async (t) => {
    const config = `export default { test: ${options} };`;
    const project = await createProject(t, {
      runner: vitest,
      files: { 'vitest.config.mjs': config, 'lost.test.js': LOST },
    });
    await project.ltrctl('run');
    assert.equal((await project.result('lost.test.js')).status, status);
  });
}

test('`onConsoleLog` hides output, and fails the file by throwing', async (t) => {
  const project = await createProject(t, {
    runner: vitest,
    files: {
      'vitest.config.mjs': `export default { test: { onConsoleLog(text, stream) {
        if (stream === 'stderr') throw new Error('no warnings, please');
        return !text.includes('noise');
      } } };`,
      'loud.test.js': `test('prints', () => { console.log('noise'); console.warn('careful'); });`,
    },
  });
  await project.ltrctl('run');
  const { status, tests } = await project.result('loud.test.js');
  assert.deepEqual(printed(tests[0]), [{ level: 'warn', text: 'careful' }]);
  assert.equal(status, vitest.version === 3 ? 'passed' : 'failed');
});

test('`onConsoleLog` learns which test prints', { skip: vitest.version < 4 }, async (t) => {
  const project = await createProject(t, {
    runner: vitest,
    files: {
      'vitest.config.mjs': `export default { test: { onConsoleLog(text, stream, entity) {
        const from = [entity.module.relativeModuleId, entity.parent.type, entity.type, entity.fullName];
        if (from.join() === 'strict.test.js,suite,test,cart > adds') throw new Error('silence, please');
      } } };`,
      'free.test.js': `describe('cart', () => test('adds', () => console.log('x')));`,
      'strict.test.js': `describe('cart', () => test('adds', () => console.log('x')));`,
    },
  });
  await project.ltrctl('run');
  assert.deepEqual(
    (await project.results()).map(({ status }) => status),
    ['passed', 'failed'],
  );
});
