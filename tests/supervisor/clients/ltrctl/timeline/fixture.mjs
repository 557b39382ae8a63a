// A small shop to record. Tests find its lines by their text.
import assert from 'node:assert/strict';

export const FILES = {
  'src/cart.ts': `export interface Item {
  name: string;
  price: number;
}

export function total(items: Item[]): number {
  let sum = 0;
  for (const item of items) {
    sum += item.price;
  }
  console.log('total is', sum);
  return sum;
}

export async function checkout(items: Item[], coupon: number) {
  const due = total(items);
  const rate = await Promise.resolve(coupon / 100);
  return { due, paid: due * rate };
}
`,
  'src/cart.test.ts': `import { checkout, total } from './cart';

test('takes off the coupon', async () => {
  const items = [
    { name: 'tea', price: 4 },
    { name: 'cup', price: 6 },
  ];
  const receipt = await checkout(items, 20);
  expect(receipt.paid).toBe(8);
});

test('adds many', () => {
  const many = Array(1000).fill({ name: 'pin\\x1b[2J', price: 1 });
  expect(total(many)).toBe(1000);
});
`,
};

export const CART = 'src/cart.ts';
export const TESTS = 'src/cart.test.ts';

export function lineOf(path, text) {
  const line = FILES[path].split('\n').findIndex((each) => each.includes(text)) + 1;
  assert.ok(line > 0, `${path} does not hold ${text}`);
  return line;
}

export const FAILING = `${TESTS}:${lineOf(TESTS, 'takes off')}`;
export const LONG = `${TESTS}:${lineOf(TESTS, 'adds many')}`;
