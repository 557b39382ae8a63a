// A small shop, and editors for it.
import assert from 'node:assert/strict';
import { ltrctlPath } from '../../../support/environment.mjs';
import { LanguageClient } from '../../../support/languageClient.mjs';

export const CART = 'src/cart.ts';
export const CART_TEST = 'src/cart.test.ts';
export const WHOLE = {
  range: { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } },
};

export const files = {
  [CART]: `type Prices = number[];

export function total(prices: Prices, coupon?: number): number {
  const sum = prices.reduce((a, b) => a + b, 0);
  console.log('sum', sum);
  const sign = '😀é'; if (sum < 0) throw new Error(\`below zero \${sign}\`);
  return coupon ? sum - coupon : sum;
}
`,
  [CART_TEST]: `import { total } from './cart';

describe('cart', () => {
  test('adds *😀*', () => { const é = '😀'; expect(total([1, 2])).toBe(3); });
  test.each([4, 5])('keeps %i', (price) => {
    expect(total([price])).toBeGreaterThan(0);
  });
});
`.replaceAll('\n', '\r\n'),
};

export function startServer(project, root = project.root) {
  return new LanguageClient(project.spawnEditor(ltrctlPath, ['lsp', '--stdio']), root);
}

/** An editor that has both files open. */
export async function openEditor(project, options, root) {
  const editor = startServer(project, root);
  await editor.initialize(options);
  for (const path of [CART, CART_TEST]) editor.about(path, 'didOpen', { text: project.read(path) });
  return editor;
}

export async function closeEditor(editor) {
  assert.equal(await editor.quit(), 0);
  assert.equal(editor.stderr, '');
}

/** The diagnostics of a file, once there are this many. */
export async function diagnosed(editor, path, count) {
  await editor.until(() => (editor.diagnostics.get(path)?.length ?? 0) === count);
  return editor.diagnostics.get(path);
}

/** The text that a range of one line spans. */
export function spanned(text, { start, end }) {
  return text.split(/\r?\n/)[start.line].slice(start.character, end.character);
}

/** Once the editor shows all that the writes so far have led to. */
export async function settle(project, editor) {
  await project.settle();
  await editor.execute('resume');
}
