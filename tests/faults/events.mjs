// Faults of file events: too many, none at all, and odd ways to write.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { GUEST } from './scene.mjs';

export async function overflowQueue(scene) {
  const { project } = scene;
  await scene.saveAndLinger();
  await project.settle();
  const limit = Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
  process.kill(scene.pid, 'SIGSTOP');
  // Equal events in a row would be merged.
  const files = ['one.log', 'two.log'].map((name) => fs.openSync(project.path(name), 'w'));
  for (let i = 0; i <= limit; i++) fs.writeSync(files[i % 2], '.', 0);
  files.forEach((file) => fs.closeSync(file));
  for (const name of ['one.log', 'two.log']) project.remove(name);
  scene.save();
  scene.save();
  process.kill(scene.pid, 'SIGCONT');
  await scene.awaitVerdicts();
}

const COUNTER = `import fs from 'node:fs';
test('counts', () => fs.writeFileSync('count.txt', fs.readFileSync('count.txt', 'utf8') + '.'));`;

async function scanWithout(scene, fault, cause) {
  const { project } = scene;
  await project.stop();
  await scene.during(fault, async () => {
    await scene.start();
    // A scan sees nothing of a new file that the next save takes away again.
    const mark = scene.events.mark();
    scene.save();
    await scene.events.waitFor('batch.finished', mark);
    await scene.awaitVerdicts();
    assert.match(project.read('.livetest/run.log'), cause);
    await scene.saveAndLinger();
    scene.save();
    await scene.awaitVerdicts();
    // A test's own writes must not pass for saves, which would go on for ever.
    project.write('count.txt', '');
    project.write(GUEST, COUNTER);
    await project.settle();
    const counted = project.read('count.txt');
    await project.settle();
    assert.equal(project.read('count.txt'), counted);
    for (const path of [GUEST, 'count.txt']) project.remove(path);
  });
}

export const runOutOfWatches = (scene) => scanWithout(scene, 'no-watches', /max_user_watches/);

export const runOutOfInotify = (scene) => scanWithout(scene, 'no-inotify', /max_user_instances/);

export const useDiskWithoutEvents = (scene) => scanWithout(scene, 'network-disk', /is on NFS/);

/** As a formatter, Vim and JetBrains' editors save. */
const ATOMIC_SAVES = [
  (path, text) => {
    fs.writeFileSync(`${path}.1234567`, text);
    fs.renameSync(`${path}.1234567`, path);
  },
  (path, text) => {
    fs.renameSync(path, `${path}~`);
    fs.writeFileSync(path, text);
    fs.rmSync(`${path}~`);
  },
  (path, text) => {
    fs.writeFileSync(`${path}___jb_tmp___`, text);
    fs.renameSync(path, `${path}___jb_old___`);
    fs.renameSync(`${path}___jb_tmp___`, path);
    fs.rmSync(`${path}___jb_old___`);
  },
];

export async function saveAtomically(scene) {
  for (const save of ATOMIC_SAVES) {
    scene.save(save);
    await scene.awaitVerdicts();
  }
}

export async function linkInCircles(scene) {
  const { project } = scene;
  fs.mkdirSync(project.path('loops'));
  const links = { self: 'self', here: '.', there: 'back', back: 'there', 'gone.js': 'nowhere' };
  for (const [name, target] of Object.entries(links))
    fs.symlinkSync(target, project.path(`loops/${name}`));
  scene.save();
  await scene.checkVerdicts();
  project.remove('loops');
}

export async function checkOutTenThousandFiles(scene) {
  const { project } = scene;
  project.write('.git/index.lock', '');
  for (let i = 0; i < 10_000; i++) {
    const path = project.path(`vendor/${Math.floor(i / 100)}/${i}.js`);
    if (i % 100 === 0) fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, `export default ${i};`);
    if (i % 4000 === 0) scene.save();
  }
  project.remove('.git');
  await scene.awaitVerdicts();
  project.remove('vendor');
}

/** As `npm ci` does: it empties the folder and fills it again, and leaves the lockfile alone. */
export async function reinstallPackages(scene) {
  const { project, dice } = scene;
  const [installed, away] = [project.path('node_modules'), scene.folder('away')];
  const MARK = '.package-lock.json';
  const packages = fs.readdirSync(installed).filter((name) => name !== MARK && dice.below(4) > 0);
  const mark = project.read(`node_modules/${MARK}`);
  project.remove(`node_modules/${MARK}`);
  for (const name of packages) fs.renameSync(join(installed, name), join(away, name));
  scene.save();
  await project.settle();
  for (const name of packages) {
    fs.rmSync(join(installed, name), { recursive: true, force: true });
    fs.renameSync(join(away, name), join(installed, name));
  }
  fs.writeFileSync(join(installed, MARK), mark);
  scene.expectRerun();
  await scene.awaitVerdicts();
}

/** No event tells of this, so only `run` can be right. */
export async function writeThroughHardLink(scene) {
  const { project } = scene;
  project.write('linked.txt', 'before');
  const read = `require('fs').readFileSync('linked.txt', 'utf8')`;
  project.write(GUEST, `test('reads', () => expect(${read}).toBe('before'));`);
  const link = join(project.outside, 'link');
  fs.linkSync(project.path('linked.txt'), link);
  await project.settle();
  fs.writeFileSync(link, 'after');
  const { json } = await project.ltrctl('run', '--json');
  assert.ok(json.failures.some(({ path }) => path === GUEST));
  fs.rmSync(link);
  for (const path of [GUEST, 'linked.txt']) project.remove(path);
}

export const faults = [
  overflowQueue,
  runOutOfWatches,
  runOutOfInotify,
  useDiskWithoutEvents,
  saveAtomically,
  linkInCircles,
  checkOutTenThousandFiles,
  reinstallPackages,
  writeThroughHardLink,
];
