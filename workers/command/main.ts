// Any program, judged by its exit code, or test by test from its report.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { toFailure } from '../runtime/failure';
import { serveCli } from '../runtime/foreign/adapter';
import type { FileReport, Run } from '../runtime/foreign/cli';
import { findProgram } from '../runtime/foreign/project';
import { readXmlReport, testOf } from '../runtime/foreign/xml';
import { runCommand } from '../runtime/plain/command';
import { unseen } from '../runtime/trace/recorder';

interface Plan {
  name: string;
  /** For /bin/sh. Arguments and file names reach it as parameters, never as part of this text. */
  script: string;
  args: string[];
  report?: string;
  /** Stands for the whole command, where it has no test files. There is no such file. */
  ownPath: string;
}

const REPORT_MARK = '{report}';
const NOT_STARTED = /code 12[67]$/;

async function checkProgram(script: string, name: string): Promise<void> {
  const program = /^\s*([\w./+@-]+)(?:\s|$)/.exec(script)?.[1];
  if (program === undefined || findProgram(program) !== undefined) return;
  const builtIn = ['/bin/sh', '-c', 'command -v "$1"', 'sh', program];
  if (!program.includes('/') && (await unseen(() => runCommand(builtIn))).green) return;
  throw new Error(
    `cannot find the program "${program}"; install it, or mend "runners.${name}.command" in livetest.config.json`,
  );
}

/** The reports at this path, each with a stamp that any write changes. */
function reportsAt(path: string | undefined): Map<string, string> {
  return unseen(() => {
    if (path === undefined || !existsSync(path)) return new Map();
    const names = statSync(path).isDirectory()
      ? readdirSync(path, { recursive: true, encoding: 'utf8' }).filter((name) =>
          /\.(xml|trx)$/i.test(name),
        )
      : [''];
    const stamp = (file: string): string => {
      const { ino, mtimeNs } = statSync(file, { bigint: true });
      return `${ino} ${mtimeNs}`;
    };
    return new Map(names.sort().map((name) => [join(path, name), stamp(join(path, name))]));
  });
}

async function readReports(path: string, before: Map<string, string>): Promise<FileReport> {
  const now = reportsAt(path);
  const written = [...now.keys()].filter((file) => now.get(file) !== before.get(file));
  if (written.length === 0)
    throw new Error(now.size > 0 ? `${path} is from an earlier run` : `it wrote none at ${path}`);
  const report: FileReport = { tests: [], errors: [] };
  for (const file of written) {
    const { cases, errors } = await readXmlReport(file);
    for (const test of cases) {
      const suites = test.className ? [test.className] : test.suites;
      report.tests.push(testOf({ ...test, line: undefined }, [...suites, test.name]));
    }
    report.errors.push(...errors.map(toFailure));
  }
  if (report.tests.length + report.errors.length === 0) throw new Error('it holds no test');
  return report;
}

async function runOne(plan: Plan, run: Run): Promise<FileReport> {
  const isMarked = [plan.script, ...plan.args].some((text) => text.includes(REPORT_MARK));
  const marked = join(run.scratch, 'report.xml');
  const path = isMarked ? marked : plan.report;
  const args = plan.args.map((word) => word.replaceAll(REPORT_MARK, () => marked));
  args.push(...run.files.filter((file) => file !== plan.ownPath));
  const script = plan.script.replaceAll(REPORT_MARK, () => '"$LIVETEST_REPORT"').trimEnd();
  const argv = ['/bin/sh', '-c', args.length > 0 ? `${script} "$@"` : script, 'sh', ...args];
  const before = reportsAt(path);
  const started = performance.now();
  const { green, end, tail, stdout } = await run.execute(
    argv,
    path ? { LIVETEST_REPORT: path } : {},
  );
  const output = stdout ? [{ level: 'stdout' as const, text: stdout }] : [];
  if (path !== undefined) return { ...(await readReports(path, before)), output };
  if (NOT_STARTED.test(end)) return { tests: [], errors: [] };
  const errors = green ? [] : [{ message: `The command ${end}:\n${tail}`.trimEnd(), frames: [] }];
  const durationMs = performance.now() - started;
  const status = green ? 'passed' : 'failed';
  return { tests: [{ titles: [plan.name], status, durationMs, errors, output }], errors: [] };
}

serveCli<Plan>({
  title: 'The command',
  isJoint: false,
  async load({ project: name, args, settings }) {
    const [script] = settings.command;
    await checkProgram(script, name);
    const report = settings.report && resolve(settings.report);
    const ownPath = settings.hasTestMatch ? '' : resolve(`${name.replaceAll('/', '-')}.command`);
    return {
      version: '',
      plan: { name, script, args, report, ownPath },
      outputs: report ? [report] : [],
    };
  },
  list: ({ ownPath }, matches) => Promise.resolve({ files: ownPath ? [ownPath] : matches }),
  run: async (plan, run) => new Map([[run.files[0], await runOne(plan, run)]]),
});
