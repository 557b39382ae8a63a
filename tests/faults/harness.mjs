// Plays faults in a seeded order, each with the same checks after it. docs/contributing.md lists
// the variables that steer it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Dice } from '../e2e/property/edits.mjs';
import { runners } from '../support/project.mjs';
import * as clients from './clients.mjs';
import * as disk from './disk.mjs';
import * as events from './events.mjs';
import * as guests from './guests.mjs';
import * as processes from './processes.mjs';
import { createScene } from './scene.mjs';

const { LTR_SEED = '1', LTR_RUNNER = '', LTR_FAULTS, LTR_ROUNDS } = process.env;
const PLAIN_EVERY = Number(process.env.LTR_PLAIN_EVERY ?? 20);

export const FAULTS = [processes, disk, events, guests, clients].flatMap(({ faults }) => faults);

function named(name) {
  const fault = FAULTS.find((each) => each.name === name);
  assert.ok(fault, `there is no fault ${name}`);
  return fault;
}

/** Each fault comes once before any comes again. */
function deal(faults, rounds) {
  const dice = new Dice(`order ${LTR_SEED}`);
  const left = [];
  return Array.from({ length: rounds }, () => {
    if (left.length === 0) left.push(...faults);
    return left.splice(dice.below(left.length), 1)[0];
  });
}

async function playOn(t, runner, order) {
  let scene;
  for (const [round, fault] of order.entries()) {
    let passed = false;
    await t.test(`${round + 1}. ${fault.name}`, async (step) => {
      if (scene) await scene.start();
      else scene = await createScene(t, runner, `${LTR_SEED} ${round}`);
      await fault(scene, step);
      await scene.checkAll();
      if ((round + 1) % PLAIN_EVERY === 0 || round + 1 === order.length)
        await scene.checkPlainRun();
      passed = true;
    });
    if (passed) continue;
    // What one failure leaves must not fail the rounds after it.
    await scene?.project.ltrctl('stop', '--force');
    scene = undefined;
  }
}

/** Plays these faults once each, shared out among the runners, unless the variables say otherwise. */
export function play(names) {
  const faults = LTR_FAULTS?.split(',').map(named) ?? (LTR_ROUNDS ? FAULTS : names.map(named));
  const order = deal(faults, Number(LTR_ROUNDS ?? faults.length));
  const chosen = runners.filter((runner) => runner.name.startsWith(LTR_RUNNER));
  const share = Math.ceil(order.length / chosen.length);
  for (const runner of chosen) {
    const own = order.splice(0, share);
    if (own.length === 0) continue;
    test(`${runner.title}: ${own.length} faults from the seed ${LTR_SEED}`, (t) =>
      playOn(t, runner, own));
  }
}
