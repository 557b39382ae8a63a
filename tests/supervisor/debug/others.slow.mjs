// `ltrctl debug` on Rstest, Playwright, Bun and Deno.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bun, createOther, deno, playwright, rstest } from '../../support/other-runners.mjs';
import * as debug from './support.mjs';

const FILE = 'cart.test.mjs';

async function check(t, runner, header, { files, ...options }) {
  const all = { ...debug.cart(header, 'mjs'), ...files };
  const project = await createOther(t, runner, { files: all, ...options });
  await debug.checkChoices(project, FILE);
  await debug.checkBreakpoint(project, FILE);
  return project;
}

test('Rstest', (t) =>
  check(t, rstest, `import { describe, test } from '@rstest/core';`, {
    files: { 'rstest.config.mjs': 'export default { testTimeout: 100 };' },
  }));

test('Bun', (t) =>
  check(t, bun, `import { describe, test } from 'bun:test';`, {
    script: 'bun test --timeout 100',
  }));

test('Playwright, also by line and with tags', async (t) => {
  const header = `import { test } from '@playwright/test'; const { describe } = test;`;
  const tagged = `${header}
test.describe('a', { tag: '@slow' }, () => {
  test('b', { tag: '@db' }, () => console.log('<nested>'));
});
test('a b', () => console.log('<flat>'));`;
  const project = await check(t, playwright, header, {
    files: { 'playwright.config.mjs': 'export default { timeout: 100 };', 'b.spec.mjs': tagged },
  });
  assert.deepEqual(await debug.marksOf(project, 'b.spec.mjs:3'), ['nested']);
  assert.ok(!project.exists('test-results'));
});

test('Deno', async (t) => {
  const files = debug.cart('const describe = () => {};', 'mjs');
  files[FILE] = files[FILE].replaceAll(/^test\(/gm, 'Deno.test(');
  const project = await createOther(t, deno, { files });
  await debug.checkBreakpoint(project, FILE);

  // An editor attaches to the port of the configuration.
  for (const mark of ['odd', 'adds']) {
    const target = debug.lineOf(project, FILE, `ran('${mark}')`);
    const configuration = await debug.configurationOf(project, target);
    const session = debug.launch(project, configuration);
    assert.equal(new URL(await debug.addressOf(session)).port, `${configuration.attachSimplePort}`);
    await debug.attach(session, 'console.log(', 'mark');
    assert.deepEqual((await session.ended).marks, [mark]);
  }
});
