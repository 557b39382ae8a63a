// The worker's side of a job: everything that it tells the supervisor, and waits for.
import type * as wire from '#schema';
import type { Job, Outcome } from './adapter';
import { receive, send } from './channel';
import { ClockWatch } from './clock';
import { compileEagerly } from './engine';
import { serveForks } from './forkServer';
import { log } from './log';
import { noteModule } from './logSites';
import { native } from './native';
import { installProbes, registerModule, setPatch, takeHits, withoutProbes } from './probes';
import { Recorder } from './recording/recorder';
import { refuseStem, watchStart } from './stem';
import { InputSet } from './trace/inputSet';
import { hasOverlay } from './trace/overlay';
import { isInPackage, setOwnFiles } from './trace/paths';
import { record, setObserver, unseen } from './trace/recorder';
import { watchStacksOf } from './trace/stacks';

type Message<Type> = Extract<wire.ToWorker, { type: Type }>;

const NO_TEST = -1;
const OUTPUT_LIMIT_MB = 16;
/** What a message costs beside its text, so that endless empty lines reach the limit too. */
const OUTPUT_OVERHEAD = 32;
/** Of each text of an error: at most, and at least once a file's errors are over the limit. */
const ERROR_TEXT = { most: 2 ** 20, least: 1000 };

export function receiveJob(standBy?: () => void): wire.Job {
  native.guard();
  for (;;) {
    const request = receive<wire.Job | wire.Hold | wire.Cancel>();
    if (request.type === 'job') {
      if (!request.stem) log('debug', `running ${request.path}`);
      return request;
    }
    if (request.type === 'cancel') native.exit(0);
    standBy?.();
    if (request.touch) native.touchPages();
  }
}

export class RunningJob implements Job {
  path: string;
  stem?: string[];
  readonly slot: number;
  readonly context: string;
  readonly updateSnapshots?: boolean;
  readonly more?: boolean;
  readonly followers?: string[];
  readonly withoutProbes = withoutProbes;

  #filtered: boolean;
  /** The steps that were taken before this process was forked. */
  #inherited?: string[];
  #hasStarted = false;
  readonly #canFork?: () => boolean;
  readonly #compileLazily?: () => void;
  readonly #clock?: ClockWatch;
  readonly #recorder?: Recorder;
  readonly #inputs = new InputSet();
  readonly #writes = new Set<string>();
  /** Their paths. One that the run also writes counts by its bytes, unless all are the run's own. */
  readonly #modules = new Set<string>();
  readonly #effects = new Set<wire.Effect>();
  readonly #unended = new Set<number>();
  readonly #running: number[] = [];
  readonly #hits = new Map<number, Map<string, wire.Hits>>();
  /** Whether the supervisor may still be reading files that it was told of. */
  #digestsPending = false;
  #cancelled = false;
  #testCount = 0;
  #outputLeft = OUTPUT_LIMIT_MB * 2 ** 20;
  #errorTextLeft = OUTPUT_LIMIT_MB * 2 ** 20;

  constructor(request: wire.Job) {
    this.path = request.path;
    this.slot = request.slot;
    this.context = request.context;
    this.updateSnapshots = request.updateSnapshots;
    this.more = request.more;
    this.followers = request.followers;
    this.#filtered = request.filtered ?? false;
    this.stem = request.stem;
    this.#canFork = request.stem && watchStart();
    this.#compileLazily = request.stem && compileEagerly();
    if (request.early) this.#clock = new ClockWatch(() => send({ type: 'clock' }));
    if (request.recording) this.#recorder = new Recorder();
    this.#recorder?.begin(request.recording);
    setOwnFiles();
    setObserver({
      read: (input) => this.#read(input),
      writing: (path) => this.#writing(path),
      touched: (effect, detail) => this.#touched(effect, detail),
    });
  }

  get isFiltered(): boolean {
    return this.#filtered;
  }

  ask(question: string, aside?: boolean): wire.Reply {
    send({ type: 'ask', question, aside });
    const reply = this.#await('reply');
    registerModule(reply);
    if (reply.module) {
      noteModule(reply.module);
      this.#modules.add(reply.module.path);
      if (this.#writes.has(reply.module.path)) record('file', reply.module.path);
    }
    this.#recorder?.addModule(reply);
    return reply;
  }

  installProbes(global: object): void {
    installProbes(global);
    watchStacksOf(global);
    this.#clock?.add(global);
    this.#recorder?.addGlobal(global);
  }

  branch(): void {
    if (!this.#canFork?.()) refuseStem('it leaves a timer, a request, a file or a thread open');
    this.#clock?.check();
    this.#sendInputs();
    // Each fork would otherwise move the young objects of the start, and copy their pages.
    native.collectGarbage();
    send({ type: 'branching' });
    unseen(serveForks);
    const request = receiveJob();
    this.#inherited = this.stem;
    this.#recorder?.begin(request.recording);
    this.path = request.path;
    this.stem = request.stem;
    this.#filtered = request.filtered ?? false;
    if (!this.stem) this.#compileLazily?.();
    if (!request.early) this.#clock?.end();
  }

  startsWith(steps: string[]): void {
    this.#hasStarted = true;
    send({ type: 'starts', steps });
    // The supervisor comes to the same end, and runs the file anew.
    if (this.#inherited?.some((step, index) => step !== steps[index])) native.exit(0);
  }

  mapped({ module }: Omit<wire.Reply, 'type'>): void {
    if (module?.path.startsWith('/')) record('file', module.path);
  }

  collected(tests: wire.CollectedTest[]): Set<number> | undefined {
    this.#checkStart();
    tests.forEach(() => this.#unended.add(this.#testCount++));
    this.#sendInputs();
    send({ type: 'collected', tests });
    this.#recorder?.turnTo(this.#running.at(-1));
    if (!this.#filtered) return undefined;
    const { tests: selected, patches } = this.#await('select');
    this.#clock?.end();
    for (const patch of patches ?? []) setPatch(patch);
    return new Set(selected);
  }

  cancelled(): boolean {
    while (!this.#cancelled && native.ready(0)) this.#receive();
    return this.#cancelled;
  }

  testBegan(test: number): void {
    this.#shareOutHits();
    if (this.#running.includes(test)) return;
    this.#running.push(test);
    this.#recorder?.turnTo(test);
    send({ type: 'test.began', test });
  }

  testEnded(result: Omit<wire.TestEnded, 'type'>): void {
    const position = this.#running.indexOf(result.test);
    if (position >= 0) {
      this.#shareOutHits();
      this.#running.splice(position, 1);
      this.#recorder?.turnTo(this.#running.at(-1));
    }
    this.#unended.delete(result.test);
    send({ ...result, errors: this.#shorten(result.errors), type: 'test.ended' });
  }

  print({ level, text, at }: wire.Output, test = this.#running.at(-1) ?? NO_TEST): void {
    if (this.#outputLeft <= 0) return;
    const output = { level, text: text.slice(0, this.#outputLeft), at };
    send({ type: 'printed', test, output, step: this.#recorder?.step });
    this.#outputLeft -= text.length + OUTPUT_OVERHEAD;
    if (this.#outputLeft > 0) return;
    const notice = `This test file printed more than ${OUTPUT_LIMIT_MB} MB. The rest was cut.`;
    send({ type: 'printed', test, output: { level: 'warn', text: notice } });
  }

  /** Sends the last messages. */
  finish({ errors, snapshots, late, errored }: Outcome, waits?: boolean): void {
    this.#checkStart();
    this.#shareOutHits();
    for (const test of this.#unended) {
      this.testEnded({ test, status: 'skipped', durationMs: 0, errors: [] });
    }
    this.#sendInputs();
    const hits = [...this.#hits].map(([test, modules]) => ({ test, hits: [...modules.values()] }));
    send({ type: 'done', errors: this.#shorten(errors), snapshots, late, errored, hits, waits });
  }

  #shorten(errors: wire.Failure[]): wire.Failure[] {
    const cut = (text: string) => {
      const limit = this.#errorTextLeft > 0 ? ERROR_TEXT.most : ERROR_TEXT.least;
      this.#errorTextLeft -= Math.min(text.length, limit);
      return text.length > limit ? `${text.slice(0, limit)}\n… The rest was cut.` : text;
    };
    return errors.map(({ message, diff, expected, actual, frames }) => ({
      message: cut(message),
      diff: diff && cut(diff),
      expected: expected && cut(expected),
      actual: actual && cut(actual),
      frames,
    }));
  }

  /** Until the file has shown its own steps, nothing says that its stem was the right one. */
  #checkStart(): void {
    if (this.stem) refuseStem('it fails');
    if (this.#inherited && !this.#hasStarted) this.startsWith([]);
  }

  #receive(): wire.ToWorker {
    const message = receive<wire.ToWorker>();
    if (message.type === 'cancel') this.#cancelled = true;
    if (message.type === 'hold') this.#hold(message);
    return message;
  }

  #await<Type extends wire.ToWorker['type']>(type: Type): Message<Type> {
    for (;;) {
      const message = this.#receive();
      if (message.type === type) return message as Message<Type>;
    }
  }

  /** To tell whether a parked worker is still of use, the supervisor must know all that it read. */
  #hold({ touch }: wire.Hold): void {
    this.#sendInputs();
    this.#clock?.end();
    this.#shareOutHits();
    send({ type: 'held', hits: [...(this.#hits.get(NO_TEST)?.values() ?? [])] });
    if (touch) native.touchPages();
  }

  /** The probes set since the last boundary belong to every test that was running. */
  #shareOutHits(): void {
    const owners = this.#running.length > 0 ? this.#running : [NO_TEST];
    for (const { module, probes } of takeHits()) {
      const name = module.join();
      for (const test of owners) {
        const modules = this.#hits.get(test) ?? new Map<string, wire.Hits>();
        const earlier = modules.get(name)?.probes;
        const merged = earlier ? probes.map((bits, index) => bits | earlier[index]) : probes;
        this.#hits.set(test, modules.set(name, { module, probes: merged }));
      }
    }
  }

  #read(input: wire.Input): void {
    // The user's files are reported at once, so that a save can cancel a job that hangs.
    if (this.#inputs.add(input) && input.kind === 'file' && !isInPackage(input.key)) {
      this.#sendInputs();
    }
  }

  #sendInputs(): void {
    const inputs = this.#inputs.takeNew();
    if (inputs.length === 0) return;
    send({ type: 'saw', inputs, writes: [] });
    this.#digestsPending = true;
  }

  #writing(path: string): void {
    this.#touched('write', path);
    if (this.#modules.has(path)) record('file', path);
    const inputs = this.#inputs.takeNew();
    const wait = inputs.length > 0 || this.#digestsPending;
    if (!wait && this.#writes.has(path)) return;
    send({ type: 'saw', inputs, writes: this.#writes.has(path) ? [] : [path], wait });
    this.#writes.add(path);
    if (wait) this.#await('noted');
    this.#digestsPending = false;
  }

  #touched(effect: wire.Effect, detail: string): void {
    if (this.#effects.has(effect)) return;
    this.#effects.add(effect);
    send({ type: 'touched', effect, detail });
    // Forks of one start share its random numbers, ids and times, which would collide out there.
    // Unsaved text may be half typed, and must do no harm.
    if (this.stem || this.#inherited || hasOverlay()) native.exit(0);
  }
}
