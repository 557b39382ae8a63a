// What a save reruns under node:test, where hooks, mocks or a transform stand before V8.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { serveGreen } from '../../e2e/common.mjs';
import { nodeTest, nodeTestTsx } from '../../support/project.mjs';
import { checkSetup } from '../../support/setup.mjs';
import { assertRuns, BREAK_ADD, commonJs, esm, importing, MAJOR, money } from './fixture.mjs';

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
