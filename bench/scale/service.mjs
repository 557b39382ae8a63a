// A generated workspace under the service, timed by its events.
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { atExit } from '../cleanup.mjs';
import { killService, ltrctl, ltrctlArgv, ltrctlJson } from '../ltrctl.mjs';
import { launch, memoryMb, processTree } from '../processes.mjs';
import { editedFile, partWith } from './generate.mjs';

const QUIET_MS = 120;

export class Service {
  #events = new EventEmitter();
  #pid = NaN;
  #kill = () => {};
  #restore;
  /** No cache has seen an edit, not even in a kept folder. */
  #edits = Date.now();

  /** @param {string} root */
  constructor(root) {
    /** @type {import("../ltrctl.mjs").Project} */
    this.place = { root, env: process.env, workers: os.availableParallelism() };
    this.#restore = () => fs.writeFileSync(path.join(root, editedFile(1)), partWith(1, ''));
    atExit(this.#restore);
  }

  /** Returns the time until every verdict is final. */
  async start() {
    this.#kill = atExit(() => killService(this.place));
    const start = performance.now();
    await ltrctl(this.place, 'start', '--detach');
    const { status, pid } = await ltrctlJson(this.place, 'status', '--wait');
    const ms = performance.now() - start;
    if (status !== 'passed') throw new Error(`${this.place.root} is ${status}`);
    this.#pid = pid;
    const { child } = launch(this.place, ltrctlArgv(this.place, ['watch', '--json']));
    createInterface({ input: child.stdout }).on('line', (line) => {
      const event = JSON.parse(line);
      this.#events.emit(event.type === 'test.finished' ? event.status : event.type, event);
    });
    await once(this.#events, 'snapshot');
    return ms;
  }

  /** Leaves the workspace as it was made, and its store fresh. */
  async stop() {
    this.#restore();
    await ltrctl(this.place, 'status', '--wait');
    await ltrctl(this.place, 'stop');
    this.#kill();
  }

  /** Waits until none of its processes computes. */
  async rest() {
    const cpuMs = () => processTree(this.#pid).reduce((sum, member) => sum + member.cpuMs, 0);
    for (let before = NaN, now = cpuMs(); now !== before; [before, now] = [now, cpuMs()])
      await sleep(QUIET_MS);
  }

  /** The supervisor's own. */
  usage() {
    const store = path.join(this.place.root, '.livetest', 'store', 'data.mdb');
    return {
      cpuMs: parseInt(fs.readFileSync(`/proc/${this.#pid}/schedstat`, 'utf8')) / 1e6,
      memoryMb: memoryMb(this.#pid),
      descriptors: fs.readdirSync(`/proc/${this.#pid}/fd`).length,
      storeMb: fs.statSync(store).size / 2 ** 20,
    };
  }

  /**
   * Saves a new text, and returns the time to its first failure, or else to the end of its batch.
   * @param {"break" | "mend" | "comment"} edit A comment goes into the mended text.
   */
  async save(edit) {
    const number = edit === 'comment' ? this.#edits : ++this.#edits;
    const statement = `${edit === 'break' ? 'throw new Error' : 'String'}(${number});`;
    const text = partWith(1, edit === 'comment' ? `${statement} // ${number}` : statement);
    let ms = NaN;
    const onFailure = () => (ms = performance.now() - start);
    this.#events.once('failed', onFailure);
    const start = performance.now();
    fs.writeFileSync(path.join(this.place.root, editedFile(1)), text);
    let result;
    do [{ result }] = await once(this.#events, 'batch.finished');
    while (result.status === 'cancelled');
    this.#events.off('failed', onFailure);
    if (result.workspace !== (edit === 'break' ? 'failed' : 'passed'))
      throw new Error(`after a save to ${edit}, ${this.place.root} is ${result.workspace}`);
    return edit === 'break' ? ms : performance.now() - start;
  }

  /** Breaks and mends a function, each time from rest. */
  async cycle() {
    await this.rest();
    const before = this.usage().cpuMs;
    const redMs = await this.save('break');
    await this.rest();
    const greenMs = await this.save('mend');
    await this.rest();
    return { redMs, greenMs, cpuMs: (this.usage().cpuMs - before) / 2 };
  }
}
