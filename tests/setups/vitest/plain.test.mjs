// A Vitest that is newer than we know takes the plain way.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createProject, vitest } from '../../support/project.mjs';
import { checkProject } from '../../support/setup.mjs';

async function futureProject(t, options) {
  const project = await createProject(t, { runner: vitest, ...options });
  project.edit(
    'node_modules/vitest/package.json',
    `"version": "${vitest.version}`,
    '"version": "99',
  );
  return project;
}

test('an unknown version runs through its own command, and says so', async (t) => {
  if (vitest.version < 4) return t.skip('it must take the flags of the newest');
  const project = await futureProject(t, {
    script: 'vitest run unit --globals',
    files: {
      'one.js': 'export const one = 1;',
      'unit/one.test.js': `import { one } from '../one'; test('one', () => expect(one).toBe(1));`,
      'system.test.js': `test('is left out', () => expect(1).toBe(2));`,
    },
  });
  await checkProject(project, {
    edit: { path: 'one.js', from: '1', to: '2' },
    fails: ['unit/one.test.js'],
    covered: false,
  });
  assert.match(project.read('.livetest/run.log'), /Vitest 99\.\S+ is newer than we know/);
});

test('a missing and an obsolete snapshot pass as in a plain run, and stay as they are', async (t) => {
  if (vitest.version < 4) return t.skip('it must take the flags of the newest');
  const files = {
    'a.test.js': `test('a', () => {\n  expect(1).toMatchSnapshot();\n  expect(2).toMatchInlineSnapshot();\n});`,
    '__snapshots__/a.test.js.snap': '// Vitest Snapshot v1\n\nexports[`gone 1`] = `1`;\n',
  };
  const project = await futureProject(t, { files });
  assert.equal((await project.ltrctl('run')).code, 0);
  assert.equal((await project.result('a.test.js')).snapshots.unwritten, 2);
  for (const [path, text] of Object.entries(files)) assert.equal(project.read(path), text);
});

test('an unhandled rejection fails its own file alone, also under -u', async (t) => {
  if (vitest.version < 4) return t.skip('it must take the flags of the newest');
  const project = await futureProject(t, {
    script: 'vitest run --globals',
    files: {
      'vitest.config.mjs': `export default { test: { projects: [{ test: { globals: true } }] } };`,
      '[id]/one.test.js': `test('passes', () => {});`,
      '[id]/one.test.jsx': `test('leaks', () => {
  expect(1).toMatchSnapshot();
  Promise.reject(new Error('late'));
});`,
      '[id]/__snapshots__/one.test.jsx.snap': '// Vitest Snapshot v1\n\nexports[`gone 1`] = `1`;\n',
    },
  });
  await project.ltrctl('run', '-u', '[id]/one.test.js', '[id]/one.test.jsx');
  assert.equal((await project.result('[id]/one.test.js')).status, 'passed');
  assert.match((await project.result('[id]/one.test.jsx')).errors[0].message, /no test failed/);
});
