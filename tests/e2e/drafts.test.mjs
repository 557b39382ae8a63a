// Unsaved text runs for the editor that sent it, and leaves no mark anywhere else.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { runners } from '../support/project.mjs';
import { dial } from '../support/socket.mjs';
import { errorsOf, PASSING, serveGreen, settleAs, shop, until } from './common.mjs';

const statuses = ({ files }) => files.map(({ path, status }) => `${path} ${status}`).join(', ');

/** Sends a draft, and waits until these are the results that stand in. */
async function type(editor, path, text, expected) {
  const mark = editor.mark();
  editor.send({ type: 'draft', path, text });
  const fits = (message) => message.type === 'drafted' && statuses(message) === expected;
  return (await editor.waitFor(fits, mark)).files;
}

for (const runner of runners) {
  test(`${runner.title}: unsaved text`, async (t) => {
    const config = runner.configFile.endsWith('.cjs')
      ? 'module.exports = {};'
      : 'export default {};';
    const project = await serveGreen(t, {
      runner,
      files: { ...shop, [runner.configFile]: config },
    });
    const [editor, other] = [await dial(project), await dial(project)];
    const { lastBatch } = await project.status();
    const log = project.read('.livetest/run.log');
    const wrongPrice = shop['src/price.js'].replace('3', '4');

    await t.test('of a source reruns the tests that it reaches', async () => {
      const expected = 'src/cart.test.js failed, src/price.test.js failed';
      const [cart] = await type(editor, 'src/price.js', wrongPrice, expected);
      assert.deepEqual(
        cart.tests.map(({ status }) => status),
        ['failed', 'passed'],
      );
      assert.match(errorsOf(cart), /12/);
    });

    await t.test('is seen by nobody else', async () => {
      assert.deepEqual((await settleAs(project, 'passed')).lastBatch, lastBatch);
      assert.deepEqual(other.since(0, 'drafted'), []);
      assert.equal(project.read('.livetest/run.log'), log);
    });

    await t.test('runs again after a save of another file', async () => {
      const mark = editor.mark();
      project.edit('src/cart.test.js', 'toBe(9)', 'toBe(12)');
      const expected = 'src/cart.test.js passed, src/price.test.js failed';
      await editor.waitFor((message) => message.files && statuses(message) === expected, mark);
      await settleAs(project, 'failed');
      project.edit('src/cart.test.js', 'toBe(12)', 'toBe(9)');
      await type(editor, 'src/price.js', undefined, '');
      await settleAs(project, 'passed');
    });

    await t.test('of a test file has its own tests and lines', async () => {
      const text = `\n\ntest('new é', () => expect(1).toBe(2));\n`;
      const [file] = await type(editor, 'src/greet.test.js', text, 'src/greet.test.js failed');
      assert.deepEqual(
        file.tests.map(({ titles, line, errors }) => [titles, line, errors[0].frames[0].line]),
        [[['new é'], 3, 3]],
      );
    });

    await t.test('that loops for ever gives way to the next', async () => {
      await type(editor, 'src/greet.test.js', 'for (;;);', 'src/greet.test.js pending');
      const text = `test('ends', () => {});`;
      await type(editor, 'src/greet.test.js', text, 'src/greet.test.js passed');
    });

    await t.test('is stopped before it writes', async () => {
      const text = `import fs from 'node:fs'; test('writes', () => fs.rmSync('src/greet.js'));`;
      await type(editor, 'src/greet.test.js', text, '');
      assert.ok(project.exists('src/greet.js'));
    });

    await t.test('of a config does not run, since a host could not be stopped', async () => {
      const text = `import('node:fs').then((fs) => fs.rmSync('src/greet.js')); ${config}`;
      editor.send({ type: 'draft', path: runner.configFile, text });
      await type(editor, 'src/greet.test.js', PASSING, 'src/greet.test.js passed');
      assert.ok(project.exists('src/greet.js'));
    });

    await t.test('leaves with its editor, and the stored verdicts are right', async () => {
      const folder = project.path('.livetest/drafts');
      assert.equal(fs.readdirSync(folder).length, 1);
      await editor.stop();
      await until(
        () => fs.readdirSync(folder).length === 0,
        () => 'a draft is left',
      );
      project.write('src/price.js', wrongPrice);
      await settleAs(project, 'failed');
      assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
      await project.stop();
      assert.deepEqual(project.processes(), []);
    });
  });
}

const GENERATE = `const fs = require('node:fs');
  module.exports = (code, file) => {
    if (!file.endsWith('price.js')) return code;
    const folder = file.replace('src/price.js', 'node_modules/.made/' + code.length);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(folder + '/new', code);
    fs.renameSync(folder + '/new', folder + '/../last');
    if (code.includes('unsaved')) {
      fs.appendFileSync(file.replace('price', 'greet'), 'half typed');
      fs.rmSync(file.replace('price', 'greet.test'));
      fs.promises.writeFile(file + '.d.ts', code);
    }
    return fs.readFileSync(folder + '/../last', 'utf8');
  };`;

const GENERATING = {
  'jest.config.cjs': `module.exports = { transform: { js$: '<rootDir>/transform.cjs' } };`,
  'transform.cjs': `const babel = require('babel-jest').createTransformer({ presets: ['@babel/preset-env'], targets: { node: 'current' } });
    exports.process = (code, file, options) => babel.process(require('./generate.cjs')(code, file), file, options);`,
};
const GENERATING_IN_VITE = `import { createRequire } from 'node:module';
  const transform = createRequire(import.meta.url)('./generate.cjs');
  export default { plugins: [{ name: 'generate', transform }], test: { globals: true } };`;

for (const runner of runners) {
  test(`${runner.title}: what a transformer writes of unsaved text stays off the disk`, async (t) => {
    const config = runner.configFile.endsWith('.cjs')
      ? GENERATING
      : { [runner.configFile]: GENERATING_IN_VITE };
    const project = await serveGreen(t, {
      runner,
      files: { ...shop, ...config, 'generate.cjs': GENERATE },
    });
    const onDisk = () => [
      fs.readdirSync(project.path('src')),
      fs.readdirSync(project.path('node_modules/.made')),
      project.read('node_modules/.made/last'),
      project.read('src/greet.js'),
    ];
    const before = onDisk();
    const editor = await dial(project);
    const text = `${shop['src/price.js'].replace('3', '4')} // unsaved`;
    const [, price] = await type(
      editor,
      'src/price.js',
      text,
      'src/cart.test.js failed, src/price.test.js failed',
    );
    assert.equal(price.tests[0].status, 'failed');
    assert.deepEqual(onDisk(), before);
    await editor.stop();
    await until(
      () => fs.readdirSync(project.path('.livetest/drafts')).length === 0,
      () => 'something is left',
    );
  });
}
