// Faults of processes: deaths, races between commands, and an upgrade.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { createGate, until } from '../e2e/common.mjs';
import { build, ltrctlPath } from '../support/environment.mjs';
import { kill, parentOf } from '../support/project.mjs';
import { GUEST } from './scene.mjs';

/** The service's living children of one role. */
function childrenOf({ project }, role) {
  const started = new RegExp(String.raw`\[${role} \S+ (\d+)\] \S+ started`, 'g');
  const pids = [...project.read('.livetest/service.log').matchAll(started)];
  return project.processes().filter((pid) => pids.some(([, text]) => Number(text) === pid));
}

export async function awaitEnd(scene) {
  await scene.events.closed;
  await until(
    () => scene.project.processes().length === 0,
    () => `these are left: ${scene.project.processes()}`,
  );
}

/** During a batch, or as the service starts with an edit to take in. */
async function reachRandomMoment(scene) {
  if (scene.dice.below(3) > 0) return scene.saveAndLinger();
  await scene.project.stop();
  scene.save();
  await scene.start();
  await delay(scene.dice.below(800));
}

export async function killSupervisor(scene) {
  await reachRandomMoment(scene);
  kill(scene.pid);
  await awaitEnd(scene);
  scene.checkNothingIsLeft();
  await scene.start();
}

export async function killKeeper(scene) {
  await reachRandomMoment(scene);
  const keeper = parentOf(scene.pid);
  assert.ok(scene.project.processes().includes(keeper));
  kill(keeper);
  await awaitEnd(scene);
  scene.checkNothingIsLeft();
  await scene.start();
}

export async function killHost(scene) {
  await reachRandomMoment(scene);
  childrenOf(scene, 'host').forEach(kill);
  await scene.awaitVerdicts();
}

export async function killZygote(scene) {
  await reachRandomMoment(scene);
  childrenOf(scene, 'zygote').forEach(kill);
  await scene.awaitVerdicts();
}

/** One of them is in the middle of a test for certain. */
export async function killWorkers(scene, t) {
  const { project, events } = scene;
  const gate = createGate(t);
  const mark = events.mark();
  project.write(GUEST, gate.test);
  await events.waitFor({ type: 'test.finished', path: GUEST }, mark);
  scene.save();
  await delay(scene.dice.below(200));
  const ours = project.processes();
  const isWorker = (pid) =>
    pid !== scene.pid && parentOf(pid) !== scene.pid && ours.includes(parentOf(pid));
  ours.filter(isWorker).forEach(kill);
  await gate.open();
  await project.settle();
  assert.equal((await project.result(GUEST)).status, 'passed');
  project.remove(GUEST);
}

export async function startTwiceAtOnce(scene) {
  await scene.project.stop();
  scene.save();
  const start = async () => (await scene.project.ltrctl('start', '--detach', '--json')).json.pid;
  const pids = await Promise.all([start(), start()]);
  await scene.attach();
  assert.deepEqual(pids, [scene.pid, scene.pid]);
}

export async function runWithTwoEnvironments(scene) {
  const { project } = scene;
  if (scene.dice.below(2) === 0) await project.stop();
  project.write(GUEST, `test('side', () => expect(process.env.SIDE).toBe('left'));`);
  scene.save();
  const runOn = async (SIDE) => (await project.ltrctl('run', '--json', { env: { SIDE } })).json;
  const batches = await Promise.all(['left', 'right', 'left'].map(runOn));
  const failed = batches.map(({ failures }) => failures.some(({ path }) => path === GUEST));
  assert.deepEqual(failed, [false, true, false], JSON.stringify(batches));
  project.remove(GUEST);
  await scene.start();
}

/** As npm does it: the old folder is moved away and removed, and a new one takes its place. */
export async function upgradeUnderService(scene) {
  const { project } = scene;
  const installed = join(project.outside, 'installed');
  const install = () => {
    for (const part of ['bin', 'libexec'])
      fs.cpSync(join(build, part), join(installed, part), { recursive: true });
  };
  install();
  project.program = join(installed, 'bin/ltrctl');
  await scene.restart();
  fs.renameSync(installed, `${installed}-old`);
  fs.rmSync(`${installed}-old`, { recursive: true });
  install();
  fs.appendFileSync(join(installed, 'libexec/ltr-supervisor'), `version ${scene.dice.below(1e6)}`);
  scene.save();
  await scene.events.waitFor(({ message }) => /another version/.test(message));
  assert.notEqual((await project.settle()).pid, scene.pid);
  await scene.awaitVerdicts();
  project.program = ltrctlPath;
  scene.expectRerun();
  await scene.restart();
  fs.rmSync(installed, { recursive: true });
}

export const faults = [
  killSupervisor,
  killKeeper,
  killHost,
  killZygote,
  killWorkers,
  startTwiceAtOnce,
  runWithTwoEnvironments,
  upgradeUnderService,
];
