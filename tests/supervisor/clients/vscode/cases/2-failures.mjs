import assert from 'node:assert/strict';
import { openNeovim } from '../../../../support/neovim.mjs';
import { GREEN, HOSTILE, SUM } from '../fixture.mjs';

const RED = /Tests live: 2 failed, 4 passed/;

export default async (t, { code, project }) => {
  const panel = code.webview;

  await t.test('one save turns VS Code, Neovim and `ltrctl watch` red', async () => {
    const watch = await project.watch();
    const neovim = await openNeovim(project, 'cart/cart.test.js');
    await code.replaceLine('cart.js', 2, SUM.replace('0)', '1)'));
    await code.save();
    await watch.waitFor({ type: 'test.finished', status: 'failed' });
    assert.match((await neovim.failures('cart/cart.test.js'))[0].message, /Received: 4/i);
    await code.status(RED);
    await code.treeRow('adds up', 'Failed').waitFor();
    await code.edit('cart.test.js');
    await code.inEditor('.test-error-content-widget', { hasText: '4 != 3' }).waitFor();
    await code.inEditor('.squiggly-error').first().waitFor();
    await Promise.all([watch.stop(), neovim.quit()]);
  });

  await t.test('the results panel is scoped to a test, and copies', async () => {
    await code.lens('Results', 'adds up').click();
    await panel.locator('.row.selected', { hasText: 'adds up' }).waitFor();
    assert.deepEqual(await panel.locator('.line pre').allInnerTexts(), ['adding']);
    assert.match(await panel.locator('.failure').innerText(), /Expected: 3\s+Received: 4/);
    await panel.locator('.line.warn .copy').click();
    await code.page.waitForFunction(
      `navigator.clipboard.readText().then((text) => text === 'adding')`,
    );

    await panel.locator('.row', { hasText: 'cart.test.js' }).click();
    await panel.locator('.failure').nth(1).waitFor();
    await panel.locator('.tab', { hasText: 'log' }).click();
    assert.deepEqual(await panel.locator('.line pre').allInnerTexts(), [HOSTILE]);
  });

  await t.test("a test's name, output and error stay text", async () => {
    for (const part of ['.row', '.line', '.failure pre'])
      assert.equal(await panel.locator(part, { hasText: HOSTILE }).count(), 1);
    assert.equal(await panel.locator('img, section script').count(), 0);
    await code.treeRow(HOSTILE).waitFor();
    const asHtml = panel.locator('body').evaluate((body) => (body.innerHTML = '<b>'));
    await assert.rejects(asHtml, /TrustedHTML/);
  });

  await t.test('the mend turns it green, and takes the failure out of the text', async () => {
    project.edit('cart/cart.js', '1)', '0)');
    await code.status(GREEN);
    await code.inEditor('.test-error-content-widget').first().waitFor({ state: 'detached' });
    await panel.getByText('No errors.').waitFor();
  });

  await t.test('a file that does not load is red, also in an editor that opens later', async () => {
    const failure = code.inEditor('.test-error-content-widget', { hasText: 'nowhere' });
    project.edit('cart/cart.test.js', './cart', './nowhere');
    await failure.waitFor();
    await code.treeRow('adds up', 'Skipped').waitFor();
    await code.command('View: Split Editor Down');
    await code.page.locator('.editor-group-container').nth(1).waitFor();
    await failure.waitFor();
    await code.command('View: Close Editor Group');
    project.edit('cart/cart.test.js', './nowhere', './cart');
    await code.treeRow('jest', 'Passed').waitFor();
  });

  await t.test("the tree's Run button runs that test alone", async () => {
    const watch = await project.watch();
    await code.treeRow('counts').hover();
    await code.treeRow('counts').getByRole('button', { name: 'Run Test', exact: true }).click();
    await watch.waitFor('batch.finished');
    const ran = watch.since(0, 'test.finished').filter(({ status }) => status === 'passed');
    assert.deepEqual(
      ran.map(({ titles }) => titles),
      [['cart', 'counts']],
    );
    await code.page
      .locator('.result-summary')
      .getByText(/^(1|3)\/\1$/)
      .waitFor();
    await watch.stop();
  });

  await t.test('with run on type, only this window sees what unsaved text breaks', async () => {
    await code.command('Toggle Run on Type');
    await code.replaceLine('cart.js', 2, SUM.replace('0)', '2)'));
    await code.status(RED);
    await code.treeRow('cart.test.js').getByText('unsaved').waitFor();
    assert.equal((await project.settle()).status, 'passed');
    await code.command('File: Revert File');
    await code.status(GREEN);
    await code.command('Toggle Run on Type');
  });
};
