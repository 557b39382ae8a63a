// What a runner's folder implements, and what the runtime lends it. An adapter drives the project's
// own runner and reports what it saw; the supervisor decides everything else.
import type * as wire from '#schema';

type Body<Message> = Omit<Message, 'type' | 'id'>;

export interface Adapter {
  /** In a host. Throwing makes the project `errored`. */
  load(request: wire.Load, tracer: Tracer): Promise<Host>;
  /** In a zygote, or in a spawned worker. It must run no code of the user's and start no thread. */
  prepare(request: wire.Prepare, tracer: Tracer): Promise<Zygote>;
}

/** The runtime adds the changes to `process.env`, and turns what a method throws into `error`. */
export interface Host {
  version: string;
  warnings: string[];
  /** If a plain run fails below a coverage threshold: such a run, with no file in the tree. */
  coverageCommand?: string[];
  /** Whether the config has neither a global setup nor a global teardown. */
  withoutSetup: boolean;
  list(request: Body<wire.List>): Promise<Body<wire.Listed>>;
  changed(paths: string[]): void | Promise<void>;
  /** Calls may overlap each other, but none of the other methods. */
  answer(group: string, question: string, proof?: string): Promise<Body<wire.Answered>>;
  /** Returns the context for the batch's jobs. */
  begin(groups: string[]): Promise<string>;
  end(): Promise<void>;
  /** Which of these files the runner's coverage would count, and its thresholds. */
  cover(paths: string[]): Promise<wire.CoverageRules>;
}

export interface Zygote {
  /** Gets one of these package files ready without running it. Called while no fork is waiting. */
  warm?(path: string): void;
  /** In a worker that will wait long for its job. */
  standBy?(): void;
  /** In the worker, once; and again after a job with `more`. */
  run(job: Job, end: (outcome: Outcome) => never): Promise<Outcome>;
  /** Nothing of ours keeps the worker alive. The adapter calls `end` when the process exits. */
  endsByItself?: boolean;
  /** Just before the last job ends, on every way out. */
  beforeEnd?(): void;
  /** Takes each write to a standard stream, for a runner that has no console of its own. */
  print?(output: wire.Output): void;
}

export type Outcome = Pick<wire.Done, 'errors' | 'snapshots' | 'late' | 'errored'>;

export interface Job extends Pick<
  wire.Job,
  'path' | 'slot' | 'context' | 'updateSnapshots' | 'more' | 'followers'
> {
  /** Whether `collected` will name the tests to run. */
  readonly isFiltered?: boolean;
  /** Blocks until the answer comes. The probes of a module in it are ready to be set. */
  ask(question: string, aside?: boolean): Body<wire.Reply>;
  /**
   * Set while this process is a stem: the steps to take before `branch`. `path` is then any file
   * that begins with them, and must not be read.
   */
  readonly stem?: string[];
  /** Returns in each fork, where this is the job of a file, or of a stem with more steps. */
  branch(): void;
  /**
   * Call it before the file's own code runs. The first step stands for the environment and the setup
   * files, and each other for an import. In a fork of a stem that took others, it does not return.
   */
  startsWith(steps: string[]): void;
  /** Lets modules with probes run in this global object's realm, and hides the probes there. */
  installProbes(global: object): void;
  /** The code without its probes, should V8 refuse it. The run then depends on all of its text. */
  withoutProbes(reply: Body<wire.Reply>): string;
  /** Says that a stack was mapped through this module, so that the run may know its lines. */
  mapped(reply: Body<wire.Reply>): void;
  /**
   * Returns the indices of the tests to run, or nothing for all. The others end as `skipped`. A
   * further call adds tests, whose indices go on from the last.
   */
  collected(tests: wire.CollectedTest[]): Set<number> | undefined;
  /** Ask before each test. Once true, skip the rest, but run the hooks that are due. */
  cancelled(): boolean;
  /** From here to `testEnded`, output and probes belong to this test. */
  testBegan(test: number): void;
  testEnded(result: Body<wire.TestEnded>): void;
  /** Without `test`, it goes to the running test, or to the file. */
  print(output: wire.Output, test?: number): void;
}

/**
 * Records what this process reads, through Node's file functions, its module loaders and
 * `process.env`. In a worker, these are the inputs of the result. In a host or a zygote, the process
 * holds them: it restarts when one changes.
 */
export interface Tracer {
  /** For what the tracer cannot see: a read by native code, or one that a cache has saved. */
  add(inputs: Iterable<wire.Input>): void;
  /** Runs `action` and records nothing that it does before it returns. */
  unseen<T>(action: () => T): T;
  /**
   * Runs `action`, and hands over what it and its asynchronous work read instead of recording it.
   * Code that Node's loaders load meanwhile stays in memory, so that is recorded all the same. With
   * `only`, so is every input that it refuses.
   */
  capture<T>(
    action: () => Promise<T>,
    only?: (input: wire.Input) => boolean,
  ): Promise<{ value: T; inputs: wire.Input[] }>;
  /** As `capture`, for an action that does not wait. */
  captureSync<T>(
    action: () => T,
    only?: (input: wire.Input) => boolean,
  ): { value: T; inputs: wire.Input[] };
  /** Wraps a copy of `process.env`, such as a sandbox's, so that reads of it are recorded too. */
  watchEnv<Env extends object>(copy: Env): Env;
  /**
   * The inputs that decide where an import leads: the stems that could win, the namesakes, and the
   * package.json files on the way. `resolved` is absent for a built-in or a missing module.
   */
  importInputs(importer: string, specifier: string, resolved?: string): wire.Input[];
}
