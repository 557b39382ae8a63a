import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { createProject, vitest } from '../../../support/project.mjs';
import { breakSum, createSumProject } from './fixture.mjs';

const paths = ({ json }) => json.files.map((file) => file.path);

test('why, affected and --dry-run explain, and run nothing', async (t) => {
  const project = await createSumProject(t, { '.gitignore': 'node_modules\n', 'lone.js': '' });
  const git = (...args) => execFileSync('git', args, { cwd: project.root, stdio: 'pipe' });
  const { id } = (await project.ltrctl('run', '--json')).json;

  await t.test('why names the tests of a file, or says that it has none', async () => {
    assert.match((await project.ltrctl('why', 'sum.js')).stdout, /^ sum.test.js.*\n {3}\S/);
    assert.match((await project.ltrctl('why', 'lone.js')).stdout, /No test depends on:\n +lone.js/);
    assert.equal((await project.ltrctl('why')).code, 2);
  });

  await t.test('affected needs paths or git', async () => {
    const named = await project.ltrctl('affected', 'sum.js', '--format', 'json');
    assert.deepEqual(paths(named), ['sum.test.js']);
    const env = { GIT_CEILING_DIRECTORIES: project.outside };
    const { code, stderr } = await project.ltrctl('affected', { env });
    assert.equal(code, 2);
    assert.match(stderr, /name some paths/);
  });

  await t.test('affected takes the uncommitted edits', async () => {
    git('init');
    git('add', '.');
    git('-c', 'user.name=a', '-c', 'user.email=a@example.com', 'commit', '-m', 'first');
    assert.deepEqual((await project.ltrctl('affected', '--json')).json, { files: [] });
    breakSum(project);
    git('mv', 'lone.js', 'lonë one.js');
    assert.deepEqual(paths(await project.ltrctl('affected', '--json')), ['sum.test.js']);
  });

  await t.test('--dry-run gives the plan', async () => {
    for (const command of ['run', 'start']) {
      assert.deepEqual(paths(await project.ltrctl(command, '--dry-run', '--json')), [
        'sum.test.js',
      ]);
    }
    assert.equal((await project.status()).lastBatch.id, id);
  });
});

test("why and affected name each importer, whichever of Vite's export getters it ran", async (t) => {
  const using = (name) => `import { ${name} } from './two.js'; test('uses', () => { ${name}(); });`;
  const project = await createProject(t, {
    runner: vitest,
    files: {
      'two.js': 'export function a() {}\nexport function b() {}\n',
      'a.test.js': using('a'),
      'b.test.js': using('b'),
    },
  });
  await project.ltrctl('run');
  for (const command of ['why', 'affected']) {
    const { files } = (await project.ltrctl(command, 'two.js', '--json')).json;
    assert.deepEqual(
      files.map(({ reasons }) => reasons.at(-1)),
      ['a.test.js › uses: ran a() in two.js', 'b.test.js › uses: ran b() in two.js'],
    );
  }
});
