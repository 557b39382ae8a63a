import assert from 'node:assert/strict';
import fs from 'node:fs';
import { GREEN } from '../fixture.mjs';

export default async (t, { code, project }) => {
  const ours = () =>
    project
      .processes()
      .map((pid) => fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0'))
      .filter((words) => words.some((word) => /\/(bin\/ltrctl|libexec\/[^/]+)$/.test(word)))
      .map((words) => words[1]);

  await t.test('nothing of ours runs in an untrusted folder', async () => {
    await code.page.locator('.statusbar').getByText('Restricted Mode').click();
    const trust = code.page.getByRole('button', { name: /^Trust\b/ }).first();
    await trust.waitFor();
    assert.deepEqual(ours(), []);
    await trust.click();
    await code.status(/Tests stopped/);
    await code.command('View: Close All Editors');
  });

  await t.test('the tree shows before any run, by project and runner', async () => {
    await code.command('Testing: Focus on Test Explorer View');
    await code.treeRow('money').getByText('vitest').waitFor();
    await code
      .treeRow('jest')
      .locator('.monaco-tl-twistie')
      .click({ modifiers: ['Alt'] });
    await code.treeRow('adds up', 'Not yet run').waitFor();
    assert.deepEqual(ours(), ['lsp']);
    assert.equal(project.exists('.livetest'), false);
  });

  await t.test('Start runs everything, and the text shows states and durations', async () => {
    await code.page.locator('.statusbar').getByText('Start Testing').click();
    await code.status(GREEN);
    await code.treeRow('adds up', 'Passed').waitFor();
    await code.edit('money.test.ts');
    await code.inEditor('.codicon-testing-passed-icon').nth(2).waitFor();
    await code.page
      .waitForFunction(`[...document.querySelectorAll('.view-line span')].some((span) => {
      const { content, color } = getComputedStyle(span, '::after');
      const red = getComputedStyle(span).getPropertyValue('--vscode-editorError-foreground');
      return /\\d m?s/.test(content) && color === Object.assign(new Option().style, { color: red }).color;
    })`);
  });
};
