// `ltrctl mcp`, through the official client.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { ltrctlPath } from '../../../support/environment.mjs';
import { createProject, vitest } from '../../../support/project.mjs';
import { dial } from '../../../support/socket.mjs';
import { connect } from './client.mjs';

const FILES = {
  '.gitignore': 'node_modules',
  'src/cart.js': `export function total(prices) {
  return prices.reduce((sum, price) => sum + price, 0);
}
export function old() {
  return 1;
}
`,
  'src/cart.test.js': `import { total } from './cart';
    test('adds', () => { console.log('adding'); expect(total([1, 2])).toBe(3); });`,
  'src/broken.test.js': `test('was broken', () => expect(1).toBe(2));`,
};

test('an agent edits, and asks', async (t) => {
  const project = await createProject(t, { runner: vitest, files: FILES });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@t', ...args], {
      cwd: project.root,
    });
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'first');
  git('tag', 'first');
  const client = await connect(t, project, { pin: '2026-07-28' });
  const call = (name, args, options) => client.callTool({ name, arguments: args }, options);
  const ask = async (...args) => {
    const { isError, content } = await call(...args);
    assert.equal(isError, false, content[0].text);
    return content[0].text;
  };
  let since;

  await t.test('listing the tools starts nothing', async () => {
    assert.equal((await client.listTools()).tools.length, 10);
    assert.match(client.getInstructions(), /call `status`/);
    assert.equal(project.exists('.livetest'), false);
  });

  await t.test('status starts the service, and reports progress', async () => {
    const steps = [];
    const text = await ask('status', {}, { onprogress: (step) => steps.push(step.progress) });
    assert.match(text, /^failed: 1 failed, 1 passed, 0 skipped in 2 files\n\nNew failures \(1\)/);
    assert.equal(steps[0], 1);
    since = /mark: (\w+)$/.exec(text)[1];
  });

  await t.test('status tells new failures from old and mended ones', async () => {
    project.edit('src/cart.js', 'sum + price', 'sum - price');
    const red = await ask('status', { since });
    assert.match(red, /New failures \(1\):\n- src\/cart\.test\.js:2 > adds\n.*-3 to be 3/);
    assert.match(red, /Failed before too \(1\):\n- src\/broken\.test\.js:1 > was broken\n\nmark/);
    assert.match(await ask('failures', { targets: ['src/cart.js'] }), /\+ -3[^]*│ adding$/);
    assert.match(await ask('failures', { limit: 1 }), /^2 failures[^]*and 1 more/);
    assert.match(await ask('affected'), /^ src\/cart\.test\.js[^]*1 test file$/);

    project.edit('src/cart.js', 'sum - price', 'sum -* price');
    const unloaded = await ask('status', { since: /mark: (\w+)$/.exec(red)[1] });
    assert.match(unloaded, /Failed before, and no longer run \(1\):\n- src\/cart\.test\.js:2/);
    assert.doesNotMatch(unloaded, /No longer failing/);

    project.edit('src/cart.js', 'sum -* price', 'sum + price');
    const mended = await ask('status', { since: /mark: (\w+)$/.exec(red)[1] });
    assert.match(mended, /No longer failing \(1\):\n- src\/cart\.test\.js:2 > adds/);
  });

  await t.test('a second, older client shares the service and knows what failed', async (t) => {
    const other = await connect(t, project, 'legacy');
    const { content } = await other.callTool({ name: 'status' });
    assert.match(content[0].text, /^failed.*\n\nFailed before too \(1\)/);
  });

  await t.test('run, why and coverage', async () => {
    assert.match(await ask('run', { name: 'adds' }), /^passed: 0 failed, 1 passed/);
    assert.match(await ask('run', { failed: true, since }), /^failed[^]*Failed before too/);
    assert.match(await ask('why', { target: 'src/cart.js:2' }), /src\/cart\.test\.js/);
    assert.match(await ask('coverage', { target: 'src/cart.js:2' }), /covered by:\n.* › adds/);
    assert.match(await ask('coverage'), /66\.66%.* src\/cart\.js/);
  });

  await t.test('uncovered_changes names only changed lines', async () => {
    assert.match(await ask('uncovered_changes'), /^Tests run every changed line/);
    project.edit(
      'src/cart.js',
      '  return prices',
      '  if (!prices)\n    return 0;\n  return prices',
    );
    project.write('src/née [1].js', 'export const fresh = 1;');
    const text = await ask('uncovered_changes');
    assert.match(text, /## src\/cart\.js\s+Lines that never ran:\n {3}3\n[^]*cart\.js:3:5/);
    assert.match(text, /## src\/née \[1\]\.js\s+Lines that never ran:\n {3}1\n/);
    assert.doesNotMatch(text, /old/);
    git('add', '.');
    git('commit', '-qm', 'second');
    assert.equal(await ask('uncovered_changes', { base: 'first' }), text);

    for (const mark of ['assume-unchanged', 'skip-worktree']) {
      git('update-index', `--${mark}`, 'src/cart.js');
      project.edit('src/cart.js', 'return 1', 'return 2');
      assert.match(
        await ask('uncovered_changes'),
        /^## src\/cart\.js\s+Lines that never ran:\n {3}7\n\nFailed/,
      );
      project.edit('src/cart.js', 'sum + price', 'price + sum');
      assert.match(await ask('affected'), /src\/cart\.test\.js/);
      project.edit('src/cart.js', 'price + sum', 'sum + price');
      project.edit('src/cart.js', 'return 2', 'return 1');
      git('update-index', `--no-${mark}`, 'src/cart.js');
    }

    project.write('src/inner/two.js', 'export const a = 1;\nexport const b = 2;\n');
    git('-C', 'src/inner', 'init', '-q');
    git('-C', 'src/inner', 'add', '.');
    git('-C', 'src/inner', 'commit', '-qm', 'first');
    git('-c', 'advice.addEmbeddedRepo=false', 'add', '.');
    git('commit', '-qm', 'a submodule');
    project.edit('src/inner/two.js', '2', '3');
    assert.match(
      await ask('uncovered_changes'),
      /^## src\/inner\/two\.js\s+Lines that never ran:\n {3}2\n\nFailed/,
    );
  });

  await t.test('update_snapshots writes them', async () => {
    project.write('src/shot.test.js', `test('shot', () => expect(7).toMatchSnapshot());`);
    assert.match(await ask('status'), /1 new snapshot not written/);
    assert.match(await ask('update_snapshots', { targets: ['src/shot.test.js'] }), /Wrote 1 snap/);
    assert.match(project.read('src/__snapshots__/shot.test.js.snap'), /`7`/);
  });

  await t.test('a mistake is an answer that says what to do', async () => {
    for (const [name, args, message] of [
      ['run', { target: 'a' }, /run takes no `target`; it takes targets, name/],
      ['run', { targets: 'a' }, /`targets` to be a list of strings/],
      ['run', { targets: ['nowhere.js'] }, /nowhere\.js/],
      ['update_snapshots', { targets: [] }, /`targets`/],
      ['status', { since: 'never' }, /no mark/],
      ['uncovered_changes', { base: '--output=x' }, /--output=x/],
    ]) {
      const { isError, content } = await call(name, args);
      assert.ok(isError);
      assert.match(content[0].text, message);
    }
    await assert.rejects(call('deploy'), { code: -32602 });
  });

  await t.test('cancelling a run ends it, and a wait can time out', async () => {
    await project.ltrctl('pause');
    const events = await project.watch();
    project.write('src/slow.test.js', `test('slow', () => new Promise(() => {}), 200000);`);
    const abort = new AbortController();
    const running = call('run', { targets: ['src/slow.test.js'] }, { signal: abort.signal });
    await events.waitFor({ type: 'run.started', path: 'src/slow.test.js' });
    assert.match(await ask('status', { timeoutMs: 1 }), /^NOT FINAL/);
    abort.abort();
    await assert.rejects(running);
    await events.waitFor((event) => event.result?.status === 'cancelled');
    project.remove('src/slow.test.js');
  });

  await t.test('a stopped service is started again, and leaves with the server', async () => {
    await project.stop();
    assert.match(await ask('status'), /^failed: 1 failed/);
    await client.close();
    assert.deepEqual(project.processes(), []);
  });

  await t.test('or after it, with the last client that uses it', async (t) => {
    const starter = await connect(t, project, 'legacy');
    await starter.callTool({ name: 'status' });
    const [events, user] = [await project.watch(), await dial(project)];
    await user.waitFor('welcome');
    await starter.close();
    assert.equal((await project.status()).source, 'daemon');
    await user.stop();
    await events.waitFor('daemon.stopped');
  });
});

test('the protocol, line by line', async (t) => {
  const project = await createProject(t);
  const request = (id, method, params) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
  const declared = (version) => ({ _meta: { 'io.modelcontextprotocol/protocolVersion': version } });
  const input = [
    request(1, 'initialize', { protocolVersion: '2024-11-05' }),
    request('two', 'initialize', { protocolVersion: '1999-01-01' }),
    request(undefined, 'notifications/initialized'),
    request(undefined, 'notifications/cancelled'),
    '',
    '{"jsonrpc":',
    '[]',
    request(null, 'ping'),
    request(3, 'resources/list'),
    request(4, 'tools/list', declared('1999-01-01')),
    request(5, 'tools/list', declared('2026-07-28')),
    `"${'x'.repeat(17 << 20)}"`,
    request(6, 'ping'),
  ].join('\r\n');
  const output = execFileSync(ltrctlPath, ['mcp'], { cwd: project.root, input }).toString();
  const answers = output.trimEnd().split('\n').map(JSON.parse);
  assert.deepEqual(
    answers.map(({ id, error, result }) => [id, error?.code ?? result.protocolVersion]),
    [
      [1, '2024-11-05'],
      ['two', '2025-11-25'],
      [undefined, -32700],
      [undefined, -32600],
      [undefined, -32600],
      [3, -32601],
      [4, -32022],
      [5, -32602],
      [undefined, -32600],
      [6, undefined],
    ],
  );

  // Revision 2025-03-26 has batches.
  const server = project.spawnEditor(ltrctlPath, ['mcp']);
  const batch = [
    request(1, 'ping'),
    request(undefined, 'notifications/initialized'),
    '7',
    request(2, 'tools/call', {
      name: 'status',
      arguments: { timeoutMs: 0, since: 'never' },
    }).replace(':0,', ':5.0,'),
  ];
  server.stdin.write(`[${batch[1]}]\n[${batch}]\n`);
  const [line] = await once(createInterface({ input: server.stdout }), 'line');
  const [invalid, ping, called] = JSON.parse(line);
  assert.deepEqual([invalid.error.code, ping.id, called.id], [-32600, 1, 2]);
  assert.match(called.result.content[0].text, /no mark/);
  server.stdin.end();
  await once(server, 'close');
});
