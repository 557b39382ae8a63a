// When a service runs for editors, and what they show without one.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createGate } from '../../../e2e/common.mjs';
import { createProject, jest30 } from '../../../support/project.mjs';
import { CART, CART_TEST, closeEditor, diagnosed, files, openEditor, settle } from './support.mjs';

const ownViews = true;

function shop(t, more) {
  return createProject(t, { runner: jest30, files: { ...files, ...more } });
}

function attachment(editor, wanted) {
  return editor.until(() => editor.state?.attachment === wanted);
}

function outline(nodes = []) {
  return nodes.map(({ title, state, children }) => [title, state, ...outline(children)]);
}

/** The lock on the root lasts as long as any supervisor does. */
function awaitNoSupervisor(project) {
  execFileSync('flock', ['--timeout', '60', project.root, 'true']);
}

test('nothing runs or is written before the first start, yet the tree shows', async (t) => {
  const config = `require('fs').writeFileSync(__dirname + '/../ran', ''); module.exports = {};`;
  const project = await shop(t, { 'jest.config.cjs': config });
  const editor = await openEditor(project, { ownViews });
  const file = await editor.until(() => editor.tree.get(CART_TEST));
  assert.deepEqual([file.project, file.runner], ['root', 'jest']);
  assert.deepEqual(outline(file.children), [
    ['cart', 'unknown', ['adds *😀*', 'unknown'], ['keeps %i', 'unknown']],
  ]);
  assert.equal(await editor.about(CART, 'hover', { position: { line: 3, character: 0 } }), null);
  await assert.rejects(editor.request('livetest/request', { type: 'list' }), { data: { code: 4 } });
  assert.deepEqual([project.exists('.livetest'), project.exists('../ran')], [false, false]);

  const { id } = file.children[0].children[0];
  assert.equal((await editor.execute('run', { ids: [id] })).totals.passed, 1);
  assert.equal(editor.tree.get(CART_TEST).children[0].children[0].state, 'passed');
  assert.deepEqual([editor.state.attachment, editor.state.started], ['detached', false]);
  const { tests } = await editor.request('livetest/results', { id });
  assert.equal(tests[0].output[0].text, 'sum 3');
  await closeEditor(editor);
  awaitNoSupervisor(project);
});

test('a service that editors started leaves with the last, and returns with the next', async (t) => {
  const project = await shop(t);
  const first = await openEditor(project, { ownViews });
  const link = join(project.outside, 'link');
  fs.symlinkSync(project.root, link);
  const second = await openEditor(project, { ownViews }, link);
  await first.execute('start');
  await attachment(second, 'attached');
  await project.settle();

  await closeEditor(first);
  project.edit(CART, 'a + b', 'a + b + 1');
  await diagnosed(second, CART_TEST, 1);
  await settle(project, second);
  assert.deepEqual(outline(second.tree.get(CART_TEST).children), [
    [
      'cart',
      'failed',
      ['adds *😀*', 'failed'],
      ['keeps %i', 'passed', ['keeps 4', 'passed'], ['keeps 5', 'passed']],
    ],
  ]);
  const watcher = await project.watch();
  await second.hangUp();
  await watcher.waitFor('daemon.stopped');
  awaitNoSupervisor(project);

  const wary = await openEditor(project, { ownViews, trusted: false });
  await wary.until(() => wary.tree.has(CART_TEST));
  await assert.rejects(wary.execute('start'), /not trusted/);
  assert.equal((await project.status()).state, 'stopped');

  const next = await openEditor(project, { ownViews });
  await attachment(next, 'attached');
  await next.execute('stop');
  assert.deepEqual([next.state.attachment, next.state.started], ['detached', false]);
  assert.equal(next.state.problem, undefined);
  assert.equal(next.diagnostics.get(CART_TEST).length, 1);
  assert.equal(wary.state.attachment, 'detached');
  await Promise.all([next, wary].map(closeEditor));
});

test('a run in a terminal outlasts the last editor', async (t) => {
  const gate = createGate(t);
  const project = await shop(t, { 'gate.test.js': gate.test });
  project.write('livetest.config.json', { manual: ['gate.test.js'] });
  const editor = await openEditor(project);
  await editor.execute('start');
  const watcher = await project.watch();
  const run = project.ltrctl('run', 'gate.test.js', '--json');
  await watcher.waitFor({ type: 'test.finished', path: 'gate.test.js' });

  await closeEditor(editor);
  assert.equal((await project.status()).source, 'daemon');
  await gate.open();
  const { code, json } = await run;
  assert.deepEqual([code, json.totals.passed], [0, 2]);
  await watcher.waitFor('daemon.stopped');
  awaitNoSupervisor(project);
});

test("`ltrctl start --detach` makes an editor's service stay", async (t) => {
  const project = await createProject(t, { files });
  const editor = await openEditor(project);
  await editor.execute('start');
  await project.start();
  await closeEditor(editor);
  assert.equal((await project.status()).source, 'daemon');
});

test('an editor follows a service through its restarts, and leaves it running', async (t) => {
  const project = await shop(t);
  const editor = await openEditor(project, { ownViews });
  await attachment(editor, 'detached');
  await project.start();
  await attachment(editor, 'attached');

  const { pid } = (await project.ltrctl('restart', '--json')).json;
  await editor.until(() => editor.state.status.pid === pid);
  await project.ltrctl('stop', '--force');
  assert.match(await editor.until(() => editor.state.problem), /ended abruptly/);
  await project.start();
  await attachment(editor, 'attached');
  await settle(project, editor);

  await editor.execute('pause');
  assert.equal(editor.state.status.state, 'paused');
  project.edit(CART, 'a + b', 'b + a');
  editor.about(CART, 'didSave');
  await editor.until(() => editor.state.stale.includes(CART) && editor.tree.get(CART_TEST).stale);
  await editor.execute('resume');
  await settle(project, editor);
  assert.deepEqual([editor.state.stale, editor.tree.get(CART_TEST).stale], [[], undefined]);

  const query = { scope: { targets: [CART] } };
  const { coverage } = await editor.request('livetest/request', { type: 'coverage', query });
  assert.equal(coverage.files[0].path, CART);
  project.remove(CART_TEST);
  await editor.until(() => editor.tree.size === 0);
  await closeEditor(editor);
  assert.equal((await project.status()).source, 'daemon');
});

test('a broken config is told, and a runner that is missing shows in package.json', async (t) => {
  const project = await createProject(t, { runner: jest30, files, install: false });
  project.write('livetest.config.json', { concurency: 1 });
  const editor = await openEditor(project);
  await assert.rejects(editor.execute('start'), { message: /concurency/, data: { code: 3 } });
  project.remove('livetest.config.json');
  project.write('.livetest/daemon.json', { pid: 0, socket: 'of a service that died' });
  await editor.execute('stop');
  await editor.execute('start');
  assert.match((await diagnosed(editor, 'package.json', 1))[0].message, /jest/i);
  assert.match((await editor.request('livetest/report')).report, /^#/);
  assert.equal(await editor.quit(), 0);
  assert.equal(editor.stderr, 'Removed the record of a service that had died.\n');
});
