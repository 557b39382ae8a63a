import assert from 'node:assert/strict';
import { CART, FILES, TESTS, lineOf } from '../../ltrctl/timeline/fixture.mjs';
import { GREEN } from '../fixture.mjs';

export default async (t, { code, project }) => {
  const { page, webview: scrubber } = code;
  const at = (path, text) =>
    scrubber.locator('.place', { hasText: new RegExp(`${path}:${lineOf(path, text)}$`) }).waitFor();
  const row = (view, name) => page.locator(view).getByRole('treeitem', { name }).first();
  const press = (name) => scrubber.getByRole('button', { name, exact: true }).click();

  await t.test('a failure opens its timeline, at its step', async () => {
    for (const path of [CART, TESTS]) project.write(`money/${path}`, FILES[path]);
    await code.status(/1 failed, 7 passed/);
    await code.edit('cart.test.ts');
    await code.lens('Timeline', 'test(').waitFor();
    await code.inEditor('.test-error-content-widget').click();
    await page.locator('.floating-click-widget', { hasText: 'Open Timeline' }).click();
    await page.locator('.exception-widget', { hasText: 'expected 2 to be 8' }).waitFor();
    await at(TESTS, 'receipt.paid');
  });

  await t.test('output leads to its step, with values beside the code', async () => {
    await code.command('Focus on Call Stack View');
    await scrubber.locator('.print', { hasText: 'total is 10' }).click();
    await at(CART, 'console.log');
    await page.locator('.debug-call-stack .stack-frame', { hasText: /checkout.*16:/ }).waitFor();
    await code.inEditor('.view-line', { hasText: /sum\s\+=.*sum\s=\s10/ }).waitFor();
    await row('.debug-variables', /^sum.* 10$/).click({ button: 'right' });
    await page.getByRole('menuitem', { name: 'Add to Watch' }).click({ delay: 200 });
    await row('.debug-watch', /^sum.* 10$/).waitFor();
  });

  await t.test('it steps back, scrubs and plays', async () => {
    await page.locator('.debug-toolbar').getByRole('button', { name: 'Step Back' }).click();
    await at(CART, 'sum +=');
    await row('.debug-watch', /^sum.* 4$/).waitFor();

    const track = await scrubber.getByRole('slider').boundingBox();
    await page.mouse.move(track.x + track.width * 0.9, track.y + track.height / 2);
    await page.mouse.down();
    await page.mouse.move(track.x - 5, track.y + track.height / 2, { steps: 5 });
    await page.mouse.up();
    await at(TESTS, 'const items');
    assert.equal(await scrubber.locator('.print.later').count(), 2);
    const followed = (text) =>
      page
        .locator('.statusbar')
        .getByText(`Ln ${lineOf(TESTS, text)},`)
        .waitFor();
    await followed('const items');
    await scrubber.getByRole('slider').press('ArrowRight');
    await followed('await checkout');
    await scrubber.locator('input:focus').waitFor();
    await page.keyboard.press('ArrowRight');
    await row('.debug-variables', /^coupon.* 20$/).waitFor();

    await scrubber.locator('.print', { hasText: 'total is 10' }).click();
    await press('Play');
    await scrubber.locator('.print.failed.now').waitFor();
    await press('Exit');
    await page.locator('.debug-toolbar').waitFor({ state: 'hidden' });
    await code.command('View: Close All Editors');
    project.remove('money/src');
    await code.status(GREEN);
  });
};
