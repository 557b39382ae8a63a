// A test file that touches the outside never runs in a debugger and in the service at once.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PASSING, serveGreen, settleAs } from '../../e2e/common.mjs';
import { jest30 } from '../../support/project.mjs';
import { configurationOf, launch, startDebug, addressOf } from './support.mjs';

const LISTENER = `test('listens', async () => {
  const server = require('node:net').createServer().listen(0, '127.0.0.1');
  await require('node:events').once(server, 'listening');
  server.close();
});
`;

test('the service keeps off a debugged file until the session ends', async (t) => {
  const files = { 'a.test.js': LISTENER, 'b.test.js': PASSING };
  const project = await serveGreen(t, { runner: jest30, files });
  assert.doesNotMatch((await configurationOf(project, 'b.test.js')).runtimeExecutable, /ltrctl$/);

  const session = startDebug(project, 'a.test.js');
  await addressOf(session);
  project.edit('a.test.js', 'listens', 'still listens');
  project.edit('b.test.js', 'passes', 'still passes');
  assert.equal((await settleAs(project, 'stale')).totals.stale, 1);

  const events = await project.watch();
  const run = project.ltrctl('run');
  await events.waitFor(({ message }) => /a\.test\.js is being debugged/.test(message));
  assert.deepEqual(events.since(0, 'run.started'), []);
  session.child.kill('SIGKILL');
  assert.equal((await run).code, 0);
});

test("an editor's configuration takes the hold itself", async (t) => {
  const stays = `if (process.env.STAY) { console.log('staying'); await new Promise(() => {}); }`;
  const project = await serveGreen(t, {
    runner: jest30,
    config: { debug: { options: { env: { STAY: '1' } } } },
    files: { 'a.test.js': LISTENER.replace('server.close();', `${stays} server.close();`) },
  });
  const session = launch(project, await configurationOf(project, 'a.test.js:1'));
  await session.seen(/staying/);
  project.edit('a.test.js', 'listens', 'still listens');
  await settleAs(project, 'stale');

  const events = await project.watch();
  session.child.kill('SIGKILL');
  await events.waitFor({ type: 'run.finished', status: 'passed' });
});
