// A worker of the plain way: starts the runner's command for one file, and passes its report on.
import { rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type * as wire from '#schema';
import { makeScratch } from '../scratch';
import type { Job, Zygote } from '../adapter';
import { recordEffect } from '../trace/recorder';
import { type Finished, drySnapshots, runCommand } from './command';
import { FILE, type PlainWay, REPORT } from './host';
import { REPORT_READERS, type Report, type ReportedTest } from './reports';

/** A run of a command, with the text of its report or why there is none. */
type Run = Finished & { text: string | Error };

export class PlainWorker implements Zygote {
  #runOfAll?: Run;

  constructor(private readonly way: PlainWay) {}

  async run(job: Job): Promise<Pick<wire.Done, 'errors' | 'snapshots'>> {
    recordEffect('opaque', this.way.reason);
    let report = await this.execute(this.way.command, job);
    const selected = job.collected(report.tests.map(({ titles }) => ({ titles })));
    if (job.updateSnapshots) {
      // Only the first run could tell which tests there are, and so whether all are wanted.
      if (selected && selected.size < report.tests.length) {
        throw new Error(`${this.way.reason}, so -u takes only whole files. Name the file alone.`);
      }
      report = await this.execute(this.way.updateCommand, job);
    }
    const dropped = this.way.isDry ? report.snapshots.written : 0;
    const unwritten = report.tests.reduce((sum, test) => sum + this.excuse(test), dropped);
    report.tests.forEach(({ status, durationMs, errors }, test) => {
      if (!selected || selected.has(test)) job.testEnded({ test, status, durationMs, errors });
    });
    const { written, obsolete } = report.snapshots;
    const snapshots = job.updateSnapshots
      ? { written: written + obsolete, unwritten: 0 }
      : { written: 0, unwritten, obsolete: (this.way.failsOnObsolete && obsolete) || undefined };
    return { errors: report.errors, snapshots };
  }

  /** Takes away the failures that come only of writing no snapshot, and returns their number. */
  private excuse(test: ReportedTest): number {
    if (this.way.unwritten === undefined) return 0;
    const unwritten = new RegExp(this.way.unwritten);
    const real = test.errors.filter(({ message }) => !unwritten.test(message));
    const excused = test.errors.length - real.length;
    if (excused > 0 && real.length === 0) test.status = 'passed';
    test.errors = real;
    return excused;
  }

  private async start(command: string[], job: Job): Promise<Run> {
    const folder = makeScratch();
    const path = join(folder, 'report');
    try {
      const argv = command.map((word) =>
        word.replace(FILE, () => job.path).replace(REPORT, () => path),
      );
      argv.push(...(this.way.argsByFile?.[job.path] ?? []));
      const variables = this.way.isDry && command === this.way.command ? drySnapshots() : undefined;
      const finished = await runCommand(
        argv,
        (level, text) => job.print({ level, text }),
        variables,
      );
      return { ...finished, text: await readFile(path, 'utf8').catch((error: Error) => error) };
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  private async execute(command: string[], job: Job): Promise<Report> {
    const { green, end, tail, text } =
      this.way.runsAll && command === this.way.command
        ? (this.#runOfAll ??= await this.start(command, job))
        : await this.start(command, job);
    const failure = (why: string) => ({
      message: `The runner ${end}, ${why}:\n${tail}`,
      frames: [],
    });
    let report: Report;
    try {
      if (typeof text !== 'string') throw text;
      report = REPORT_READERS[this.way.format](text, job.path);
    } catch (error) {
      const errors = [failure(`and its report is of no use (${(error as Error).message})`)];
      return { tests: [], errors, snapshots: { written: 0, obsolete: 0 } };
    }
    const exitsOnObsolete = this.way.exitsOnObsolete && command === this.way.command;
    const explained =
      report.errors.length > 0 ||
      (exitsOnObsolete && report.snapshots.obsolete > 0) ||
      report.tests.some((test) => test.status === 'failed');
    if (!green && !explained) report.errors.push(failure('though no test failed'));
    return report;
  }
}
