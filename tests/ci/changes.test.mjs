// --base and --dirty.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { jest30 as runner } from '../support/project.mjs';
import { checkOut, createRepository, must, run } from './support.mjs';

test('a branch answers for what it changed', async (t) => {
  const files = {
    'package-lock.json': '{}',
    'src/old.test.js': `test('old', () => expect(1).toBe(2));`,
    'src/built.test.js': `test('built', () => expect(require('../dist/built')).toBe(1));`,
    'dist/built.js': 'module.exports = 1;',
    'src/list.test.js': `test('list', () => expect(require('fs').readdirSync('data')).toEqual(['a']));`,
    'data/a': '',
  };
  const project = await createRepository(t, { runner, files });
  project.git('switch', '-c', 'branch');
  const step = (title, body) =>
    t.test(title, async () => {
      await body();
      project.git('reset', '--hard', 'main');
      project.git('clean', '-fd');
    });
  const failsTwice = async (name, ...args) => {
    assert.deepEqual(await run(project, ...args), { code: 1, ran: [name] });
    assert.deepEqual(await run(project, ...args), { code: 1, ran: [name] });
  };

  await step('without changes nothing runs', async () => {
    assert.deepEqual(await run(project, '--base', 'main'), { code: 0, ran: [] });
  });

  await step('without traces all runs, and an old failure does not count', async () => {
    project.edit('src/cart.js', 'a + b', 'b + a');
    project.commit();
    const { code, ran } = await run(project, '--base', 'main');
    assert.deepEqual({ code, count: ran.length }, { code: 0, count: 6 });
    assert.deepEqual(await run(project, '--base', 'main'), { code: 0, ran: [] });
    assert.equal((await must(project, 'run', '--dirty', '--json')).json.totals.files, 0);
  });

  await step('a rename fails the test of the old name', async () => {
    project.edit('src/cart.js', 'a + b', 'b + a');
    project.git('mv', 'src/name.js', 'src/nämé.js');
    project.commit();
    const { files: affected } = (await must(project, 'affected', '--base', 'main', '--json')).json;
    assert.ok(affected.some(({ path }) => path === 'src/name.test.js'));
    await failsTwice('name', '--base', 'main');
  });

  await step('a new folder counts for the test that lists its parent', async () => {
    project.edit('src/cart.js', 'a + b', 'b + a');
    project.write('data/b/c', '');
    await failsTwice('list', '--dirty');
  });

  await step("a build's output may follow from any change", async () => {
    project.edit('src/cart.js', 'a + b', 'b + a');
    project.write('dist/built.js', 'module.exports = 2;');
    await failsTwice('built', '--dirty');
    project.write('dist/built.js', 'module.exports = 1;');
  });

  await step('an edit that git is told to overlook counts', async () => {
    for (const mark of ['assume-unchanged', 'skip-worktree']) {
      project.git('update-index', `--${mark}`, 'src/name.js');
      assert.deepEqual(await run(project, '--dirty'), { code: 0, ran: [] });
      project.edit('src/name.js', 'shop', 'store');
      assert.equal((await run(project, '--dirty')).code, 1);
      assert.equal((await run(project, '--base', 'main')).code, 1);
      project.edit('src/name.js', 'store', 'shop');
      project.git('update-index', `--no-${mark}`, 'src/name.js');
    }
  });

  await step('a lockfile concerns every test', async () => {
    project.edit('src/cart.js', 'a + b', 'b + a');
    project.write('package-lock.json', '{ }');
    assert.deepEqual(await run(project, '--dirty'), { code: 1, ran: ['old'] });
  });

  await step('a shallow clone is told what to fetch, and that works', async () => {
    project.edit('src/name.js', 'shop', 'store');
    project.commit();
    const clone = await checkOut(t, project, { cloneFlags: ['--depth=1'] });
    const { code, stderr } = await clone.ltrctl('run', '--base', 'origin/main');
    assert.equal(code, 2);
    clone.git(.../`git (fetch .*)`/.exec(stderr)[1].split(' '));
    assert.notEqual((await clone.ltrctl('run', '--base', 'origin/main')).code, 2);
  });

  await step('flags that contradict each other are refused', async () => {
    const mistakes = [
      '--dirty --staged',
      '--base main src',
      '--staged -u',
      '--base=--all',
      '--shard 0/2',
      '--shard 3/2',
      '--shard 1',
    ];
    for (const args of mistakes)
      assert.equal((await project.ltrctl('run', ...args.split(' '))).code, 2, args);
  });
});
