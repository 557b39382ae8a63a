// What an editor is shown, and what its commands do.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { createProject, runners } from '../../../support/project.mjs';
import { dial } from '../../../support/socket.mjs';
import {
  CART,
  CART_TEST,
  closeEditor,
  diagnosed,
  files,
  openEditor,
  settle,
  spanned,
  startServer,
  WHOLE,
} from './support.mjs';

for (const runner of runners) {
  describe(runner.title, () => {
    let project, editor;
    const hints = async (path) =>
      (await editor.about(path, 'inlayHint', WHOLE)).map(({ position, label }) => [
        position.line,
        label.replace(/\d+ms|[\d.]+s\b/, 'TIME'),
      ]);
    const hover = async (line) =>
      (await editor.about(CART, 'hover', { position: { line, character: 4 } }))?.contents.value;
    const reload = (path) =>
      editor.about(path, 'didChange', { contentChanges: [{ text: project.read(path) }] });
    const save = async (path, from, to) => {
      project.edit(path, from, to);
      reload(path);
      editor.about(path, 'didSave');
      await settle(project, editor);
    };

    before(async () => {
      project = await createProject(null, { runner, files });
      editor = await openEditor(project);
      await editor.execute('start');
      await settle(project, editor);
    });
    after(() => closeEditor(editor).finally(() => project.dispose()));

    test('the first run has shown its progress', () => {
      const told = editor.events.filter(({ method }) => method === '$/progress');
      assert.equal(told[0].params.value.kind, 'begin');
      assert.deepEqual(told.at(-1).params.value, { kind: 'end', message: '3 passed' });
    });

    test('hints give durations and logged values, and follow unsaved edits', async () => {
      assert.deepEqual(await hints(CART_TEST), [
        [3, '✓ TIME'],
        [4, '✓ TIME'],
      ]);
      assert.deepEqual(await hints(CART), [[4, 'sum 3 | sum 4 | sum 5']]);
      editor.type(CART, 0, 0, '// one\n// two\n');
      assert.deepEqual(await hints(CART), [[6, 'sum 3 | sum 4 | sum 5']]);
      editor.type(CART, 6, 15, 'total', 3);
      assert.deepEqual(await hints(CART), []);
      reload(CART);
    });

    test('a saved comment moves a logged value, and reruns nothing', async () => {
      const { batch } = await project.result(CART_TEST);
      await save(CART, 'type Prices', '// Cents.\ntype Prices');
      assert.equal((await project.result(CART_TEST)).batch, batch);
      assert.deepEqual(await hints(CART), [[5, 'sum 3 | sum 4 | sum 5']]);
      await save(CART, '// Cents.\n', '');
    });

    test('the hover names the covering tests and the missed branches', async () => {
      editor.type(CART, 0, 0, '// unsaved\n');
      const text = await hover(7);
      assert.match(
        text,
        /^Covered by 3 tests:\n\n- ✓ src\/cart.test.ts › cart › adds \\\*😀\\\*\n/,
      );
      assert.match(text, /Branches never taken:\n\n- the value after \?, at line 8, column 19$/);
      assert.equal(await hover(0), undefined);
      reload(CART);
    });

    test('a failure shows at its assertion, in UTF-16 units, and an undo clears it', async () => {
      await save(CART, 'sum - coupon : sum', 'sum - coupon : sum + 1');
      const [failure] = await diagnosed(editor, CART_TEST, 1);
      assert.equal(spanned(files[CART_TEST], failure.range), 'toBe(3); });');
      assert.match(failure.message, /3[^]*4[^]*Fails: cart › adds \*😀\*$/);

      editor.type(CART_TEST, 3, 0, '\r\n  ');
      await editor.until(() => editor.diagnostics.get(CART_TEST)[0].range.start.line === 4);
      const moved = editor.diagnostics.get(CART_TEST)[0].range.start;
      assert.equal(moved.character, failure.range.start.character + 2);
      reload(CART_TEST);

      await save(CART, 'sum + 1', 'sum');
      assert.deepEqual(editor.diagnostics.get(CART_TEST), []);
    });

    test('a throw also shows where it happened, once for all its tests', async () => {
      await save(CART, 'sum < 0', 'sum > 3');
      const [thrown] = await diagnosed(editor, CART, 1);
      assert.match(spanned(project.read(CART), thrown.range), /^(throw )?new Error/);
      assert.match(thrown.message, /below zero 😀é\n\nFails: cart › keeps 4, and 1 more$/);
      const [call] = await diagnosed(editor, CART_TEST, 1);
      assert.equal(call.range.start.line, 5);
      assert.deepEqual(call.relatedInformation[0].location, {
        uri: editor.uri(CART),
        range: thrown.range,
      });
      await save(CART, 'sum > 3', 'sum < 0');
      assert.deepEqual(editor.diagnostics.get(CART), []);
    });

    test('lenses run and debug just their tests, also below unsaved lines', async () => {
      editor.type(CART_TEST, 0, 0, '\n\n\n');
      const lenses = await editor.about(CART_TEST, 'codeLens');
      assert.deepEqual(
        lenses.map(({ range, command }) => `${range.start.line} ${command.title}`),
        ['5 Run', '5 Debug', '6 Run', '6 Debug', '6 Timeline', '7 Run', '7 Debug'],
      );
      const click = ({ command }) => editor.request('workspace/executeCommand', command);
      assert.equal((await click(lenses[5])).totals.passed, 2);
      assert.match((await click(lenses[3])).args.join(' '), /adds/);
      const { ids } = lenses[2].command.arguments[0];
      const several = { ids: [...ids, ...lenses[5].command.arguments[0].ids] };
      await assert.rejects(editor.execute('debug', several), /choose one/);
      reload(CART_TEST);
    });

    test('unsaved text runs for the editor that asks for it, and for no other', async () => {
      const typist = await openEditor(project, { runOnType: true });
      typist.type(CART, 0, 0, '// unsaved\n');
      typist.type(CART, 6, files[CART].split('\n')[5].indexOf('< 0'), '> 3', 3);
      const [thrown] = await diagnosed(typist, CART, 1);
      assert.equal(thrown.range.start.line, 6);
      assert.equal((await project.settle()).status, 'passed');
      assert.deepEqual(editor.diagnostics.get(CART) ?? [], []);
      typist.about(CART, 'didClose');
      await diagnosed(typist, CART_TEST, 0);
      await closeEditor(typist);
    });

    test('a NUL hides nothing after it, saved or not', async () => {
      const path = 'src/nul.test.js';
      project.write(path, "// \0\ntest('nul', () => expect(`\0`.charCodeAt(0)).toBe(0));\n");
      await settle(project, editor);
      assert.equal((await project.result(path)).status, 'passed');
      const typist = await openEditor(project, { runOnType: true });
      typist.about(path, 'didOpen', { text: project.read(path) });
      typist.type(path, 1, project.read(path).split('\n')[1].lastIndexOf('0'), '7/*\0*/', 1);
      const [failure] = await diagnosed(typist, path, 1);
      assert.equal(failure.range.start.line, 1);
      assert.match(failure.message, /expected \+0 to be 7|Received: 0/);
      await closeEditor(typist);
      project.remove(path);
      await settle(project, editor);
    });

    test('an editor gets only what it has said that it takes', async () => {
      const plain = startServer(project);
      plain.response = { error: { code: -32603, message: 'no' } };
      await plain.initialize({}, { window: { workDoneProgress: true } });
      plain.about(CART, 'didOpen', { text: project.read(CART) });
      const [action] = await plain.about(CART, 'codeAction', { ...WHOLE, context: {} });
      assert.match(action.command, /^livetest\./);
      await plain.execute('start');
      project.write('src/waits.test.js', `test('waits', () => new Promise(() => {}), 200000);`);
      await plain.waitFor({ method: 'window/workDoneProgress/create' });
      await plain.execute('pause');
      assert.deepEqual(
        plain.events.filter(({ method }) => method === '$/progress'),
        [],
      );

      const run = plain.execute('resume');
      await Promise.all([plain.request('shutdown'), run]);
      plain.notify('exit', []);
      assert.equal(await plain.closed, 0);
      project.remove('src/waits.test.js');
      await settle(project, editor);
    });

    test('after a save, the service tells only of the files that it reached', async () => {
      project.write('src/other.test.js', `test('other', () => {});`);
      await project.settle();
      const client = await dial(project);
      const results = (request) => {
        const reply = client.waitFor('results', client.mark());
        client.send({ type: 'results', scope: {}, brief: true, ...request });
        return reply;
      };
      const paths = (reply) => reply.results.files.map(({ path }) => path);
      const whole = await results();
      assert.deepEqual(paths(whole), [CART_TEST, 'src/other.test.js']);
      await save(CART, 'a + b', 'b + a');
      const part = await results({ since: whole.mark, paths: ['src/no.test.js'] });
      assert.deepEqual(
        [part.partial, paths(part), part.gone],
        [true, [CART_TEST], ['src/no.test.js']],
      );
      project.remove('src/other.test.js');
      await project.settle();
      const relisted = await results({ since: part.mark });
      assert.deepEqual([!!relisted.partial, paths(relisted)], [false, [CART_TEST]]);
      await client.stop();
    });

    test('a code action updates a snapshot', async () => {
      await save(CART_TEST, 'toBe(3)', 'toMatchInlineSnapshot(`7`)');
      const [{ range }] = await diagnosed(editor, CART_TEST, 1);
      const [action] = await editor.about(CART_TEST, 'codeAction', { range, context: {} });
      assert.equal(action.title, 'Update the snapshot');
      const ofKind = (kind) =>
        editor.about(CART_TEST, 'codeAction', { range, context: { only: [kind] } });
      assert.deepEqual([await ofKind('quickfix'), await ofKind('source.fixAll')], [[action], []]);
      await editor.request('workspace/executeCommand', action.command);
      assert.match(project.read(CART_TEST), /toMatchInlineSnapshot\(`3`\)/);
      await settle(project, editor);
      assert.deepEqual(editor.diagnostics.get(CART_TEST), []);
    });
  });
}
