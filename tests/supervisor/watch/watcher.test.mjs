// What inotify does not tell by itself.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { test } from 'node:test';
import { settleAs } from '../../e2e/common.mjs';
import { ltrctlPath } from '../../support/environment.mjs';
import { createProject, nodeTest } from '../../support/project.mjs';

const expecting = (value) => `import assert from 'node:assert'; import { test } from 'node:test';
  test('is one', () => assert.equal(1, ${value}));`;

test('a folder that could not be read is watched once it can be', async (t) => {
  const project = await createProject(t, {
    runner: nodeTest,
    files: { 'a.test.mjs': expecting(1), 'closed/inner/b.test.mjs': expecting(1) },
  });
  fs.chmodSync(project.path('closed'), 0);
  // Root may read anything, unless it gives that right up.
  const asUser =
    process.geteuid() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];
  const [program, ...args] = [...asUser, ltrctlPath, 'start', '--detach'];
  assert.deepEqual(await once(project.spawnEditor(program, args), 'exit'), [0, null]);
  await project.settle();

  fs.chmodSync(project.path('closed'), 0o755);
  assert.equal((await settleAs(project, 'passed')).totals.files, 2);
  project.write('closed/inner/b.test.mjs', expecting(2));
  await settleAs(project, 'failed');
  assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
});
