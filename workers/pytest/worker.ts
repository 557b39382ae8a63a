// One pytest session serves all jobs of a worker. It runs ahead of them, in its own order.
import { writeSync } from 'node:fs';
import { clearInterval, setInterval } from 'node:timers';
import type * as wire from '#schema';
import type { Job, Outcome, Zygote } from '../runtime/adapter';
import { send } from '../runtime/channel';
import { native } from '../runtime/native';
import type { Interpreter } from './interpreter';
import { type Event, type FileEvent, Session } from './session';

export interface Setup {
  interpreter: Interpreter;
  args: string[];
}

const NO_SNAPSHOTS: wire.Snapshots = { written: 0, unwritten: 0 };
const CANCEL_POLL_MS = 50;

function levelOf(title: string): wire.OutputLevel {
  return (['stdout', 'stderr'] as const).find((name) => title.includes(name)) ?? 'log';
}

export class PytestWorker implements Zygote {
  #ready?: Session;
  #session?: Session;
  #isJoint = false;
  /** By file: what came before its job. */
  readonly #early = new Map<string, FileEvent[]>();
  /** What ended the session before its time. It fails each file that was not done. */
  #abort?: wire.Failure;
  #hasTouched = false;

  constructor(
    private readonly setup: Setup,
    private readonly cacheDir: string,
  ) {}

  standBy(): void {
    this.#ready ??= this.#start();
  }

  async run(job: Job): Promise<Outcome> {
    if (this.#session === undefined) this.#begin(job);
    // Its fixtures may need their teardown, so a cancel must not just kill it.
    if (this.#hasTouched) send({ type: 'touched', effect: 'write', detail: 'an earlier file' });
    const poll = setInterval(() => {
      if (!job.cancelled()) return;
      clearInterval(poll);
      this.#session!.interrupt();
    }, CANCEL_POLL_MS);
    const errors = await this.#follow(job);
    clearInterval(poll);
    if (job.cancelled()) this.#session!.interrupt();
    if (!job.more || job.cancelled()) await this.#session!.close();
    return { errors, snapshots: NO_SNAPSHOTS };
  }

  #start(): Session {
    return new Session(this.setup.interpreter, this.cacheDir, 'run');
  }

  #begin(job: Job): void {
    const ready = this.#ready?.fits ? this.#ready : undefined;
    if (ready === undefined) void this.#ready?.close();
    this.#ready = undefined;
    const files = [job.path, ...(job.followers ?? [])];
    this.#isJoint = files.length > 1;
    this.#session = ready ?? this.#start();
    this.#session.begin({ args: this.setup.args, files, filtered: job.isFiltered }, !!ready);
  }

  async #follow(job: Job): Promise<wire.Failure[]> {
    const early = (this.#early.get(job.path) ?? []).values();
    this.#early.delete(job.path);
    for (;;) {
      const event = (early.next().value as Event | undefined) ?? (await this.#session!.next());
      if (event === undefined) return this.#die();
      if (!('file' in event)) {
        await this.#takeGeneral(event, job);
      } else if (event.file !== job.path) {
        if (event.type === 'ended') send({ type: 'alive' });
        if (this.#early.get(event.file)?.push(event) === undefined)
          this.#early.set(event.file, [event]);
      } else if (event.type === 'done') {
        return this.#abort && event.errors.length === 0 ? [this.#abort] : event.errors;
      } else {
        this.#takeOwn(event, job);
      }
    }
  }

  /** The supervisor deals with that as with any worker's crash. */
  async #die(): Promise<never> {
    writeSync(2, `Python ${await this.#session!.close()}.\n${this.#session!.tail}`);
    return native.exit(1);
  }

  async #takeGeneral(event: Exclude<Event, FileEvent>, job: Job): Promise<void> {
    switch (event.type) {
      case 'outdated':
        void this.#session!.close();
        return this.#begin(job);
      case 'write':
        return send({ type: 'saw', inputs: [], writes: [event.path] });
      case 'shared':
        return send({ type: 'saw', inputs: [], writes: [], shared: event.inputs });
      case 'aborted': {
        if (this.#isJoint && !event.isGeneral && !job.cancelled()) await this.#die();
        await this.#session!.close();
        const message = `pytest stopped with code ${event.code}: ${this.#session!.tail}`;
        this.#abort = { message, frames: [] };
        return undefined;
      }
      default:
        return send({ type: 'alive' });
    }
  }

  #takeOwn(event: Exclude<FileEvent, { type: 'done' }>, job: Job): void {
    switch (event.type) {
      case 'collected': {
        const selected = job.collected(event.tests);
        if (selected) this.#session!.send({ tests: [...selected] });
        break;
      }
      case 'saw':
        send({
          type: 'saw',
          inputs: event.inputs,
          writes: [],
          spoiled: event.spoiled,
          leaves: event.leaves,
        });
        for (const [effect, detail] of Object.entries(event.effects)) {
          this.#hasTouched = true;
          send({ type: 'touched', effect: effect as wire.Effect, detail });
        }
        break;
      case 'began':
        job.testBegan(event.test);
        break;
      case 'ended': {
        const { test, status, durationMs, errors } = event;
        for (const [title, text] of event.sections)
          job.print({ level: levelOf(title), text }, test);
        job.testEnded({ test, status, durationMs, errors });
      }
    }
  }
}
