// --staged judges the index, and leaves the tree, the index and the stash alone.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { jest30 as runner } from '../support/project.mjs';
import { createRepository, installHook, must, run } from './support.mjs';

function stateOf(project) {
  const index = fs.readFileSync(project.path('.git/index'), 'hex');
  return [
    index,
    project.git('--no-optional-locks', 'status', '--porcelain=2'),
    project.read('src/cart.js'),
  ];
}

test('the index is judged, not the tree', async (t) => {
  const files = {
    'lib/package.json': { name: 'lib', main: 'index.js' },
    'lib/index.js': 'module.exports = 1;',
    'src/lib.test.js': `test('lib', () => expect(require('lib')).toBe(1));`,
  };
  const project = await createRepository(t, { runner, files });
  fs.symlinkSync(project.path('lib'), project.path('node_modules/lib'));
  await must(project, 'run');
  const step = (title, body) =>
    t.test(title, async () => {
      await body();
      project.git('reset', '--hard');
      project.git('clean', '-fd');
    });
  const stage = (path, from, to) => {
    project.edit(path, from, to);
    project.git('add', path);
  };

  await step('a staged bug fails although the tree mends it, and the rest is reused', async () => {
    stage('src/cart.js', 'a + b', 'a - b');
    project.edit('src/cart.js', 'a - b', 'a + b');
    const before = stateOf(project);
    assert.deepEqual(await run(project, '--staged'), { code: 1, ran: ['total'] });
    assert.deepEqual(stateOf(project), before);
    assert.equal((await project.status()).status, 'passed');
  });

  await step('an unstaged bug, even in a linked package, does not count', async () => {
    stage('src/cart.js', 'a + b', 'b + a');
    stage('lib/index.js', '1', '2 - 1');
    project.edit('src/cart.js', 'b + a', 'b - a');
    project.edit('lib/index.js', '2 - 1', '2');
    project.remove('src/name.js');
    const { files: affected } = (await must(project, 'affected', '--staged', '--json')).json;
    assert.deepEqual(
      affected.map(({ path }) => path),
      ['src/lib.test.js', 'src/total.test.js'],
    );
    assert.deepEqual(await run(project, '--staged'), { code: 0, ran: ['lib', 'total'] });
    assert.deepEqual(await run(project, '--staged'), { code: 0, ran: [] });
  });

  await step('a file that was not added is missing', async () => {
    project.write('src/word.js', `export const word = 'shop';`);
    stage('src/name.js', `export const name = 'shop';`, `export { word as name } from './word';`);
    assert.deepEqual(await run(project, '--staged'), { code: 1, ran: ['name'] });
    project.git('add', 'src/word.js');
    assert.deepEqual(await run(project, '--staged'), { code: 0, ran: ['name'] });
  });

  await step('an edit that git is told to overlook does not count', async () => {
    stage('src/name.js', 'shop', 'store');
    for (const mark of ['assume-unchanged', 'skip-worktree']) {
      project.git('update-index', `--${mark}`, 'src/name.js');
      project.write('src/name.js', `export const name = 'shop';`);
      assert.deepEqual(await run(project, '--staged'), { code: 1, ran: ['name'] });
      project.git('update-index', `--no-${mark}`, 'src/name.js');
    }
  });

  await step('a large ignored file is no link to that of the tree', async () => {
    project.write('dist/dev.sqlite', '');
    fs.truncateSync(project.path('dist/dev.sqlite'), 65 << 20);
    stage('src/name.js', 'shop', 'store');
    project.write('unstaged', '');
    await must(project, 'affected', '--staged');
    assert.equal(fs.statSync(project.path('dist/dev.sqlite')).nlink, 1);
    project.remove('dist');
  });

  await step("a test that rewrites an installed file leaves the tree's alone", async () => {
    const installed = 'node_modules/notes/seen.txt';
    project.write(installed, 'before');
    const rewrite = `require('fs').writeFileSync('${installed}', 'after')`;
    project.write('src/rewrite.test.js', `test('rewrites', () => ${rewrite});`);
    project.git('add', 'src/rewrite.test.js');
    project.write('unstaged', '');
    assert.ok((await run(project, '--staged')).ran.includes('rewrite'));
    assert.equal(project.read(installed), 'before');
  });

  await step('a hook sees the index of a partial commit', async () => {
    installHook(project);
    project.edit('src/cart.js', 'a + b', 'b + a');
    stage('src/name.js', 'shop', 'store');
    assert.throws(() => project.git('commit', '-m', 'no', 'src/name.js'), /Command failed/);
    project.git('commit', '-m', 'yes', 'src/cart.js');
    assert.equal(project.git('status', '--porcelain'), 'M  src/name.js\n');
  });
});
