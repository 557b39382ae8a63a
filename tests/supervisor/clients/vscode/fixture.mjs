// A monorepo with a Jest package and a Vitest package, three tests in each.
import { createProject, jest30, vitest } from '../../../support/project.mjs';

export const HOSTILE = '<img src=x onerror="alert(1)"></pre><script>alert(2)</script> $(bug)';
export const GREEN = /Tests live: 6 passed/;
export const SUM = '  return items.reduce((sum, item) => sum + item, 0);';

const cart = {
  'cart.js': `export function total(items) {
${SUM}
}
export function label(count) {
  return count > 1 ? 'items' : 'item';
}
export function unused() {
  return 0;
}
`,
  'cart.test.js': `import { label, total } from './cart';
describe('cart', () => {
  test('adds up', () => {
    console.warn('adding');
    expect(total([1, 2])).toBe(3);
  });
  test('counts', () => {
    expect(label(2)).toBe('items');
  });
});
test(${JSON.stringify(HOSTILE)}, () => {
  console.log(${JSON.stringify(HOSTILE)});
  if (total([]) !== 0) throw new Error(${JSON.stringify(HOSTILE)});
});
`,
};

const money = {
  'money.ts': `export function cents(euros: number): number {
  return Math.round(euros * 100);
}
`,
  'money.test.ts': `import { cents } from './money';
test('converts', () => {
  expect(cents(1.5)).toBe(150);
});
test('waits', () => new Promise((done) => setTimeout(done, 520)));
test('rounds', () => {
  expect(cents(0.004)).toBe(0);
});
`,
};

export async function createShop(t) {
  const project = await createProject(t, { manifest: { workspaces: ['cart', 'money'] } });
  await project.addPackage('cart', { runner: jest30, manifest: { name: 'cart' }, files: cart });
  await project.addPackage('money', { runner: vitest, manifest: { name: 'money' }, files: money });
  return project;
}
