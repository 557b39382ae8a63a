// What editors ask of node:test: a test's steps, an expression's values, and runs of unsaved text.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { serveGreen } from '../../e2e/common.mjs';
import { nodeTest, nodeTestTsx } from '../../support/project.mjs';
import { dial } from '../../support/socket.mjs';
import { esm } from './fixture.mjs';

const TOTAL = `export function total(prices) {
  let sum = 0;
  for (const price of prices) {
    sum += price;
  }
  console.log('total is', sum);
  return sum;
}
`;

for (const [runner, extension] of [
  [nodeTest, 'js'],
  [nodeTestTsx, 'ts'],
]) {
  test(`${runner.title}: for an editor`, async (t) => {
    const [source, tests] = [`total.${extension}`, `total.test.${extension}`];
    const project = await serveGreen(t, {
      runner,
      manifest: { type: 'module' },
      files: {
        [source]: TOTAL,
        [tests]: esm(`import { total } from './${source}';
test('is left out', () => void total([100]));
test('totals', async (t) => {
  await t.test('two', () => assert.equal(total([4, 6]), 10));
});`),
      },
    });

    await t.test('output names its line', async () => {
      const [{ at }] = (await project.result(tests)).tests[0].output;
      assert.deepEqual([at.path, at.line], [source, 6]);
    });

    await t.test('the timeline of a subtest has its values and its output', async () => {
      const { steps } = (await project.ltrctl('timeline', `${tests}:5`, '--json')).json;
      const at = (line) => steps.filter((step) => step.path === source && step.line === line);
      assert.deepEqual(
        at(4).map(({ values }) => values.sum),
        ['4', '10'],
      );
      assert.deepEqual(
        at(6)[0].output.map(({ text }) => text),
        ['total is 10\n'],
      );
    });

    await t.test('`inspect` has the values of each test', async () => {
      const { json } = await project.ltrctl('inspect', `${source}:4`, 'price * 2', '--json');
      assert.deepEqual(
        json.tests.map(({ titles, values }) => [`${titles}`, values.map(({ text }) => text)]),
        [
          ['is left out', ['200']],
          ['totals,two', ['8', '12']],
        ],
      );
    });

    await t.test('unsaved text runs', async () => {
      const editor = await dial(project);
      editor.send({ type: 'draft', path: source, text: TOTAL.replace('+=', '-=') });
      const isFinal = ({ type, files }) => type === 'drafted' && files[0]?.status !== 'pending';
      assert.equal((await editor.waitFor(isFinal)).files[0]?.status, 'failed');
    });
  });
}
