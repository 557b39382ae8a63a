// Faults of the disk: under .livetest/, the socket and the workspace itself.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { until } from '../e2e/common.mjs';
import { build } from '../support/environment.mjs';
import { awaitEnd } from './processes.mjs';

const DATA = '.livetest/store/data.mdb';
const PAGE = 4096;

/** It may begin while the service runs, or before it starts. */
async function refuseWrites(scene, fault) {
  const atStart = scene.dice.below(2) === 0;
  if (atStart) await scene.project.stop();
  await scene.during(fault, async () => {
    if (atStart) await scene.start();
    scene.save();
    await scene.checkVerdicts();
    await scene.events.waitFor({ degradedTo: 'results are kept in memory' });
  });
}

export const fillDisk = (scene) => refuseWrites(scene, 'full-disk');

export const makeStateReadOnly = (scene) => refuseWrites(scene, 'read-only');

/** The service may add a file meanwhile, and then a user would try again. */
function removeUnderService(path) {
  return until(
    () => spawnSync('rm', ['-rf', path]).status === 0,
    () => `${path} cannot be removed`,
  );
}

export async function deleteState(scene) {
  await scene.saveAndLinger();
  const part = scene.dice.pick(['.livetest', '.livetest/store', '.livetest/cache', DATA]);
  await removeUnderService(scene.project.path(part));
  scene.save();
  await scene.checkVerdicts();
  assert.ok(scene.project.exists('.livetest/daemon.json'));
}

export async function deleteSocket(scene) {
  fs.rmSync(scene.socket);
  scene.save();
  // Its file is there a moment before it listens.
  await until(
    async () => fs.existsSync(scene.socket) && (await scene.project.status()).pid === scene.pid,
    () => 'the socket did not come back',
  );
}

/** A new copy takes its place at once, and must get a service of its own. */
export async function deleteWorkspace(scene) {
  const { project, pid } = scene;
  await scene.checkVerdicts();
  const copy = join(project.outside, 'copy');
  execFileSync('cp', ['-al', project.root, copy]);
  execFileSync('rm', ['-r', join(copy, '.livetest')]);
  execFileSync('cp', ['-a', project.path('.livetest'), copy]);
  await removeUnderService(project.root);
  fs.renameSync(copy, project.root);
  await scene.start();
  assert.notEqual(scene.pid, pid);
  await until(
    () => !project.processes().includes(pid),
    () => 'the old service stays',
  );
}

async function moveTo(scene, root) {
  const before = scene.project.root;
  await scene.saveAndLinger();
  fs.renameSync(before, root);
  scene.project.root = root;
  await scene.events.waitFor(({ message }) => /was moved or deleted/.test(message));
  await awaitEnd(scene);
  assert.equal(fs.existsSync(before), false);
  scene.checkNothingIsLeft();
  await scene.start();
}

export const moveWorkspace = (scene) =>
  moveTo(scene, join(scene.project.outside, `moved ${scene.dice.below(1e6)}`));

export const lengthenRoot = (scene) =>
  moveTo(scene, join(scene.project.outside, 'long'.repeat(50) + scene.dice.below(1e6)));

function damage({ project, dice }) {
  const descriptor = fs.openSync(project.path(DATA), 'r+');
  const { size } = fs.fstatSync(descriptor);
  const anyPage = () => dice.below(size / PAGE) * PAGE;
  const scribble = (count, within) => {
    for (let i = 0; i < count; i++)
      fs.writeSync(descriptor, Buffer.of(dice.below(256)), 0, 1, anyPage() + dice.below(within));
  };
  dice.pick([
    () => scribble(20, PAGE),
    () => scribble(200, 40), // The pages' headers.
    () => fs.writeSync(descriptor, Buffer.alloc(PAGE), 0, PAGE, anyPage()),
    () => fs.ftruncateSync(descriptor, dice.below(size)),
  ])();
  fs.closeSync(descriptor);
}

export async function damageStoppedStore(scene) {
  await scene.project.stop();
  damage(scene);
  for (const command of ['status', 'results'])
    assert.equal((await scene.project.ltrctl(command)).code, 0);
  scene.expectRerun();
  await scene.start();
}

export async function damageLiveStore(scene) {
  await scene.saveAndLinger();
  damage(scene);
  scene.save();
  scene.expectRerun();
  await scene.project.settle();
}

export async function killReader(scene) {
  const reader = spawn(join(build, 'tests/faults-reader_driver'), [scene.project.root]);
  await once(reader.stdout, 'data');
  await scene.saveAndLinger();
  reader.kill('SIGKILL');
  await once(reader, 'close');
  scene.save();
}

export const faults = [
  fillDisk,
  makeStateReadOnly,
  deleteState,
  deleteSocket,
  deleteWorkspace,
  moveWorkspace,
  lengthenRoot,
  damageStoppedStore,
  damageLiveStore,
  killReader,
];
