// What a save reruns under node:test, however its modules are loaded.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ranAfter, serveGreen } from '../../e2e/common.mjs';
import { nodeTest, nodeTestTsx } from '../../support/project.mjs';
import { checkSetup } from '../../support/setup.mjs';
import { ADDS, BREAK_ADD, commonJs, esm, HALVES, MAJOR, money } from './fixture.mjs';

const importing = (specifier, extension) => ({
  [`add.test.${extension}`]: esm(`import { add } from '${specifier}';\n${ADDS}`),
  [`half.test.${extension}`]: esm(`import { half } from '${specifier}';\n${HALVES}`),
});

const assertRuns = async (project, paths, status, action) =>
  assert.deepEqual(await ranAfter(project, status, action), paths);

test('ES modules: a save reruns those who ran the function, parked from the second on', async (t) => {
  const project = await checkSetup(t, {
    runner: nodeTest,
    files: { 'money.mjs': money.esm, ...importing('./money.mjs', 'mjs') },
    env: { LTR_RUNG: 'parked' },
    edit: { path: 'money.mjs', ...BREAK_ADD },
    fails: ['add.test.mjs'],
  });
  const { stdout } = await project.ltrctl('why', 'money.mjs:5');
  assert.match(stdout, /half\.test\.mjs/);
  assert.doesNotMatch(stdout, /add\.test\.mjs/);

  const events = await project.watch();
  project.edit('money.mjs', 'a - b', 'b + a');
  await events.waitFor({ type: 'run.parked', path: 'add.test.mjs' });
  const mark = events.mark();
  project.edit('money.mjs', 'return b + a', "\n  throw new Error('no sum')");
  const { result } = await events.waitFor('batch.finished', mark);
  assert.equal(result.timing.rung, 'parked');
  const [{ path, line }] = (await project.result('add.test.mjs')).tests[0].errors[0].frames;
  assert.deepEqual([path, line], ['money.mjs', 3]);
});

test('CommonJS: by function too, but for a test that reads the source', async (t) => {
  const project = await checkSetup(t, {
    runner: nodeTest,
    script: 'node --test test/*.*js',
    files: {
      'money.js': `${money.commonJs}function idle() { exports.later = 1; }\n`,
      'test/add.js': commonJs(`const { add } = require('../money');\n${ADDS}`),
      'test/half.mjs': esm(`import { half, later } from '../money.js';\n${HALVES}`),
      'test/text.js': commonJs(`require('../money');
test('reads', () => assert.match(require('node:fs').readFileSync('money.js', 'utf8'), /a \\+ b/));`),
    },
    edit: { path: 'money.js', ...BREAK_ADD },
    covered: { by: ['test/add.js'] },
    fails: ['test/add.js', 'test/text.js'],
  });
  await assertRuns(project, [], 'passed', () => project.edit('money.js', 'a - b', 'a + b'));

  await t.test('a file that the glob finds runs alone', () =>
    assertRuns(project, ['test/new.js'], 'passed', () => project.write('test/new.js', '')),
  );
  await t.test('a function that never runs can take an export away', async () => {
    project.edit('money.js', 'exports.later', 'exports.other');
    const { failures } = await project.settle();
    assert.deepEqual(
      failures.map(({ path }) => path),
      ['test/half.mjs'],
    );
  });
});

test('a module that a hook changes counts by its bytes, and hooks on a thread by all', async (t) => {
  const project = await serveGreen(t, {
    runner: nodeTest,
    files: {
      'word.js': `exports.word = () => 'WORD';\n`,
      'hook.test.js': commonJs(`const { _compile } = module.constructor.prototype;
module.constructor.prototype._compile = function (text, path) {
  return _compile.call(this, text.replace('WORD', 'hooked'), path);
};
test('is hooked', () => assert.equal(require('./word.js').word(), 'hooked'));`),
      'hooks.mjs': '',
      'thread.test.mjs': `(await import('node:module')).register('./hooks.mjs', import.meta.url);`,
    },
  });
  await assertRuns(project, ['thread.test.mjs'], 'passed', () => project.write('notes.txt', ''));
  await assertRuns(project, ['hook.test.js', 'thread.test.mjs'], 'failed', () =>
    project.edit('word.js', 'WORD', 'other'),
  );
});

test('a mocked module leaves the others their selection', (t) =>
  checkSetup(t, {
    runner: nodeTest,
    script: 'node --experimental-test-module-mocks --test',
    files: {
      'money.mjs': `import { rate } from './rate.mjs';\n${money.esm}export const taxed = () => rate;`,
      'rate.mjs': 'export const rate = 1;',
      'add.test.mjs': importing('./money.mjs', 'mjs')['add.test.mjs'],
      'mock.test.mjs': esm(`mock.module('./rate.mjs', { namedExports: { rate: 2 } });
const { taxed } = await import('./money.mjs');
test('is mocked', () => assert.equal(taxed(), 2));`),
    },
    edit: { path: 'money.mjs', ...BREAK_ADD },
    fails: ['add.test.mjs'],
  }));

const typed = (more) => ({
  files: { 'src/money.ts': money.typed, ...more },
  edit: { path: 'src/money.ts', ...BREAK_ADD },
  missed: "console.log('idle')",
  fails: ['add.test.ts'],
});

const assertTypesAreIdle = (project) =>
  assertRuns(project, ['add.test.ts'], 'passed', () => {
    project.write(
      'src/money.ts',
      money.typed.replace('a + b', 'b + a').replace('(a: number)', '(a: any)'),
    );
  });

test("Node's own stripping of types", { skip: MAJOR < 22 }, async (t) => {
  const options = typed({
    ...importing('./src/money.ts', 'ts'),
    'twice.cts': 'module.exports = (n: number) => n * 2;',
    'twice.test.cts': commonJs(
      `test('doubles', () => assert.equal(require('./twice.cts')(2 as number), 4));`,
    ),
  });
  const script = 'node --experimental-strip-types --test';
  await assertTypesAreIdle(await checkSetup(t, { runner: nodeTest, script, ...options }));
});

for (const type of ['module', 'commonjs']) {
  test(`tsx, in a package of the type ${type}`, async (t) => {
    const tsconfig = (folder) => ({ compilerOptions: { paths: { '@/*': [`./${folder}/*`] } } });
    const project = await checkSetup(t, {
      runner: nodeTestTsx,
      script: type === 'module' ? nodeTestTsx.script : 'tsx --test *.test.ts',
      manifest: { type },
      ...typed({ ...importing('@/money', 'ts'), 'tsconfig.json': tsconfig('src') }),
    });
    const [failed] = (await project.result('add.test.ts')).tests;
    assert.deepEqual([failed.line, failed.errors[0].frames[0].line], [3, 3]);
    await assertTypesAreIdle(project);

    const both = ['add.test.ts', 'half.test.ts'];
    await assertRuns(project, both, 'failed', () =>
      project.write('tsconfig.json', tsconfig('lib')),
    );
    await assertRuns(project, both, 'passed', () => project.write('lib/money.ts', money.typed));
  });
}
