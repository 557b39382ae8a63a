// One project for the tests of recordings. Their assertions name its lines.

export const files = {
  'src/cart.ts': `import { rate as tax } from './rates';
export interface Item { name: string; price: number }
let calls = 0;
export function total(items: Item[]): number {
  let sum = 0;
  for (const item of items) {
    const { price } = item;
    sum += price;
  }
  calls++;
  return sum * tax;
}
export class Cart {
  #items: Item[] = [];
  add(item: Item): this {
    this.#items.push(item);
    return this;
  }
}
export const twice = (n: number) => n * 2;
`,
  'src/rates.ts': 'export const rate = 2;\n',
  'src/cart.test.ts': `import { Cart, total, twice } from './cart';
let items: { name: string; price: number }[];
beforeEach(() => {
  items = [{ name: 'tea', price: 3 }];
});
test('totals', () => {
  items.push({ name: 'jam', price: 4 });
  console.log('total', total(items));
  new Cart().add(items[0]);
  expect(total(items)).toBe(
    15,
  );
});
test('doubles', () => {
  expect([1, 2].map((n) => twice(n))).toEqual([2, 4]);
});
`,
  'src/later.test.js': `async function load(id) {
  await new Promise((resolve) => setTimeout(resolve));
  if (id < 0) throw new RangeError('no such id');
  return { id };
}
function* count(more) {
  if (more) yield* count(); else yield 1;
}
const note = (value) => value;
test('waits', async () => {
  const both = await Promise.all([load(1), load(2)]);
  try {
    await load(-1);
  } catch (error) {
    note(error);
  }
  note(await load(3));
  for (const n of count(true)) note(n);
  for await (const found of [load(4)]) note(found);
  expect(both).toHaveLength(2);
});
`,
  'src/values.test.js': `test('reads', () => {
  let touched = 0;
  const trap = () => void touched++;
  const traps = { get: trap, ownKeys: trap, getPrototypeOf: trap, getOwnPropertyDescriptor: trap };
  const proxy = new Proxy({ a: 1 }, traps);
  const heir = Object.create(proxy);
  const lazy = { get a() { return trap(); }, toString: trap, [Symbol.toPrimitive]: trap };
  const sparse = Object.defineProperty([1, , 3], 2, { get: trap });
  const cycle = { name: 'a' };
  cycle.self = cycle; Object.defineProperty(lazy, 'hidden', { value: 1 });
  const map = new Map([['k', { deep: [1.5, -0, 10n] }]]);
  const set = new Set(['é\\n', Symbol('s')]);
  const error = Object.assign(new TypeError('bad'), { code: 7 });
  const more = [new Date(0), /a/gi, new Uint8Array(2), class Shop {}, null];
  const long = 'x'.repeat(5000);
  const many = Array.from({ length: 500 }, (_, i) => i);
  const deep = { a: { b: { c: { d: { e: { f: { g: 1 } } } } } } };
  const { get } = Map.prototype;
  Map.prototype.get = trap;
  Map.prototype.get = get;
  expect(String(trap)).toBe('() => void touched++');
  expect(touched).toBe(0);
});
`,
  'src/view.test.jsx': `/** @jest-environment jsdom */
// @vitest-environment jsdom
/** @jsxRuntime classic */ /** @jsx h */
const h = (type, { __self, __source, ...props }, ...children) => ({ $$typeof: Symbol.for('element'), type, props: { ...props, children } });
function Badge({ count }) {
  const label = count > 9 ? 'many' : count;
  return <b title="count">{label}</b>;
}
test('draws', () => {
  const badge = Badge({ count: 12 });
  const box = document.createElement('div');
  box.innerHTML = '<button class="go">Save</button><!-- no --><br>';
  expect(badge.type).toBe('b');
});
`,
  'src/broken.test.js': `const settings = { port: 1 };
settings.missing.port = 2;
test('never', () => {});
`,
};
