// One case for each kind of input: a change to it reruns the tests that saw it, and no others.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { runners, vitest4 } from '../support/project.mjs';
import { createGate, PASSING, ranAfter, serveGreen, settleAs } from './common.mjs';

const A = 'case/a.test.js';
const B = 'case/b.test.js';
const BYSTANDER = 'bystander.test.js';

const expects = (actual, expected, imports = '') =>
  `${imports}\ntest('holds', () => expect(${actual}).toBe(${expected}));\n`;
const FS = `import fs from 'node:fs';`;

const MATH = {
  'case/math.ts': `export const LIMIT = 10;
export function double(n: number) { return n * 2; }
export function half(n: number) { return n / 2; }
export function unused() { return /a+/; }
`,
  [A]: expects('double(2)', 4, `import { double } from './math';`),
  [B]: expects('half(4)', 2, `import { half } from './math';`),
};

/**
 * Each case starts green, with its files in case/. `given(files)` puts them there. `runs(paths, status,
 * action)` asserts that the action makes just those files run, and ends in that status.
 */
const cases = {
  async 'a function reruns only the tests that ran it'({ project, given, runs }) {
    await given(MATH);
    await runs([A], 'failed', () => project.edit('case/math.ts', 'n * 2', 'n * 3'));
    await runs([], 'failed', () => project.edit('case/math.ts', '/a+/', '/b+/'));
    await runs([A, B], 'failed', () => project.edit('case/math.ts', '10', '11'));
  },

  async 'comments and types rerun nothing'({ project, given, runs }) {
    await given(MATH);
    await runs([], 'passed', () => project.edit('case/math.ts', 'export', '// Why.\n\nexport'));
    await runs([], 'passed', () => project.edit('case/math.ts', '{ return', '{ /* So. */ return'));
    await runs([], 'passed', () => project.edit('case/math.ts', 'n: number', 'n: number | 1'));
  },

  async 'an invalid regex in an uncalled function'({ project, given, runs }) {
    await given(MATH);
    await runs([A, B], 'failed', () => project.edit('case/math.ts', '/a+/', '/(a+/'));
  },

  async 'a function turned into text'({ project, given, runs }) {
    const asText = `String(half).includes('/ 2')`;
    await given({ ...MATH, [B]: expects(asText, true, `import { half } from './math';`) });
    await runs([B], 'failed', () => project.edit('case/math.ts', 'n / 2', 'n * 0.5'));
  },

  async 'a stack that a test looks at'({ project, given, runs }) {
    const line = `where().includes('where.js:1:')`;
    await given({
      'case/where.js': 'export const where = () => new Error().stack;\n',
      [A]: expects(line, true, `import { where } from './where.js';`),
    });
    await runs([A], 'failed', () => project.edit('case/where.js', 'export', '// Moved.\nexport'));
  },

  async 'an undo and a switch back run nothing'({ project, given, runs }) {
    await given(MATH);
    const other = {
      'case/math.ts': MATH['case/math.ts'].replace('n * 2', 'n * 7'),
      [B]: PASSING,
      'case/c.test.js': PASSING,
    };
    const switchTo = (files) => () => {
      project.remove('case');
      for (const [path, text] of Object.entries(files)) project.write(path, text);
    };
    await runs([A, B, 'case/c.test.js'], 'failed', switchTo({ ...MATH, ...other }));
    await runs([], 'passed', switchTo(MATH));
    await runs([], 'failed', switchTo({ ...MATH, ...other }));
    await runs([], 'passed', () => project.edit('case/math.ts', 'n * 7', 'n * 2'));
  },

  async 'a removed environment pragma'({ project, runner, given, runs }) {
    const pragma = `/** @${runner.name}-environment jsdom */`;
    await given({ [A]: expects('typeof document', `'object'`, pragma) });
    await runs([A], 'failed', () => project.edit(A, pragma, '/** */'));
  },

  async 'a fixture, a tested path and a listed folder'({ project, given, runs }) {
    const C = 'case/c.test.js';
    await given({
      'case/data/one.txt': '1',
      [A]: expects(`fs.readFileSync('case/data/one.txt', 'utf8')`, `'1'`, FS),
      [B]: expects(`fs.readdirSync('case/data').length`, 1, FS),
      [C]: expects(`fs.existsSync('case/flag')`, false, FS),
    });
    await runs([A], 'failed', () => project.write('case/data/one.txt', '2'));
    await runs([B], 'failed', () => project.write('case/data/two.txt', '2'));
    await runs([C], 'failed', () => project.write('case/flag', ''));
    assert.equal((await project.status()).totals.failed, 3);
  },

  async 'a new file that wins an import'({ project, given, runs }) {
    await given({
      'case/lib/index.js': 'export default 1;',
      [A]: expects('lib', 1, `import lib from './lib';`),
    });
    await runs([A], 'failed', () => project.write('case/lib.js', 'export default 2;'));
    await runs([], 'passed', () => project.remove('case/lib.js'));
  },

  async 'a new __mocks__ file'({ project, runner, given, runs }) {
    const imports = `import { get } from './api';\n${runner.mocks}.mock('./api');`;
    await given({
      'case/api.js': 'export const get = () => 1;',
      [A]: expects('get()', undefined, imports),
    });
    const add = () => project.write('case/__mocks__/api.js', 'export const get = () => 2;');
    await runs([A], 'failed', add);
  },

  async 'a regenerated package'({ project, given, runs }) {
    await given({
      'node_modules/generated/package.json': { main: 'index.js' },
      'node_modules/generated/index.js': 'exports.version = 1;',
      [A]: expects('generated.version', 1, `import generated from 'generated';`),
    });
    await runs([A], 'failed', () => project.edit('node_modules/generated/index.js', '1', '2'));
  },

  async 'a linked package'({ project, given, runs }) {
    fs.symlinkSync('../case/linked', project.path('node_modules/linked'));
    await given({
      'case/linked/package.json': { name: 'linked', main: 'main.js' },
      'case/linked/main.js': 'export const get = () => 1;',
      'case/linked/other.js': 'export const get = () => 3;',
      [A]: expects('get()', 1, `import { get } from 'linked';`),
    });
    await runs([A], 'failed', () => project.edit('case/linked/main.js', '1', '2'));
    await runs([], 'passed', () => project.edit('case/linked/main.js', '2', '1'));
    await runs([A], 'failed', () =>
      project.edit('case/linked/package.json', 'main.js', 'other.js'),
    );
  },

  async 'the target of a link comes and goes'({ project, given }) {
    await given({ 'case/real/kept.txt': '' });
    fs.symlinkSync('real/made.js', project.path('case/made.js'));
    fs.symlinkSync('../case/real/built', project.path('node_modules/built'));
    project.write('case/real/built.tmp/package.json', { name: 'built', main: 'main.js' });
    project.write('case/real/built.tmp/main.js', 'export default 2;');
    project.write(A, expects('made', 1, `import made from './made';`));
    project.write(B, expects('built', 2, `import built from 'built';`));
    await settleAs(project, 'failed');
    // With no `status --wait`, which looks at every input.
    const watch = await project.watch();
    const turns = async (path, status, action) => {
      const mark = watch.mark();
      action();
      await watch.waitFor({ type: 'run.finished', path, status }, mark);
    };
    const make = (text) => () => project.write('case/real/made.js', text);
    await turns(A, 'passed', make('export default 1;'));
    project.remove('case/real/made.js');
    await settleAs(project, 'failed');
    await turns(A, 'passed', make('export default 2 - 1;'));
    await turns(B, 'passed', () =>
      fs.renameSync(project.path('case/real/built.tmp'), project.path('case/real/built')),
    );
    await watch.stop();
  },

  async 'a source in a folder that a node_modules links to'({ project, given, runs }) {
    await given(MATH);
    fs.mkdirSync(project.path('case/app'));
    fs.symlinkSync('..', project.path('case/app/node_modules'));
    await settleAs(project, 'passed');
    await runs([A], 'failed', () => project.edit('case/math.ts', 'n * 2', 'n * 3'));
  },

  async 'an opaque test reruns after any change'({ project, given, runs }) {
    const imports = `import { execSync } from 'node:child_process';`;
    await given({
      'case/unseen.txt': '1',
      [A]: expects(`String(execSync('cat case/unseen.txt'))`, `'1'`, imports),
    });
    await runs([A], 'failed', () => project.write('case/unseen.txt', '2'));
  },

  async 'a test that writes into the project settles'({ project, given, runs }) {
    await given({
      [A]: `${FS}\ntest('writes', () => {
        fs.writeFileSync('case/out.txt', String(Math.random()));
        expect(fs.readFileSync('case/out.txt', 'utf8')).not.toBe('');
      });`,
    });
    const written = project.read('case/out.txt');
    await runs([], 'passed', () => project.write('case/unrelated.txt', ''));
    assert.equal(project.read('case/out.txt'), written);
  },

  async 'A to B to A during a run'({ t, project, given }) {
    const [beforeRead, afterRead] = [createGate(t), createGate(t)];
    await given({ 'case/word.txt': 'A' });
    const follower = await project.watch();
    const reads = expects(`fs.readFileSync('case/word.txt', 'utf8')`, `'B'`);
    project.write(A, FS + beforeRead.test + reads + afterRead.test);
    await follower.waitFor('test.finished');
    project.write('case/word.txt', 'B');
    await beforeRead.open();
    await follower.waitFor(({ titles, status }) => titles?.[0] === 'holds' && status === 'passed');
    project.write('case/word.txt', 'A');
    await afterRead.open();
    assert.equal((await settleAs(project, 'failed')).totals.failed, 1);
  },

  async 'the tests that ran the edit report first, provisionally'({ project, given }) {
    const slow = `test('is slow', () => new Promise((resolve) => setTimeout(resolve, 400)));\n`;
    await given({ ...MATH, [A]: PASSING + slow + MATH[A] });
    const follower = await project.watch();
    project.edit('case/math.ts', 'n * 2', 'n * 5');
    await follower.waitFor('batch.finished');
    const failures = follower.since(0, 'test.finished').filter(({ status }) => status === 'failed');
    assert.deepEqual(
      failures.map(({ titles, provisional }) => [titles[0], provisional]),
      [
        ['holds', true],
        ['holds', false],
      ],
    );
    assert.equal((await project.result(A)).tests.length, 3);
  },

  async 'a variable counts although the workers were started without it'({ project, given }) {
    await given({ [A]: expects(`process.env.TINT ?? 'none'`, `'none'`) });
    const codeWith = async (TINT) => (await project.ltrctl('run', { env: { TINT } })).code;
    assert.deepEqual([await codeWith('none'), await codeWith('red')], [0, 1]);
  },

  async 'variables count once they are read, and TZ always'({ project, given, runs }) {
    await given({
      [A]: expects('process.env.SHADE', undefined),
      [B]: expects('new Date(0).getHours()', 0),
    });
    const restartWith = (env) => () => project.ltrctl('restart', { env });
    await runs([], 'passed', restartWith({ UNREAD: '1' }));
    await runs([A], 'failed', restartWith({ SHADE: 'red' }));
    await runs([BYSTANDER, A, B], 'failed', restartWith({ TZ: 'Asia/Tokyo' }));
    assert.deepEqual(
      (await project.status()).failures.map(({ path }) => path),
      [B],
    );
  },
};

/** A config with a file that sets a global, and a global setup and teardown. */
const CONFIGURED = {
  jest: {
    config: `module.exports = { setupFiles: ['./one.js'], globalSetup: './up.js', globalTeardown: './down.js' };`,
    files: {
      'up.js': `module.exports = () => { process.env.PORT = '80'; };`,
      'down.js': `module.exports = () => { /* tear down */ };`,
    },
  },
  vitest: {
    config: `export default { test: { setupFiles: ['./one.js'], globalSetup: ['./up.js', './down.js'] } };`,
    files: {
      'up.js': `export const setup = () => { process.env.PORT = '80'; };`,
      'down.js': `export const teardown = () => { /* tear down */ };`,
    },
  },
};

for (const runner of runners) {
  test(`${runner.title}: inputs of a test`, async (suite) => {
    const options = { runner, files: { [BYSTANDER]: PASSING }, env: { TZ: 'UTC' } };
    const project = await serveGreen(suite, options);
    const runs = async (paths, status, action) =>
      assert.deepEqual(await ranAfter(project, status, action), paths);
    const given = async (files) => {
      fs.rmSync(project.path('case'), { recursive: true, force: true });
      for (const [path, content] of Object.entries(files)) project.write(path, content);
      await settleAs(project, 'passed');
    };
    for (const [title, play] of Object.entries(cases))
      await suite.test(title, (t) => play({ t, project, runner, given, runs }));
  });

  test(`${runner.title}: inputs of a project`, async (t) => {
    const { config, files } = CONFIGURED[runner.name];
    const project = await serveGreen(t, {
      runner,
      files: {
        ...files,
        [runner.configFile]: config,
        'one.js': 'globalThis.level = 1;',
        'two.js': 'globalThis.level = 2;',
        [A]: expects('`${level} ${process.env.PORT}`', `'1 80'`),
      },
    });
    const breakAndUndo = async (path, from, to) => {
      project.edit(path, from, to);
      const { failures } = await settleAs(project, 'failed');
      project.edit(path, to, from);
      await settleAs(project, 'passed');
      return failures.map(({ message }) => message).join('\n');
    };

    await t.test('the config', () => breakAndUndo(runner.configFile, 'one.js', 'two.js'));
    await t.test('a setup file', () => breakAndUndo('one.js', '1', '3'));
    await t.test('the global setup', () => breakAndUndo('up.js', '80', '81'));
    await t.test('a failing global teardown', async () => {
      // A plain run of Vitest 4 passes whatever its teardown throws.
      const [failure, message] =
        runner === vitest4
          ? ['process.exitCode = 7;', /exit code to 7/]
          : ['throw new Error("stuck");', /stuck/];
      assert.match(await breakAndUndo('down.js', '/* tear down */', failure), message);
    });
  });
}
