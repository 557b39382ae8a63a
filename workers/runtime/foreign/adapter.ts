// Makes an adapter of a Cli. Nothing of its runs is traced, so each result is opaque within bounds.
import type { Job, Outcome, Zygote } from '../adapter';
import { send } from '../channel';
import { recordEffect } from '../trace/recorder';
import { boundsOf } from './bounds';
import type { Cli, FileReport, Reports } from './cli';
import { listingHost, onlyGroup, serveForeign } from './host';
import { type Session, checkThreshold, verdictsOf, withRun } from './verdicts';

interface Setup<Plan> {
  plan: Plan;
  fileCount: number;
  within: string;
  outputs: string[];
  hasThreshold?: boolean;
}

function tell(job: Job, test: number, { output, ...result }: FileReport['tests'][number]): void {
  for (const item of output ?? []) job.print(item, test);
  const { status, durationMs, errors } = result;
  job.testEnded({ test, status, durationMs, errors });
}

class CliWorker<Plan> implements Zygote {
  #reports?: Reports;

  constructor(
    private readonly cli: Cli<Plan>,
    private readonly setup: Setup<Plan>,
  ) {}

  async run(job: Job): Promise<Outcome> {
    const { cli } = this;
    const { plan, fileCount, within, outputs, hasThreshold } = this.setup;
    send({ type: 'touched', effect: 'opaque', detail: `${cli.title} is not traced`, within });
    send({ type: 'saw', inputs: [], writes: outputs });
    const onOutput = (): void => send({ type: 'alive' });
    const { updateSnapshots } = job;
    const session = { cli, plan, fileCount, updateSnapshots, hasThreshold, onOutput };
    const report = (await this.#runSome(job, session)) ?? (await this.#runAll(job, session));
    for (const item of report.output ?? []) job.print(item);
    const snapshots = { written: 0, unwritten: 0 };
    return { errors: report.errors, errored: report.errored, snapshots };
  }

  async #runAll(job: Job, session: Session<Plan>): Promise<FileReport> {
    this.#reports ??= await verdictsOf(session, [job.path, ...(job.followers ?? [])]);
    const report = this.#reports.get(job.path)!;
    job.collected(report.tests.map(({ titles, line }) => ({ titles, line })));
    report.tests.forEach((test, index) => tell(job, index, test));
    return report;
  }

  /** Nothing, unless only some tests are wanted and the runner can tell them apart. */
  async #runSome(job: Job, session: Session<Plan>): Promise<FileReport | undefined> {
    const { cli, plan } = session;
    if (!job.isFiltered || cli.collect === undefined) return undefined;
    const tests = await withRun(session, [job.path], (run) => cli.collect!(plan, run));
    if (tests.length === 0) return undefined;
    const selected = job.collected(tests)!;
    if (selected.size === 0) return { tests: [], errors: [] };
    const only = tests.filter((_, index) => selected.has(index));
    const report = (await verdictsOf({ ...session, only }, [job.path])).get(job.path)!;
    for (const test of report.tests) {
      const index = tests.findIndex(({ titles }) => titles.join('\0') === test.titles.join('\0'));
      if (selected.has(index)) tell(job, index, test);
    }
    return report;
  }
}

export function serveCli<Plan>(cli: Cli<Plan>): void {
  serveForeign({
    async load(project) {
      const { version, plan, outputs = [], hasThreshold } = await cli.load(project);
      const within = boundsOf(project, outputs);
      let listed: string[] = [];
      const host = listingHost(version, async ({ matches = [], known }) => {
        const {
          files,
          inputs = [],
          leftOut,
        } = known ? { files: known } : await cli.list(plan, matches.sort());
        listed = files;
        const setup: Setup<Plan> = { plan, fileCount: files.length, within, outputs, hasThreshold };
        return { groups: [onlyGroup(setup, files, cli.isJoint)], inputs, leftOut, same: !!known };
      });
      if (!hasThreshold) return host;
      const end = async (): Promise<void> => {
        recordEffect('opaque', cli.title);
        const session = { cli, plan, fileCount: listed.length };
        if (listed.length > 0) await checkThreshold(session, listed);
      };
      return { ...host, withoutSetup: false, end };
    },
    prepare: ({ setup }) => Promise.resolve(new CliWorker(cli, JSON.parse(setup) as Setup<Plan>)),
    async verify(project, files, fileCount) {
      const { plan, hasThreshold } = await cli.load(project);
      return verdictsOf({ cli, plan, fileCount, hasThreshold }, files);
    },
  });
}
