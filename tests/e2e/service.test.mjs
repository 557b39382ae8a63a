// The service's life, its clients, and what is left without it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { createProject, runners } from '../support/project.mjs';
import { createGate, serveGreen, settleAs, shop, until } from './common.mjs';

const [runner] = runners;

test('three clients get the same events, in order', async (t) => {
  const project = await serveGreen(t, { runner, files: shop });
  const followers = await Promise.all([project.watch(), project.watch(), project.watch()]);
  project.edit('src/greet.js', 'Hello', 'Bye');
  await settleAs(project, 'failed');
  await project.stop();
  await Promise.all(followers.map((follower) => follower.closed));

  const [first, ...others] = followers.map((follower) => follower.since(1));
  for (const other of others) assert.deepEqual(other, first);
  assert.deepEqual(
    first.map((event) => event.seq - first[0].seq),
    first.map((_, index) => index),
  );
  // A file may or may not be parked before the stop, and the log leaves that out.
  const certain = first.filter((event) => event.type !== 'run.parked');
  assert.deepEqual(
    certain.filter((event) => !event.provisional).map((event) => event.type),
    // prettier-ignore
    ['watch.change', 'batch.started', 'run.started', 'test.finished', 'run.finished',
      'batch.finished', 'daemon.stopped'],
  );
  const logged = project.read('.livetest/run.log').trim().split('\n').map(JSON.parse);
  assert.deepEqual(logged.slice(-certain.length), certain);
});

test('starting twice at once leaves one service', async (t) => {
  const project = await createProject(t, { runner, files: shop });
  const start = async () => (await project.ltrctl('start', '--detach', '--json')).json.pid;
  const pids = await Promise.all([start(), start(), start()]);
  const { pid } = JSON.parse(project.read('.livetest/daemon.json'));
  assert.deepEqual(pids, [pid, pid, pid]);
  await settleAs(project, 'passed');
});

test('an idle supervisor is never woken', async (t) => {
  const project = await serveGreen(t, { runner, files: shop });
  const { pid } = await project.status();
  const switches = () => fs.readFileSync(`/proc/${pid}/status`, 'utf8').match(/ctxt_switches.*/g);
  // It may still be getting ready for a save. Only time can show that nothing happens.
  await until(
    async () => {
      const before = String(switches());
      await delay(2100);
      return String(switches()) === before;
    },
    () => 'it keeps waking',
  );
});

test('with no service, status and results come from the store', async (t) => {
  const project = await createProject(t, { runner, files: shop });
  project.edit('src/greet.js', 'Hello', 'Bye');
  await project.start();
  const live = await settleAs(project, 'failed');
  const liveResults = await project.results();
  await project.stop();

  const stored = await project.status();
  assert.deepEqual([live.source, stored.source, stored.state], ['daemon', 'store', 'stopped']);
  assert.deepEqual([stored.totals, stored.failures], [live.totals, live.failures]);
  assert.deepEqual(await project.results(), liveResults);
  for (const command of [['status', '--wait'], ['watch'], ['pause']])
    assert.equal((await project.ltrctl(...command)).code, 4);

  project.edit('src/price.js', '3', '4');
  assert.equal((await project.status()).totals.stale, 2);
  const fresh = (await project.results()).filter((file) => file.fresh).map((file) => file.path);
  assert.deepEqual(fresh, ['src/greet.test.js']);
  assert.deepEqual(project.processes(), []);
});

const DETACHING = `
import { spawn } from 'node:child_process';
test('detaches a process', () => {
  const child = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
  child.unref();
  console.log(child.pid);
});`;

/** A service in the middle of a test, after that file has detached a process. */
async function serveBusy(t, runner) {
  const files = { 'busy.test.js': DETACHING + createGate(t).test };
  const project = await createProject(t, { runner, files });
  await project.start();
  const follower = await project.watch();
  const { output } = await follower.waitFor('test.finished');
  assert.ok(project.processes().includes(Number(output[0].text)));
  await follower.stop();
  return project;
}

for (const runner of runners) {
  test(`${runner.title}: stop returns when every process is gone`, async (t) => {
    const project = await serveBusy(t, runner);
    await project.stop();
    assert.deepEqual(project.processes(), []);
    assert.equal(project.exists('.livetest/daemon.json'), false);
  });

  test(`${runner.title}: no process outlives a killed supervisor`, async (t) => {
    const project = await serveBusy(t, runner);
    process.kill((await project.status()).pid, 'SIGKILL');
    await until(
      () => project.processes().length === 0,
      () => `these are left: ${project.processes()}`,
    );
    assert.equal((await project.status()).source, 'store');

    project.write('busy.test.js', DETACHING);
    await project.start();
    await settleAs(project, 'passed');
  });
}
