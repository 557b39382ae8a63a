// `ltrctl dap`, through Microsoft's client for debug adapters.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { startDebugClient } from '../../../support/debugClient.mjs';
import { createProject, vitest } from '../../../support/project.mjs';
import { CART, FAILING, FILES, LONG, TESTS, lineOf } from '../ltrctl/timeline/fixture.mjs';

async function connect(t, project) {
  const env = project.environment();
  const { client, ask, move } = await startDebugClient(project.root, env);
  let stopping;
  const disconnect = () => (stopping ??= client.stop());
  t.after(disconnect);
  return {
    disconnect,
    client,
    ask,
    move,
    watch: async (expression, frameId) => (await ask('evaluate', { expression, frameId })).result,
    breakAt: async (...breakpoints) =>
      (await ask('setBreakpoints', { source: { path: project.path(CART) }, breakpoints }))
        .breakpoints,
  };
}

const inCart = (text, reason = 'step') => `cart.ts:${lineOf(CART, text)} ${reason}`;
const inTest = (text, reason = 'step') => `cart.test.ts:${lineOf(TESTS, text)} ${reason}`;
const ADDING = lineOf(CART, 'sum +=');

test('a debug client replays a test', async (t) => {
  const project = await createProject(t, { runner: vitest, files: FILES });
  await project.start();

  await t.test('from its failure, backwards and forwards', async (t) => {
    const { client, ask, move, watch, breakAt } = await connect(t, project);
    const printed = [];
    client.on('output', ({ body }) => printed.push([body.source?.name, body.line, body.output]));
    assert.equal((await client.initializeRequest()).body.supportsStepBack, true);
    await ask('launch', { test: FAILING });
    assert.equal(await move('configurationDone'), inTest('receipt.paid', 'exception'));
    assert.match((await ask('exceptionInfo')).description, /expected 2 to be 8/);
    assert.equal(await watch('receipt.paid'), '2');

    const [reached, never] = await breakAt({ line: ADDING }, { line: 2 });
    assert.deepEqual([reached.verified, never.verified], [true, false]);
    assert.equal(await move('reverseContinue'), inCart('sum +=', 'breakpoint'));
    assert.equal(await watch('sum'), '4');
    assert.equal(await move('reverseContinue'), inCart('sum +=', 'breakpoint'));
    assert.equal(await watch('sum'), '0');
    assert.equal(await watch('coupon', 2), '20');
    for (const [expression, value] of Object.entries({
      'items[sum].price': '4',
      'items[0].price <= items[1].price': 'true',
      "item.name === 'tea' && items.length > -1": 'true',
      "sum === '0' || items === null": 'false',
      '!sum && item.name': '"tea"',
      'sum && nothing': '0',
    }))
      assert.equal(await watch(expression), value, expression);
    await assert.rejects(watch('item === items[0]'), /cannot be told/);
    await assert.rejects(watch('total(items)'));
    const names = (await ask('stackTrace')).stackFrames.map((frame) => frame.name);
    assert.deepEqual(names.slice(0, 2), ['total', 'checkout']);

    const children = async (parent) => (await ask('variables', parent)).variables;
    const [local] = (await ask('scopes', { frameId: 1 })).scopes;
    const items = (await children(local)).find(({ name }) => name === 'items');
    const [name] = await children((await children(items))[1]);
    assert.deepEqual([name.evaluateName, name.value], ['items[1].name', '"cup"']);

    await breakAt();
    assert.equal(await move('restartFrame', { frameId: 1 }), inCart('let sum', 'restart'));
    assert.equal(await move('stepBack'), inCart('const due'));
    assert.equal(await move('next'), inCart('const rate'));
    assert.equal(await move('stepBack'), inCart('const due'));
    assert.equal(await move('stepIn'), inCart('let sum'));
    assert.equal(await move('stepOut'), inCart('const rate'));
    assert.equal(await move('stepOut'), inTest('await checkout'));
    assert.equal(await move('continue'), inTest('receipt.paid', 'exception'));
    assert.deepEqual(printed, [['cart.ts', lineOf(CART, 'console.log'), 'total is 10\n']]);
  });

  await t.test('to a condition, and to any step', async (t) => {
    const { client, ask, move, watch, breakAt } = await connect(t, project);
    await client.initializeRequest();
    const early = await breakAt(
      { line: ADDING, condition: 'sum >= 700 && item' },
      { line: ADDING - 1, condition: 'isOdd(sum)' },
    );
    assert.deepEqual([early[0].reason, early[1].reason], ['pending', 'failed']);
    assert.match(early[1].message, /can only look up a path/);
    await ask('configurationDone');
    assert.equal(await move('launch', { test: LONG }), inCart('sum +=', 'breakpoint'));
    assert.equal(await watch('sum'), '700');
    const { lines } = await ask('livetest/lineValues', { frameId: 1 });
    assert.match(lines.find(({ line }) => line === ADDING).text, /^sum = 700, /);

    const { steps, prints } = await ask('livetest/timeline');
    assert.equal(await move('livetest/seek', { step: prints[0].step }), inCart('console.log'));
    await assert.rejects(ask('livetest/seek', { step: steps + 1 }), /from 1 to \d+/);

    project.edit(CART, 'export interface', '\n\nexport interface');
    const { source } = (await ask('stackTrace')).stackFrames[0];
    assert.equal((await ask('source', source)).content, FILES[CART]);
  });

  await t.test('with its own paths and lines, in a file from Windows', async (t) => {
    project.write(CART, `\uFEFF${FILES[CART].replaceAll('\n', '\r\n')}`);
    const { ask, move } = await connect(t, project);
    await ask('initialize', { adapterID: 'test', pathFormat: 'uri', linesStartAt1: false });
    await ask('launch', { test: [FAILING], stopOnEntry: true });
    const source = { name: 'cart.ts', path: pathToFileURL(project.path(CART)).href };
    await ask('setBreakpoints', { source, breakpoints: [{ line: ADDING - 1 }] });
    await ask('setExceptionBreakpoints', { filters: ['thrown'] });
    assert.match(await move('configurationDone'), /entry$/);
    assert.equal(await move('continue'), `cart.ts:${ADDING - 1} breakpoint`);
    assert.deepEqual((await ask('stackTrace')).stackFrames[0].source, source);
    await ask('setBreakpoints', { source });
    assert.match(await move('continue'), /exception$/);
  });

  await t.test('or calls off a recording that would not end', async (t) => {
    await project.ltrctl('pause');
    project.write('src/waits.test.ts', `test('waits', () => new Promise(() => {}), 200000);`);
    const { client, ask, disconnect } = await connect(t, project);
    await ask('initialize', { adapterID: 'test', supportsProgressReporting: true });
    const ids = new Set();
    for (const command of ['cancel', 'terminate', 'disconnect']) {
      const begun = client.waitForEvent('progressStart');
      const launch = assert.rejects(ask('launch', { test: 'src/waits.test.ts' }), {
        message: 'cancelled',
      });
      const { progressId } = (await begun).body;
      ids.add(progressId);
      await Promise.all([
        launch,
        command === 'disconnect' ? disconnect() : ask(command, { progressId }),
      ]);
    }
    assert.equal(ids.size, 3);
    assert.equal((await project.ltrctl('timeline', FAILING)).code, 1);
  });

  await t.test('or says what is missing', async (t) => {
    const { client, ask } = await connect(t, project);
    await client.initializeRequest();
    await assert.rejects(ask('next'), /must follow launch/);
    await assert.rejects(ask('launch'), /needs `test`/);
    await assert.rejects(ask('launch', { test: 'src/gone.test.ts' }), /src\/gone.test.ts/);
    await assert.rejects(ask('setVariable'), /cannot answer "setVariable"/);
  });
});
