// A kill from outside, or a machine that is short of something, must not fail a test file.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { createOther, pytest } from '../support/other-runners.mjs';
import { createProject, kill, nodeTest, parentOf, runners } from '../support/project.mjs';
import { linkToolbox } from '../support/toolbox.mjs';
import { PASSING, errorsOf, serveGreen, shop, until } from './common.mjs';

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

async function assertPassesAtSecondTry(project) {
  const MARK = `${project.outside}/mark`;
  const { code, stdout } = await project.ltrctl('run', { env: { MARK } });
  assert.deepEqual([code, fs.existsSync(MARK)], [0, true], stdout);
}

const commandOf = (script) => ({
  files: { 'check.sh': script },
  config: { runners: { check: { adapter: 'command', command: 'sh check.sh', inputs: ['*.sh'] } } },
});

for (const signal of ['KILL', 'TERM']) {
  test(`a command that gets SIG${signal} once runs again`, async (t) => {
    const script = `test -e "$MARK" || { touch "$MARK"; kill -${signal} $$; }`;
    await assertPassesAtSecondTry(await createProject(t, commandOf(script)));
  });
}

test('a command that is always killed fails, and says so', async (t) => {
  const project = await createProject(t, commandOf('echo last words; kill -TERM $$'));
  const { code, json } = await project.ltrctl('run', '--json');
  assert.equal(code, 1);
  assert.match(errorsOf(await project.result(json.failures[0].path)), /code 143\.\nlast words/);
});

test('a Python that is killed once runs again', async (t) => {
  const source = `import os, pathlib
def test_a():
    mark = pathlib.Path(os.environ["MARK"])
    if not mark.exists():
        mark.touch()
        os.kill(os.getpid(), 9)
`;
  await assertPassesAtSecondTry(await createOther(t, pytest, { files: { 'test_a.py': source } }));
});

test('a check of thresholds that is killed once runs again', async (t) => {
  const source = `const fs = require('node:fs');
require('node:test')('one', () => {
  if (!process.env.NODE_V8_COVERAGE || fs.existsSync(process.env.MARK)) return;
  fs.writeFileSync(process.env.MARK, '');
  process.kill(0, 'SIGKILL');
});`;
  const files = { 'one.test.js': source };
  const script = 'c8 --check-coverage --lines 1 node --test';
  const project = await createProject(t, { runner: nodeTest, script, files });
  await linkToolbox('wrappers', project.outside);
  await assertPassesAtSecondTry(project);
});

const FAIL_ONCE = `if (!fs.existsSync(process.env.MARK)) {
  fs.writeFileSync(process.env.MARK, '');
  throw new Error('EMFILE: too many open files, open');
}`;
const TRANSFORMERS = {
  jest: {
    'jest.config.json': { transform: { '\\.js$': './transformer.cjs' } },
    'transformer.cjs': `const fs = require('node:fs');
exports.process = (code) => { ${FAIL_ONCE} return { code }; };`,
  },
  vitest: {
    'vitest.config.mjs': `import fs from 'node:fs';
const transform = (_, id) => { if (id.endsWith('a.test.js')) ${FAIL_ONCE} };
export default { plugins: [{ name: 'once', transform }] };`,
  },
};

for (const each of runners) {
  test(`${each.title}: a transformer's lack of descriptors is not stored`, async (t) => {
    const files = { ...TRANSFORMERS[each.name], 'a.test.js': PASSING };
    await assertPassesAtSecondTry(await createProject(t, { runner: each, files }));
  });
}
