// More ways for a test to depend on its absolute folder.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { jest30, vitest } from '../support/project.mjs';
import { checkOut, createRepository, exportFrom, must, run } from './support.mjs';

const GLOBAL_TEST = `test('root', () => expect(ROOT).toContain('projèct'));`;
const CONFIGS = [
  [jest30, 'jest.config.js', `module.exports = { globals: { ROOT: __dirname } };`],
  [
    vitest,
    'vitest.config.mjs',
    `export default { define: { ROOT: JSON.stringify(process.cwd()) }, test: { globals: true } };`,
  ],
];

async function failuresElsewhere(t, runner, main) {
  await must(main, 'run');
  const other = await checkOut(t, main, { runner });
  await must(other, 'import', await exportFrom(main));
  return { other, outcome: await run(other) };
}

for (const [runner, name, config] of CONFIGS) {
  test(`${runner.title}: a global from the config`, async (t) => {
    const files = { [name]: config, 'src/root.test.js': GLOBAL_TEST };
    const main = await createRepository(t, { runner, files });
    const { other, outcome } = await failuresElsewhere(t, runner, main);
    assert.equal(outcome.code, 1);
    assert.deepEqual(await other.verdicts(), await other.plainVerdicts());
  });

  test(`${runner.title}: a path in a stack that a fixture names`, async (t) => {
    const main = await createRepository(t, { runner, files: {} });
    main.write('root.txt', main.root);
    main.write(
      'src/stack.test.js',
      `import fs from 'node:fs'; test('stack', () => expect(new Error().stack).toContain(fs.readFileSync('root.txt', 'utf8')));`,
    );
    main.commit();
    assert.deepEqual((await failuresElsewhere(t, runner, main)).outcome, {
      code: 1,
      ran: ['stack'],
    });
  });

  test(`${runner.title}: a path in a stack that the test reads`, async (t) => {
    const source = `test('stack', () => expect(new Error().stack.split('\\n')[1]).toContain('projèct'));`;
    const main = await createRepository(t, { runner, files: { 'src/stack.test.js': source } });
    const { outcome } = await failuresElsewhere(t, runner, main);
    assert.deepEqual(outcome, { code: 1, ran: ['stack'] });
  });
}
