// Records tests through the service's socket, and reads the recordings with the C reader.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { build } from '../support/environment.mjs';
import { dial } from '../support/socket.mjs';

/** The answer to a request, or the refusal. The project's service must be running. */
export async function ask(project, type, target, { name, ...more } = {}) {
  const client = await dial(project);
  const scope = { cwd: project.root, targets: [target], name };
  const variables = project.environment();
  const env = Object.entries(variables).map((entry) => entry.join('='));
  client.send({ type, env, scope, ...more });
  const answer = await client.waitFor((message) => message.type !== 'welcome');
  await client.stop();
  return answer;
}

export function readRaw(file, { from = 0, paths = [] } = {}) {
  const driver = `${build}/tests/common-recording-recording_driver`;
  return spawnSync(driver, [file, String(from), ...paths], {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
}

/** `from` is the first step to read, and `paths` are looked up at each, into `found`. */
export async function record(project, target, { name, ...reading } = {}) {
  const { summary, message } = await ask(project, 'record', target, { name });
  assert.ok(summary, message);
  const { stdout, stderr, status } = readRaw(summary.file, reading);
  assert.equal(status, 0, stderr);
  const steps = stdout.split('\n').slice(0, -1).map(JSON.parse);
  const all = (at, kind = 'statement') =>
    steps.filter((step) => step.at === at && step.kind === kind);
  const first = (...place) =>
    all(...place)[0] ?? assert.fail(`no step at ${place}: ${steps.map(({ at }) => at)}`);
  return { ...summary, count: summary.steps, steps, all, first };
}
