// After any sequence of edits, the stored verdicts are those of a cold plain run. A model of the
// generated project is checked after every edit, and the runner itself after every few.
// docs/contributing.md lists the variables that make it run longer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { createProject, jest29, runners } from '../support/project.mjs';
import { nodeDialects, sharedDialect } from './property/dialects.mjs';
import { Dice, edit, newWorld, writeWorld } from './property/edits.mjs';
import { expectedOutcomes, storedOutcomes } from './property/model.mjs';

const { LTR_SEED = '1', LTR_RUNNER, LTR_RUNG } = process.env;
const PLAIN_EVERY = Number(process.env.LTR_PLAIN_EVERY ?? 20);

const dialects = [...runners.map(sharedDialect), ...nodeDialects];
const chosen = LTR_RUNNER
  ? [sharedDialect(jest29), ...dialects].filter(({ name }) => name.startsWith(LTR_RUNNER)).slice(-1)
  : dialects;
assert.notEqual(chosen.length, 0, `LTR_RUNNER=${LTR_RUNNER} is no runner for this Node`);

class Play {
  log = [];
  #project;
  #dialect;
  #dice;
  #history;
  #follower;

  constructor(project, dialect, dice, world) {
    this.#dialect = dialect;
    this.#project = project;
    this.#dice = dice;
    this.#history = [world];
  }

  get edits() {
    return this.#history.length - 1;
  }

  async start() {
    Object.assign(this.#project.env, this.#history.at(-1).env);
    await this.#project.start();
    this.#follower = await this.#project.watch();
  }

  /** One edit, or several in an awkward way. */
  async step() {
    const [how] = this.#dice.weighted([
      [40, () => this.#save('')],
      [7, () => this.#saveDuringRun()],
      [2, () => this.#saveWhilePaused()],
      [1, () => this.#saveWhileStopped()],
    ]);
    await how();
  }

  async checkModel() {
    await this.#project.settle();
    const stored = storedOutcomes(await this.#project.results());
    assert.deepEqual(stored, expectedOutcomes(this.#history.at(-1), this.#dialect.pathOf));
  }

  async #saveDuringRun() {
    const mark = this.#follower.mark();
    if (await this.#save(', then at once')) {
      const moment = this.#dice.pick(['batch.started', 'run.started', 'test.finished']);
      await this.#follower.waitFor(({ type }) => [moment, 'batch.finished'].includes(type), mark);
    }
    await this.#save(', during that run');
  }

  async #saveWhilePaused() {
    await this.#project.ltrctl('pause');
    await this.#save(', while paused');
    await this.#project.ltrctl('resume');
  }

  async #saveWhileStopped() {
    await this.#project.stop();
    this.#change(', while stopped');
    await this.start();
  }

  /** Resolves to whether the same service now has files to take in. */
  async #save(manner) {
    const written = this.#change(manner);
    if (isDeepStrictEqual(this.#history.at(-1).env, this.#history.at(-2).env)) return written;
    await this.#project.stop();
    await this.start();
    return false;
  }

  #change(manner) {
    const { world, description } = edit(this.#history, this.#dice);
    const before = this.#history.at(-1);
    this.#history.push(world);
    this.log.push(`${this.edits}. ${description}${manner}`);
    return writeWorld(this.#project, this.#dice, before, world, undefined, this.#dialect.filesOf);
  }
}

for (const dialect of chosen) {
  const { runner, filesOf } = dialect;
  const edits = Number(process.env.LTR_EDITS ?? (nodeDialects.includes(dialect) ? 10 : 40));
  test(`${runner.title}: ${edits} random edits from the seed ${LTR_SEED}`, async (t) => {
    const dice = new Dice(`${LTR_SEED} ${runner.name}`);
    const world = newWorld(dice);
    const project = await createProject(t, { runner, files: filesOf(world), env: { LTR_RUNG } });
    const play = new Play(project, dialect, dice, world);
    try {
      await play.start();
      await play.checkModel();
      while (play.edits < edits) {
        const until = Math.min(play.edits + PLAIN_EVERY, edits);
        while (play.edits < until) {
          await play.step();
          await play.checkModel();
        }
        assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
      }
    } catch (error) {
      const again = `LTR_SEED=${LTR_SEED} LTR_RUNNER=${dialect.name} LTR_EDITS=${play.edits}`;
      t.diagnostic(
        [`To repeat it and keep the folder: ${again} LTR_KEEP=1`, ...play.log].join('\n'),
      );
      throw error;
    }
  });
}
