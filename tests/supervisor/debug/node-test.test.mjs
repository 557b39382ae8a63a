// `ltrctl debug` on node:test.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createProject } from '../../support/project.mjs';
import { nodeTest } from '../../support/runners.mjs';
import { cart, checkBreakpoint, checkChoices, configurationOf, marksOf } from './support.mjs';

const HEADER = `import { describe, test } from 'node:test';`;

test('exactly the chosen test or suite runs, up to a breakpoint', async (t) => {
  const files = cart(HEADER, 'mjs');
  const script = 'node --test --test-timeout=100';
  const project = await createProject(t, { runner: nodeTest, script, files });
  await checkChoices(project, 'cart.test.mjs');
  await checkBreakpoint(project, 'cart.test.mjs');
});

test('a subtest runs within its test, in a file whose name looks like a glob', async (t) => {
  const nested = `${HEADER}
test('outer', async (t) => {
  await t.test('inner', () => console.log('<inner>'));
  await t.test('beside', () => {});
});
test('other', () => console.log('<other>'));`;
  const files = { '[id].test.mjs': nested };
  const project = await createProject(t, { runner: nodeTest, files });
  await project.ltrctl('run');
  const { tests } = await project.result('[id].test.mjs');
  const { id } = tests.find(({ titles }) => titles.at(-1) === 'inner');
  assert.deepEqual(await marksOf(project, id), ['inner']);
  assert.match((await configurationOf(project, id)).notes, /"outer > beside"/);
});
