// The worker of a delegated group. Its first job has Vitest run all the files, and each job then
// reports on its own.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type * as wire from '#schema';
import type { Job, Tracer, Zygote } from '../../runtime/adapter';
import { drySnapshots, runCommand } from '../../runtime/plain/command';
import { recordEffect } from '../../runtime/trace/recorder';
import { toFailure } from '../worker/failures';
import { Reporter } from '../worker/reporter';
import { CHILD_ROLE, type DelegatedSetup, type Order, type Outcome, TYPES_POOL } from './messages';

interface BuildInfo {
  fileNames?: string[];
  /** Before TypeScript 5.6. */
  program?: BuildInfo;
}

/** A checker that could not start has written none. */
function checkedFiles(buildInfo: string): wire.Input[] {
  try {
    const info = JSON.parse(readFileSync(buildInfo, 'utf8')) as BuildInfo;
    const names = (info.program ?? info).fileNames ?? [];
    return names.map((name) => ({ kind: 'file', key: path.resolve(buildInfo, '..', name) }));
  } catch {
    return [];
  }
}

export class DelegatedWorker implements Zygote {
  private outcome: Outcome | undefined;

  constructor(
    private readonly setup: DelegatedSetup,
    private readonly cacheDir: string,
    private readonly tracer: Tracer,
  ) {}

  async run(job: Job): Promise<Pick<wire.Done, 'errors' | 'snapshots'>> {
    const { files, pool } = this.setup;
    // Said first, so that a save can cancel a type check.
    if (this.setup.listsReads) this.tracer.add([{ kind: 'workspace', key: '' }]);
    else recordEffect('opaque', 'Vitest itself runs it');
    this.tracer.add([{ kind: 'file', key: job.path }]);
    const updates = Boolean(job.updateSnapshots) && pool !== TYPES_POOL;
    const outcome = updates
      ? await this.delegate(job, [job.path], true)
      : (this.outcome ??= await this.delegate(job, files, false));

    const own = outcome.files[job.path];
    const reporter = new Reporter(job, false);
    if (own) reporter.replay(own.task);
    const unhandled = outcome.unhandled
      .filter(({ VITEST_TEST_PATH: blamed = '' }) => {
        return job.path === (files.includes(blamed) ? blamed : files[0]);
      })
      .map((error) => {
        const failure = toFailure(error);
        return { ...failure, message: `${error.type ?? 'Unhandled Error'}: ${failure.message}` };
      });
    const message = outcome.crash ?? 'Vitest ended before it ran this file.';
    const missing = own ? [] : [{ message, frames: [] }];
    const changed = own?.changedSnapshots ?? 0;
    return {
      errors: [...reporter.finish(), ...unhandled, ...missing],
      snapshots: { written: updates ? changed : 0, unwritten: updates ? 0 : changed },
    };
  }

  private async delegate(job: Job, files: string[], updateSnapshots: boolean): Promise<Outcome> {
    const { setup, tracer } = this;
    const group = createHash('sha1').update(`${setup.project} ${setup.pool}`).digest('hex');
    const folder = path.join(this.cacheDir, `delegated-${group}`);
    const [orderFile, outcome, buildInfo] = ['order.json', 'outcome.json', 'types.json'].map(
      (name) => path.join(folder, name),
    );
    const { context } = job;
    const order: Order = { ...setup, files, context, updateSnapshots, folder, buildInfo, outcome };
    mkdirSync(folder, { recursive: true });
    rmSync(outcome, { force: true });
    writeFileSync(orderFile, JSON.stringify(order));

    const argv = [process.execPath, ...process.execArgv, __filename, CHILD_ROLE, orderFile];
    const variables = updateSnapshots ? undefined : drySnapshots();
    const { green, end, tail } = await runCommand(argv, undefined, variables);
    if (!green) return { files: {}, unhandled: [], crash: `Vitest ${end}:\n${tail}` };
    if (setup.listsReads) tracer.add(checkedFiles(buildInfo));
    return JSON.parse(readFileSync(outcome, 'utf8')) as Outcome;
  }
}
