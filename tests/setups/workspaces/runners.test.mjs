// One service for Jest, Vitest, node:test and pytest.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { ranAfter, settleAs } from '../../e2e/common.mjs';
import { makeEnvironment, pytest } from '../../support/other-runners.mjs';
import { createProject, jest30, nodeTest, vitest } from '../../support/project.mjs';

const source = { 'one.js': 'export const one = () => 1;\n' };
const withGlobals = {
  ...source,
  'one.test.js': `import { one } from './one.js';\ntest('one', () => expect(one()).toBe(1));\n`,
};
const forNode = {
  ...source,
  'one.test.js': `import assert from 'node:assert';\nimport test from 'node:test';
import { one } from './one.js';\ntest('one', () => assert.equal(one(), 1));\n`,
};
const forPython = {
  ...pytest.files,
  'one.py': 'def one():\n    return 1\n',
  'test_one.py': 'from one import one\n\ndef test_one():\n    assert one() == 1\n',
};

test('one status covers four runners, and an edit reruns only its own tests', async (t) => {
  const project = await createProject(t, { manifest: { workspaces: ['packages/*'] } });
  await project.addPackage('packages/jest', { runner: jest30, files: withGlobals });
  await project.addPackage('packages/vitest', { runner: vitest, files: withGlobals });
  const manifest = { type: 'module' };
  await project.addPackage('packages/node', { runner: nodeTest, manifest, files: forNode });
  for (const [path, text] of Object.entries(forPython)) project.write(`python/${path}`, text);
  makeEnvironment(project, 'python/.venv');

  await project.start();
  const { projects, totals } = await settleAs(project, 'passed');
  assert.deepEqual(
    projects.map(({ runner }) => runner),
    ['jest', 'node:test', 'vitest', 'pytest'],
  );
  assert.equal(totals.passed, 4);

  const edits = [
    ...['jest', 'node', 'vitest'].map((name) => [
      `packages/${name}/one.js`,
      `packages/${name}/one.test.js`,
    ]),
    ['python/one.py', 'python/test_one.py'],
  ];
  for (const [path, tests] of edits)
    assert.deepEqual(await ranAfter(project, 'failed', () => project.edit(path, '1', '2')), [
      tests,
    ]);
  assert.equal((await project.status()).totals.failed, 4);
});

test("pytest's cache is no obstacle to node:test in the same folder", async (t) => {
  const files = { ...forNode, ...forPython };
  const project = await createProject(t, { runner: nodeTest, manifest: { type: 'module' }, files });
  makeEnvironment(project, '.venv');
  assert.equal((await project.ltrctl('run')).code, 0);
  const links = execFileSync('find', [project.path('.livetest'), '-type', 'l']);
  assert.equal(String(links), '');
  project.write('two.test.js', forNode['one.test.js']);
  assert.equal((await project.ltrctl('run', '--json')).json.totals.passed, 3);
});
