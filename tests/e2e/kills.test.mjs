// Workers that something else kills must not fail a test file.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { kill, parentOf, runners } from '../support/project.mjs';
import { serveGreen, shop, until } from './common.mjs';

const [runner] = runners;
const PARKED_AND_IDLE = 3;

/** The forks that fork nothing themselves. */
function workersOf(project, service) {
  const ours = project.processes();
  const parents = ours.map(parentOf);
  const isFork = (pid, index) =>
    pid !== service && parents[index] !== service && ours.includes(parents[index]);
  return ours.filter(isFork).filter((pid) => !parents.includes(pid));
}

test('one blow that takes every worker counts once, however late each is missed', async (t) => {
  const options = { runner, files: shop, env: { LTR_RUNG: 'parked' }, config: { concurrency: 2 } };
  const project = await serveGreen(t, options);
  const events = await project.watch();
  const [{ pid: service }] = events.events;
  project.edit('src/greet.test.js', 'greets', 'says hello');
  await events.waitFor('run.parked');
  await project.settle();
  let doomed;
  await until(
    () => (doomed = workersOf(project, service)).length === PARKED_AND_IDLE,
    () => `these wait: ${doomed}`,
  );

  // Each gets the job in turn, the oldest first, and only then is seen to die.
  for (const pid of doomed) process.kill(pid, 'SIGSTOP');
  const mark = events.mark();
  project.edit('src/greet.test.js', 'says hello', 'greets again');
  await events.waitFor('batch.started', mark);
  for (const pid of doomed) {
    await project.status();
    kill(pid);
    await until(
      () => parentOf(pid) === undefined,
      () => `${pid} is not reaped`,
    );
  }
  const { result } = await events.waitFor('batch.finished', mark);
  assert.deepEqual(result.failures, []);
});
