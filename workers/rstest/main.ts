// Rstest: one `rstest run` for all due files, which it spreads over its own workers.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type * as wire from '#schema';
import { plainText, toFailure } from '../runtime/failure';
import { serveCli } from '../runtime/foreign/adapter';
import { type Reports, type Run, isRed, reportOf } from '../runtime/foreign/cli';
import { configInputs, needPackage, withoutBail } from '../runtime/foreign/project';
import { drySnapshots, outputOf, withoutFlags } from '../runtime/plain/command';
import { unseen } from '../runtime/trace/recorder';

interface Plan {
  argv: string[];
  args: string[];
  root: string;
  /** The script's own flag turns coverage on. */
  measures: boolean;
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
const OWN_OPTIONS = ['--reporter', '--reporters', '--shard', '--coverage.reportsDirectory'];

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

/** By the text of the config, as a host must say so before Rstest has started. */
function hasThreshold(args: string[]): boolean {
  const usual = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((end) => `rstest.config.${end}`);
  const named = args
    .map((word) => word.replace(/^--config=/, ''))
    .filter((word) => /\.[cm]?[jt]s$/.test(word));
  const text = [...usual, ...named]
    .filter((path) => existsSync(path))
    .map((path) => readFileSync(path, 'utf8'))
    .join('\n');
  // A config that it imports may have the thresholds.
  if (args.some(isCoverageSwitch)) return /\bthresholds\b|from ['"]\./.test(text);
  return /\bthresholds\b/.test(text) && /\benabled\b/.test(text);
}

function isCoverageSwitch(word: string): boolean {
  return /^--coverage(?:\.enabled)?(?:=true)?$/.test(word);
}

function coverageFlags({ measures }: Plan, { withCoverage, scratch }: Run): string[] {
  if (!withCoverage) return ['--coverage.enabled=false'];
  const folder = `--coverage.reportsDirectory=${join(scratch, 'coverage')}`;
  return measures ? ['--coverage.enabled', folder] : [folder];
}

async function runFiles(plan: Plan, run: Run): Promise<Reports> {
  const { argv, args } = plan;
  const own = ['--bail=0', ...coverageFlags(plan, run), '--reporter=dot', '--reporter=json'];
  if (run.updateSnapshots) own.push('--update');
  const command = [...argv, 'run', ...(run.isWhole ? [] : run.files), ...args, ...own];
  const { stdout } = await run.execute(command, run.updateSnapshots ? {} : drySnapshots());
  return readReport(stdout, run.files);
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
    const plan = { argv, root, args: withoutBail(kept), measures: args.some(isCoverageSwitch) };
    return Promise.resolve({ version, plan, hasThreshold: hasThreshold(args) });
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
