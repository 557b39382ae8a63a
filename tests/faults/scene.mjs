// What each fault is played on: the property test's project with a running service, and the checks
// that follow every fault.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { PASSING, errorsOf, until } from '../e2e/common.mjs';
import { Dice, edit, newWorld, writeWorld } from '../e2e/property/edits.mjs';
import { expectedOutcomes, filesOf, storedOutcomes } from '../e2e/property/model.mjs';
import { build } from '../support/environment.mjs';
import { createProject } from '../support/project.mjs';

/** No edit reaches it, so its result must outlast each fault. */
const STEADY = 'steady.test.js';
/** For a fault's own test file. */
export const GUEST = 'guest.test.js';

const OUR_FILES = new RegExp(
  String.raw`^(\.gitignore|config\.schema\.json|status\.json|(run|service)\.log(\.1)?|cache(/.*)?` +
    String.raw`|store(/(seal|(data|lock|damaged)\.mdb))?)$`,
);

export async function createScene(t, runner, seed) {
  const dice = new Dice(`faults ${seed} ${runner.name}`);
  const world = newWorld(dice);
  const files = { ...filesOf(world), [STEADY]: PASSING };
  const scene = new Scene(await createProject(t, { runner, files }), runner, dice, world);
  await scene.start();
  await scene.checkVerdicts();
  return scene;
}

class Scene {
  /** The events of the service, since `start`. */
  events;
  #history;
  #steadyBatch;
  #sockets = new Set();
  #ownNames;

  constructor(project, runner, dice, world) {
    Object.assign(this, { project, runner, dice });
    this.#history = [world];
    this.#ownNames = this.#strangers();
    Object.assign(project.env, {
      TMPDIR: this.folder('tmp'),
      NODE_DISABLE_COMPILE_CACHE: '1',
      LD_PRELOAD: join(build, 'tests/fault-shim.so'),
      LTR_FAULT_SWITCHES: this.folder('switches'),
      ASAN_OPTIONS: 'verify_asan_link_order=0',
    });
  }

  /** Makes one outside the workspace. */
  folder(name) {
    const path = join(this.project.outside, name);
    fs.mkdirSync(path, { recursive: true });
    return path;
  }

  async start() {
    this.project.remove('.livetest/run.log', { force: true });
    await this.project.start();
    await this.attach();
  }

  /** To the service that runs now. */
  async attach() {
    await this.events?.stop();
    this.events = await this.project.watch();
    this.pid = this.events.events[0].pid;
    if (!this.project.exists('.livetest/daemon.json')) return;
    this.socket = JSON.parse(this.project.read('.livetest/daemon.json')).socket;
    this.#sockets.add(this.socket);
  }

  async restart() {
    await this.project.stop();
    await this.start();
  }

  /** One random edit of files. `put(path, text)` may write them in its own way. */
  save(put) {
    const present = this.#history.at(-1);
    let world = present;
    while (isDeepStrictEqual(filesOf(world), filesOf(present)))
      world = { ...edit(this.#history, this.dice).world, env: present.env };
    this.#history.push(world);
    writeWorld(this.project, this.dice, present, world, put);
  }

  /** Saves, and returns at some moment of the batch that follows. */
  async saveAndLinger() {
    const mark = this.events.mark();
    this.save();
    const moment = this.dice.pick([
      'watch.change',
      'batch.started',
      'run.started',
      'test.finished',
    ]);
    await this.events.waitFor(({ type }) => [moment, 'batch.finished'].includes(type), mark);
    await delay(this.dice.below(30));
  }

  /** While `action` runs, the shim makes system calls fail in this way. */
  async during(fault, action) {
    const path = join(this.folder('switches'), fault);
    fs.writeFileSync(path, '');
    await action();
    fs.rmSync(path);
  }

  /** For a fault after which the steady file has to run again. */
  expectRerun() {
    this.#steadyBatch = undefined;
  }

  /** Waits until the service has found the right verdicts by itself, without being asked to look. */
  async awaitVerdicts() {
    let files;
    const areRight = async () => {
      files = await this.#modelledFiles();
      return isDeepStrictEqual(storedOutcomes(files), this.#expected()) || (await delay(150));
    };
    await until(areRight, () => this.#describe(files));
  }

  async checkVerdicts() {
    const status = await this.project.settle();
    const files = await this.#modelledFiles();
    assert.deepEqual(storedOutcomes(files), this.#expected(), this.#describe(files, status));
    const steady = await this.project.result(STEADY);
    assert.deepEqual([steady.status, steady.fresh], ['passed', true]);
    this.#steadyBatch ??= steady.batch;
    assert.equal(steady.batch, this.#steadyBatch, 'a stored result was lost');
  }

  /** The checks after each fault. The service is stopped then. */
  async checkAll() {
    await this.checkVerdicts();
    const verdicts = await this.project.results();
    await this.project.stop();
    await this.events.closed;
    assert.deepEqual(await this.project.results(), verdicts, 'the store lacks something');
    this.checkNothingIsLeft();
  }

  checkNothingIsLeft() {
    const state = fs.readdirSync(this.project.path('.livetest'), { recursive: true });
    const left = {
      processes: this.project.processes(),
      sockets: [...this.#sockets].flatMap((path) =>
        fs.readdirSync(dirname(path)).filter((name) => name.startsWith(basename(path))),
      ),
      temporary: fs.readdirSync(this.folder('tmp')),
      state: state.filter((path) => !OUR_FILES.test(path)),
      workspace: this.#strangers().filter((name) => !this.#ownNames.includes(name)),
    };
    assert.deepEqual(left, { processes: [], sockets: [], temporary: [], state: [], workspace: [] });
  }

  /** A plain run may leave files of its own. */
  async checkPlainRun() {
    assert.deepEqual(await this.project.verdicts(), await this.project.plainVerdicts());
    fs.rmSync(this.folder('tmp'), { recursive: true });
    this.folder('tmp');
  }

  #expected() {
    return expectedOutcomes(this.#history.at(-1));
  }

  async #modelledFiles() {
    const files = await this.project.results();
    return files.filter(({ path }) => path !== STEADY && path !== GUEST);
  }

  #describe(files, status) {
    const errors = Object.fromEntries(files.map((file) => [file.path, errorsOf(file)]));
    const found = storedOutcomes(files);
    return JSON.stringify({ found, expected: this.#expected(), errors, status });
  }

  /** The names in the root that are neither the model's nor ours. */
  #strangers() {
    const known = /^(m\d(\.[jt]s)?|\w\.(test|spec)\.[jt]s|fixtures|\.livetest)$/;
    return fs.readdirSync(this.project.root).filter((name) => !known.test(name));
  }
}
