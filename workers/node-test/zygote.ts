// A worker is what `node --test` starts for a file: a process whose main module is that file.
import Module, { createRequire } from 'node:module';
import timers from 'node:timers';
import type * as wire from '#schema';
import type { Job, Outcome, Zygote } from '../runtime/adapter';
import { PROCESS_FLAGS } from '../runtime/nodeFlags';
import { toFailure } from '../runtime/failure';
import { logSite } from '../runtime/logSites';
import { traceRegistering } from '../runtime/trace/loaders';
import { unseen } from '../runtime/trace/recorder';
import { interceptCompiling } from './compile';
import { UNSETTLED_AWAIT, onExit } from './exit';
import { internal } from './internals';
import type { Setup } from './messages';
import { Modules } from './modules';
import { correctPositions } from './positions';
import { allowForTsx, startPreloads } from './preloads';
import { acceptSnapshots, updateSnapshots } from './snapshots';
import { Tests } from './tests';

const REPORTER = 'internal/test_runner/reporter/v8-serializer';

const ownRequire = createRequire(__filename);
// Tests mock these.
const { setImmediate, setTimeout } = timers;
const now = process.hrtime.bigint.bind(process.hrtime);

/** The child's reporter writes for a parent that is not there. Ours takes as long, and says nothing. */
function silenceReporter(): void {
  internal(REPORTER);
  const { BuiltinModule } = internal('internal/bootstrap/realm');
  BuiltinModule.map.get(REPORTER)!.exports = async function* (events: AsyncIterable<unknown>) {
    for await (const event of events) void event;
    yield* [];
  };
}

function exitFailure(code: number, natural: boolean): wire.Failure {
  if (natural && code === UNSETTLED_AWAIT)
    return {
      message: 'A top-level await never settled, so the test file exited with code 13.',
      frames: [],
    };
  if (natural) return { message: `The test file exited with code ${code}.`, frames: [] };
  return { ...toFailure(new Error()), message: `The test file called process.exit(${code}).` };
}

class FileRun {
  readonly modules: Modules;
  private readonly tests: Tests;
  readonly #countWritten?: () => number;
  #deadline?: bigint;

  constructor(
    private readonly job: Job,
    private readonly setup: Setup,
    private readonly end: (outcome: Outcome) => never,
  ) {
    job.installProbes(globalThis);
    this.modules = new Modules(job, setup.usesTsx);
    this.tests = new Tests(job, this.modules, () => this.#startClock());
    if (job.updateSnapshots) this.#countWritten = updateSnapshots(() => this.tests.anyLeftOut);
    else if (setup.acceptsSnapshots) acceptSnapshots();
    onExit((code, natural) => this.#exit(code, natural));
  }

  start(): void {
    const { flags, preloads, nodeOptions, numbersWorkers } = this.setup;
    process.argv = [process.argv[0], this.job.path];
    process.execArgv = [...flags];
    if (nodeOptions !== undefined) process.env.NODE_OPTIONS = nodeOptions;
    if (numbersWorkers) process.env.NODE_TEST_WORKER_ID = String(this.job.slot);
    delete process.mainModule;
    startPreloads(
      preloads,
      flags.filter((flag) => !PROCESS_FLAGS.test(flag)),
    );
    Module.runMain();
  }

  print(output: wire.Output): void {
    this.job.print({ ...output, at: logSite() }, this.tests.current());
  }

  /** From the first test on, since a parked job has waited before that. */
  #startClock(): void {
    const { fileTimeoutMs } = this.setup;
    if (fileTimeoutMs === undefined) return;
    this.#deadline = now() + BigInt(fileTimeoutMs) * 1_000_000n;
    setTimeout(() => this.#timeOut(), fileTimeoutMs).unref();
  }

  #timeOut(): never {
    const message = `The test file timed out after ${this.setup.fileTimeoutMs} ms.`;
    return this.#finish([{ message, frames: [] }]);
  }

  #exit(code: number, natural: boolean): never {
    if (this.#deadline !== undefined && now() > this.#deadline) this.#timeOut();
    const tests = this.tests;
    tests.conclude(code);
    if (code === 0) {
      for (const { message } of tests.troubles) this.job.print({ level: 'warn', text: message });
      return this.#finish(tests.errors);
    }
    const errors = [...tests.errors, ...tests.troubles];
    const explained = code === 1 && (tests.anyFailed || errors.length > 0);
    return this.#finish(explained ? errors : [...errors, exitFailure(code, natural)]);
  }

  #finish(errors: wire.Failure[]): never {
    return this.end({ errors, snapshots: { unwritten: 0, written: this.#countWritten?.() ?? 0 } });
  }
}

export async function prepare(request: wire.Prepare): Promise<Zygote> {
  const setup = JSON.parse(request.setup) as Setup;
  let run: FileRun | undefined;
  correctPositions((name) => run?.modules.probed.get(name));
  interceptCompiling((name, text) => run?.modules.withProbes(name, text) ?? text);
  if (setup.usesTsx) allowForTsx();
  traceRegistering();
  silenceReporter();
  // Each worker would otherwise compile these.
  ['node:test', 'node:assert/strict'].forEach(ownRequire);
  if (setup.stripsTypes)
    unseen(() => internal('internal/deps/amaro/dist/index').transformSync('', {}));
  delete ownRequire.cache[__filename];
  return {
    endsByItself: true,
    beforeEnd: () => run?.modules.recordUncompiled(),
    print: (output) => run?.print(output),
    run(job, end) {
      run = new FileRun(job, setup, end);
      // Outside any promise, so that what the file throws is an uncaught error.
      setImmediate(() => run!.start());
      return new Promise(() => {});
    },
  };
}
