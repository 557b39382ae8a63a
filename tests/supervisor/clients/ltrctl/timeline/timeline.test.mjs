// `ltrctl timeline` and `inspect`, and their MCP tools.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createProject, runners } from '../../../../support/project.mjs';
import { closeEditor, startServer } from '../../lsp/support.mjs';
import { connect } from '../../mcp/client.mjs';
import { CART, FAILING, FILES, LONG, TESTS, lineOf } from './fixture.mjs';

const ADDING = lineOf(CART, 'sum +=');

for (const runner of runners) {
  test(`${runner.title}: what a test did`, async (t) => {
    const project = await createProject(t, { runner, files: FILES });
    await project.start();
    await project.settle();

    await t.test('the story has code, values and output, and ends at the failure', async () => {
      const { code, stdout } = await project.ltrctl('timeline', FAILING);
      assert.equal(code, 1);
      assert.match(stdout, /^● src\/cart.test.ts:3 > takes off the coupon\n/);
      assert.match(stdout, /src\/cart.ts:9 +│ │ +sum \+= item.price; +sum = 4\b[^]*sum = 10\b/);
      assert.match(stdout, /console.log.*\n.* log› total is 10\n.*return sum; .*→ 10\n/);
      assert.match(stdout, /await Promise.resolve.*rate = 0.2/);
      assert.match(stdout, /\d+× src\/cart.test.ts:9 +expect\(receipt.paid\)[^×│]*\n\n FAIL /);
    });

    await t.test('a long loop is folded, and a fold opens', async () => {
      const { code, stdout } = await project.ltrctl('timeline', LONG);
      assert.equal(code, 0);
      assert.ok(stdout.split('\n').length < 30, stdout);
      assert.match(
        stdout,
        /sum = 2\b[^]*⋯ steps \d+-\d+, with 996 runs of src\/cart.ts:8[^]*sum = 999/,
      );
      assert.ok(!stdout.includes('\x1b'));
      const [, range] = /⋯ steps (\d+-\d+)/.exec(stdout);
      const opened = await project.ltrctl('timeline', LONG, '--steps', range, '--full');
      assert.match(opened.stdout, /sum = 3\b[^]*sum = 500\b[^]*sum = 998\b/);
      assert.doesNotMatch(opened.stdout, /sum = 999|⋯/);
    });

    await t.test('--json has each step, and takes the filters', async () => {
      const { json } = await project.ltrctl('timeline', TESTS, '-t', 'coupon', '--json');
      const adding = json.steps.filter((step) => step.path === CART && step.line === ADDING);
      assert.deepEqual(
        adding.map((step) => [step.function, step.depth, step.values.sum]),
        [
          ['total', 3, '4'],
          ['total', 3, '10'],
        ],
      );
      assert.deepEqual(
        json.steps.flatMap((step) => step.output.map(({ text }) => [step.line, text.trim()])),
        [[lineOf(CART, 'console.log'), 'total is 10']],
      );
      assert.equal(json.steps[json.failureStep - 1].line, lineOf(TESTS, 'receipt.paid'));
      const filters = ['--file', CART, '--steps', '2-6'];
      assert.deepEqual(
        (await project.ltrctl('timeline', FAILING, '--json', ...filters)).json.steps,
        json.steps.slice(1, 6).filter((step) => step.path === CART),
      );
    });

    await t.test('inspect lists the values of each test', async () => {
      const { code, stdout } = await project.ltrctl(
        'inspect',
        `${CART}:${ADDING}`,
        'item.price * 2',
      );
      assert.equal(code, 0);
      assert.match(stdout, /× src\/cart.test.ts > takes off the coupon\n +#1 {2}8\n +#2 {2}12\n/);
      assert.match(stdout, /✓ src\/cart.test.ts > adds many\n +#1-100 {2}2\n +and 900 more/);
    });

    await t.test("an editor's Timeline command opens the story", async () => {
      const editor = startServer(project);
      await editor.initialize();
      const [failing] = (await project.result(TESTS)).tests;
      await editor.execute('timeline', { ids: [failing.id] });
      const { params } = await editor.waitFor({ method: 'window/showDocument' });
      assert.equal(params.uri, editor.uri('.livetest/timeline.txt'));
      assert.match(project.read('.livetest/timeline.txt'), /sum = 10\b[^]*FAIL/);
      await closeEditor(editor);
    });

    await t.test('an agent gets both, in short', async () => {
      const client = await connect(t, project);
      const ask = async (name, args) =>
        (await client.callTool({ name, arguments: args })).content[0].text;
      const story = await ask('timeline', { target: FAILING, limit: 5 });
      assert.match(story, /⋯ steps 1-\d+[^]*× src\/cart.test.ts:9[^]*FAIL[^]*as `steps`/);
      assert.equal(story.match(/^ +\d+[ ×] src/gm).length, 4);
      const target = `${CART}:${ADDING}`;
      const values = await ask('inspect', { target, expression: 'sum', name: 'many' });
      assert.match(values, /#10 {2}9\n +and 990 more$/);
      assert.doesNotMatch(values, /coupon/);
    });
  });
}

test('mistakes in the arguments start nothing', async (t) => {
  const project = await createProject(t, { runner: runners[0], files: FILES, install: false });
  for (const [args, message] of [
    [['timeline'], /needs a test/],
    [['timeline', FAILING, '--steps', '9-3'], /a range of steps is .* not "9-3"/],
    [['timeline', FAILING, '--steps', ''], /a range of steps/],
    [['timeline', FAILING, '--file', 'src/gone.ts'], /no file or folder src\/gone.ts/],
    [['inspect', `${CART}:9`], /needs PATH:LINE and an expression/],
  ]) {
    const { code, stderr } = await project.ltrctl(...args);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
  assert.equal(project.exists('.livetest'), false);
});
