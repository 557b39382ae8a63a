// What a host has read, and what of that belongs to its config or to the global setup and teardown.
import type * as wire from '#schema';
import { log } from './log';
import { InputSet } from './trace/inputSet';
import { type OwnFiles, setOwnFiles } from './trace/paths';
import type { Observer, Origin } from './trace/recorder';
import { inputsOfCommand, inputsOfUnseenCode } from './trace/unseenCode';

type Stage = 'config' | 'setup' | 'teardown';

export class HostReads implements Observer {
  readonly held = new InputSet();
  // A stage's code stays loaded, with whatever it read then, so these sets only grow.
  readonly #inputs = { config: new InputSet(), setup: new InputSet(), teardown: new InputSet() };
  readonly #written = new Set<string>();
  #ranUnseen?: string;
  #setupFiles: OwnFiles = new Map();
  #running?: { stage: Stage; reads: InputSet; writes: Set<string> };

  read(input: wire.Input): void {
    (this.#running?.reads ?? this.held).add(input);
  }

  writing(path: string): void {
    if (this.#running === undefined) return;
    this.#written.add(path);
    this.#running.writes.add(path);
  }

  touched(effect: wire.Effect, detail: string, origin: Origin = {}): void {
    if (effect !== 'opaque') return;
    const stage = this.#running?.stage;
    if (stage === 'setup' || stage === 'teardown') {
      // Not held: these run anew in each batch.
      for (const input of inputsOfCommand(origin, 'workspace')) this.#inputs[stage].add(input);
      return;
    }
    for (const input of inputsOfUnseenCode(origin)) {
      if (input.kind === 'unseen') this.#ranUnseen = detail;
      else this.held.add(input);
    }
  }

  /** What is newly held. `unseen` is told of each time, since that code may also have written. */
  takeHolds(): wire.Input[] {
    const inputs = this.held.takeNew();
    if (this.#ranUnseen === undefined) return inputs;
    log('info', `is opaque (${this.#ranUnseen}), so it starts anew after each change`);
    this.#ranUnseen = undefined;
    return [...inputs, { kind: 'unseen', key: '' }];
  }

  /** Nothing else may run in the host until `finish`. */
  start(stage: Stage): void {
    if (stage === 'setup') this.#setupFiles = new Map();
    setOwnFiles(this.#setupFiles);
    this.#running = { stage, reads: new InputSet(), writes: new Set() };
  }

  /** Returns all that this stage has ever depended on, and what it wrote this time. */
  finish(): { inputs: wire.Input[]; writes: string[] } {
    const { stage, reads, writes } = this.#running!;
    this.#running = undefined;
    // To a question, a file that a stage has generated is a source like any other.
    setOwnFiles();
    for (const input of reads.all()) {
      // What a setup makes and its teardown removes would otherwise outdate each batch's results.
      const madeHere = input.kind !== 'file' && this.#written.has(input.key);
      if (madeHere) continue;
      this.held.add(input);
      this.#inputs[stage].add(input);
    }
    if (stage === 'teardown') {
      for (const input of this.#inputs.setup.all()) this.#inputs.teardown.add(input);
    }
    return { inputs: this.#inputs[stage].all(), writes: [...writes] };
  }
}
