export default async (t, { code }) => {
  const stops = {
    Jest: {
      source: 'cart.js',
      line: 5,
      tests: 'cart.test.js',
      name: 'counts',
      value: /count.*\b2\b/,
    },
    Vitest: {
      source: 'money.ts',
      line: 2,
      tests: 'money.test.ts',
      name: 'rounds',
      value: /euros.*0\.004/,
    },
  };
  for (const [runner, { source, line, tests, name, value }] of Object.entries(stops)) {
    await t.test(`${runner}: Debug stops at a breakpoint, in the chosen test`, async () => {
      await code.edit(source, line);
      await code.page.keyboard.press('F9');
      await code.inEditor('.codicon-debug-breakpoint').waitFor();
      await code.edit(tests);
      await code.lens('Debug', name).click();
      await code.page.locator('.debug-variables').getByRole('treeitem', { name: value }).waitFor();
      await code.command('Remove All Breakpoints');
      await code.page.keyboard.press('F5');
      await code.page.locator('.debug-toolbar').waitFor({ state: 'hidden' });
    });
  }
};
