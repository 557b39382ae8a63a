// Rstest: one `rstest run` for all due files, which it spreads over its own workers.
import { resolve } from 'node:path';
import type * as wire from '#schema';
import { plainText, toFailure } from '../runtime/failure';
import { serveCli } from '../runtime/foreign/adapter';
import { type Reports, type Run, isRed, reportOf } from '../runtime/foreign/cli';
import { configInputs, needPackage, withoutBail } from '../runtime/foreign/project';
import { outputOf, withoutFlags } from '../runtime/plain/command';
import { unseen } from '../runtime/trace/recorder';

interface Plan {
  argv: string[];
  args: string[];
  root: string;
}

interface JsonError {
  diff?: string;
  expected?: string;
  actual?: string;
}

interface JsonResult {
  name: string;
  parentNames?: string[];
  status: string;
  duration?: number;
  errors?: JsonError[];
}

interface JsonReport {
  files: (JsonResult & { testId: string; testPath: string; results: JsonResult[] })[];
  consoleLogs?: { testPath: string; content: string }[];
  unhandledErrors?: JsonError[];
}

const STATUSES: Record<string, wire.TestStatus> = { pass: 'passed', skip: 'skipped', todo: 'todo' };
const OWN_SWITCHES = ['--watch', '-w', '-u', '--update', '--coverage', '--coverage.enabled'];
const OWN_OPTIONS = ['--reporter', '--reporters', '--shard'];

function failureOf(error: JsonError): wire.Failure {
  const diff = error.diff && plainText(error.diff).replace(/^- Expected\n\+ Received\n\n/, '');
  return { ...toFailure(error), diff, expected: error.expected, actual: error.actual };
}

function readReport(output: string, files: string[]): Reports {
  const json = /^\{\n {2}"tool": "rstest",$[^]*?^\}/m.exec(output)?.[0];
  if (json === undefined) throw new Error('it printed none');
  const { files: results, consoleLogs = [], unhandledErrors = [] } = JSON.parse(json) as JsonReport;
  const reports: Reports = new Map();
  for (const file of results) {
    // `testPath` counts from a root that the config may have moved.
    const report = reportOf(
      reports,
      resolve(/^file:(\/.*)/.exec(file.testId)?.[1] ?? file.testPath),
    );
    report.errors.push(...(file.errors ?? []).map(failureOf));
    const logs = consoleLogs.filter((log) => log.testPath === file.testPath);
    report.output = logs.map((log) => ({ level: 'log', text: log.content }));
    for (const { name, parentNames = [], status, duration = 0, errors = [] } of file.results) {
      const known = STATUSES[status] ?? 'failed';
      const titles = [...parentNames, name];
      report.tests.push({
        titles,
        status: known,
        durationMs: duration,
        errors: known === 'failed' ? errors.map(failureOf) : [],
      });
    }
    if (file.status === 'fail' && !isRed(report))
      report.errors.push(toFailure('The test file failed.'));
  }
  if (unhandledErrors.length > 0 && files.length > 1)
    throw new Error('an error belongs to no file');
  if (unhandledErrors.length > 0)
    reportOf(reports, files[0]).errors.push(...unhandledErrors.map(failureOf));
  return reports;
}

async function runFiles({ argv, args }: Plan, run: Run): Promise<Reports> {
  const own = ['--bail=0', '--coverage.enabled=false', '--reporter=dot', '--reporter=json'];
  if (run.updateSnapshots) own.push('--update');
  const command = [...argv, 'run', ...(run.isWhole ? [] : run.files), ...args, ...own];
  // It writes no snapshot only on CI. This variable makes it think so, and tests do not look at it.
  return readReport((await run.execute(command, { STORMKIT: '1' })).stdout, run.files);
}

serveCli<Plan>({
  title: 'Rstest',
  isJoint: true,
  load({ root, args }) {
    const { version, argv } = needPackage('@rstest/core', 'rstest');
    const kept = withoutFlags(
      args.slice(Number(/^(run|watch)$/.test(args[0]))),
      OWN_SWITCHES,
      OWN_OPTIONS,
    );
    return Promise.resolve({ version, plan: { argv, root, args: withoutBail(kept) } });
  },
  async list({ argv, args, root }) {
    const command = [...argv, 'list', ...args, '--filesOnly', '--json'];
    const output = await unseen(() => outputOf('rstest list', command));
    const found = JSON.parse(/^\[$[^]*^\]/m.exec(output)?.[0] ?? '[]') as { file: string }[];
    return {
      files: [...new Set(found.map(({ file }) => file))].sort(),
      inputs: configInputs(root, args, 'rstest'),
    };
  },
  run: runFiles,
});
