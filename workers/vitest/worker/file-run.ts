// Runs a test file as a worker of Vitest's pools would; without isolation, one after another.
import { runInContext } from 'node:vm';
import type * as wire from '#schema';
import type { Job } from '../../runtime/adapter';
import type { CodeCache } from '../../runtime/codeCache';
import { around } from '../../runtime/trace/intercept';
import { usesViteNode } from '../installation';
import {
  decode,
  type FileSettings,
  type PlainError,
  type Provided,
  type Setup,
  type WorkerConfig,
} from '../messages';
import type { TestRunner, WorkerState } from './api';
import { createConsole } from './console';
import { type Delegate, type Driver, letTimersFire } from './driver';
import type { Environments } from './environment';
import { toFailure } from './failures';
import { mainProcessMethods } from './main-process';
import { Modules } from './modules';
import { imitateThread } from './pool-kinds';
import { Reporter } from './reporter';
import { Start } from './start';

export interface Prepared {
  setup: Setup;
  driver: Driver;
  environments: Environments;
  codeCache: CodeCache;
}

type Unhandled = PlainError & { type?: string };

/** What belongs to the file that runs now. */
interface FileRun {
  job: Job;
  reporter: Reporter;
  errors: wire.Failure[];
  changedSnapshots: number;
  state?: WorkerState;
}

const SNAPSHOT_WRITERS = ['prepareDirectory', 'saveSnapshotFile', 'removeSnapshotFile'];

export class FileRunner {
  private readonly config: WorkerConfig;
  private readonly updateMode: string;
  private modules!: Modules;
  private file!: FileRun;
  private guarded: object | undefined;

  constructor(private readonly prepared: Prepared) {
    this.config = prepared.setup.config;
    this.updateMode = this.config.snapshotOptions.updateSnapshot;
  }

  async run(job: Job): Promise<Pick<wire.Done, 'errors' | 'snapshots'>> {
    const { setup, codeCache } = this.prepared;
    const isFirst = this.file === undefined;
    const reporter = new Reporter(job, setup.silent);
    const file: FileRun = (this.file = { job, reporter, errors: [], changedSnapshots: 0 });
    if (isFirst) this.modules = new Modules(job, codeCache);
    this.modules.job = job;
    try {
      await this.drive(job, isFirst);
    } catch (error) {
      file.errors.push(toFailure(error));
    }
    this.modules.saveCode();
    const written = job.updateSnapshots ? file.changedSnapshots : 0;
    return {
      errors: [...reporter.finish(), ...file.errors],
      snapshots: { written, unwritten: file.changedSnapshots - written },
    };
  }

  private async drive(job: Job, isFirst: boolean): Promise<void> {
    const { config } = this;
    const { setup, driver, environments } = this.prepared;
    const { environment = setup.environment, transformMode } = this.fileSettings();
    const start = new Start(setup, job, this.modules, environment);
    const { pragmas } = start;
    if (isFirst) {
      environments.choose(pragmas.environment);
      imitateThread(setup, job.slot);
      job.installProbes(globalThis);
      Object.assign(process.env, setup.env); // The config wins over the global setup.
      config.sequence.seed ??= Date.now();
    }
    config.snapshotOptions.updateSnapshot = job.updateSnapshots ? 'all' : this.updateMode;

    const providedContext = decode<Provided>(job.context)[setup.project];
    const { slot, more = false } = job;
    const file = { ...pragmas, path: start.path, slot, more, providedContext, transformMode };
    for (const error of await driver.run(file, this.delegate(start))) {
      if (error) this.unhandled(error, 'Unhandled Error');
    }
  }

  private fileSettings(): FileSettings {
    if (!usesViteNode(this.prepared.setup.vitest)) return {};
    return this.modules.ask({ ask: 'fileSettings', file: this.file.job.path })
      .value as FileSettings;
  }

  private delegate(start: Start): Delegate {
    const { modules, file } = this;
    const { reporter } = file;
    const followStart = (runner: TestRunner) => start.follow(runner, file.state!);
    return {
      modules,
      onState: (state) => (file.state = state),
      onRealm: (context) => this.enterRealm(context),
      followed: (Runner) =>
        class extends Runner {
          constructor(config: WorkerConfig) {
            super(config);
            reporter.follow(this);
            followStart(this);
          }
        },
      methods: {
        ...mainProcessMethods(this.config.root),
        transform: (url: string) => modules.ask({ ask: 'transform', url }).value,
        resolveSnapshotPath: async (path: string) => {
          await letTimersFire();
          return modules.ask({ ask: 'snapshotPath', file: path }).value;
        },
        snapshotSaved: ({ added, updated }: { added: number; updated: number }) =>
          (file.changedSnapshots += added + updated),
        onCollected: () => this.guardSnapshots(),
        onUnhandledError: this.unhandled.bind(this),
        getCountOfFailedTests: () => reporter.failedTests,
      },
    };
  }

  private enterRealm(context?: object): void {
    const { config } = this;
    const global = context
      ? (runInContext('globalThis', context) as typeof globalThis)
      : globalThis;
    if (context) this.file.job.installProbes(global);
    if (!config.disableConsoleIntercept) {
      config.disableConsoleIntercept = true;
      global.console = createConsole((output) => this.print(output));
    }
  }

  private print(output: wire.Output): void {
    const { reporter, state } = this.file;
    if (this.shows(output)) reporter.print(output, state?.current);
  }

  /** The config's `onConsoleLog` may hide output, or throw to forbid it. */
  private shows({ level, text }: wire.Output): boolean {
    const { judgesOutput, silent, vitest } = this.prepared.setup;
    if (!judgesOutput || silent) return true;
    const stream = level === 'warn' || level === 'error' ? 'stderr' : 'stdout';
    const question = { ask: 'showsOutput', text: `${text}\n`, stream } as const;
    const { job, reporter, state } = this.file;
    const printer = judgesOutput !== 'text' && {
      file: job.path,
      ...reporter.nameOf(state?.current),
    };
    try {
      return this.modules.ask({ ...question, ...printer }).value === true;
    } catch (error) {
      // Vitest 3 drops what it throws.
      if (parseInt(vitest.version) !== 3) this.unhandled(error, 'Unhandled Rejection');
      return true;
    }
  }

  /** Every kind of snapshot is written through this object. */
  private guardSnapshots(): void {
    const writer = this.config.snapshotOptions.snapshotEnvironment;
    if (writer === undefined || writer === this.guarded) return;
    this.guarded = writer;
    for (const name of SNAPSHOT_WRITERS) {
      around(writer, name, (write) =>
        this.file.job.updateSnapshots ? write() : Promise.resolve(),
      );
    }
  }

  private unhandled(thrown: unknown, type: string): void {
    const { unhandledErrors } = this.prepared.setup;
    const isObject = typeof thrown === 'object' && thrown !== null;
    const { name, message, stack }: PlainError = isObject ? thrown : { message: String(thrown) };
    const error: Unhandled = { ...(isObject && thrown), name, message, stack, type };
    // The second is a test that skipped itself from outside its own promise.
    if (unhandledErrors === 'ignore' || error.code === 'VITEST_PENDING') return;
    if (unhandledErrors === 'fail' || this.counts(error)) {
      const failure = toFailure(error);
      this.file.errors.push({ ...failure, message: `${type}: ${failure.message}` });
    }
  }

  private counts(error: Unhandled): boolean {
    try {
      return this.modules.ask({ ask: 'countsAsUnhandled', error }).value !== false;
    } catch {
      return true; // The config's `onUnhandledError` threw.
    }
  }
}
