import { GREEN } from '../fixture.mjs';

export default async (t, { code }) => {
  const totals = (text) => code.page.locator('.statusbar').getByText(text);

  await t.test('coverage shows totals, files, marks and the covering tests', async () => {
    // First, since VS Code drops a file's marks if it opens while those of another still load.
    await code.edit('cart.js', 5);
    await code.command('Show Live Coverage');
    await code.inEditor('.coverage-deco-gutter.coverage-deco-miss').first().waitFor();
    await code.command('Show or Focus Hover');
    await code.inEditor('.monaco-hover', { hasText: 'counts' }).waitFor();
    await code.page.keyboard.press('Escape');
    // The totals show a moment before VS Code has its list, and the marks do not.
    await totals('Branch 50% · Fns 80%').click();
    await code.page.locator('.test-coverage-list-item', { hasText: 'cart.js' }).waitFor();
  });

  await t.test('a file saved in a pause is tinted, until Resume has run its tests', async () => {
    const tinted = `[...document.querySelectorAll('.view-overlays .cdr')].some(
      (line) => getComputedStyle(line).backgroundColor.startsWith('rgba(128, 128, 128'))`;
    await code.command('Live Test Runner: Pause');
    await code.status(/Tests paused/);
    await code.replaceLine('cart.js', 5, "  return 'items';");
    await code.save();
    await code.page.waitForFunction(tinted);
    await code.command('Live Test Runner: Resume');
    await totals('Branch 100%').waitFor();
    await code.page.waitForFunction(`!${tinted}`);
    await code.command('Hide Live Coverage');
    await code.inEditor('.coverage-deco-gutter').first().waitFor({ state: 'detached' });
    await code.status(GREEN);
  });
};
