// Playwright Test: one `playwright test` for all files that are asked for, so its servers start once.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { serveCli } from '../runtime/foreign/adapter';
import { type Cli, type Reports, type Run, reportOf } from '../runtime/foreign/cli';
import {
  configInputs,
  globOf,
  isWithin,
  needPackage,
  splitPositionals,
} from '../runtime/foreign/project';
import { withRun } from '../runtime/foreign/verdicts';
import { withoutFlags } from '../runtime/plain/command';
import { type JsonReport, failureOf, readSuites } from './report';

interface Plan {
  argv: string[];
  filters: string[];
  flags: string[];
  root: string;
}

const OWN_SWITCHES = ['--ui', '--debug', '-x', '-u', '--update-snapshots', '--last-failed'];
const OWN_OPTIONS = ['--reporter', '--output', '--max-failures', '--shard'];

const OPTIONS = (
  '-c --config -g --grep -G --grep-invert -j --workers --browser --global-timeout --only-changed ' +
  '--repeat-each --retries --shuffle --test-list --test-list-invert --timeout --trace --tsconfig ' +
  '--update-source-method --add-reporter'
).split(' ');

/** `--project` takes any number of values, and `-u` may have one. */
function withValuesJoined(args: string[]): string[] {
  return args.flatMap((word, index) => {
    const flag = args.slice(0, index + 1).findLast((word) => word.startsWith('-'));
    if (flag === '--project') return word === flag ? [] : [`${flag}=${word}`];
    return /^(-u|--update-snapshots)$/.test(args[index - 1]) && !word.startsWith('-') ? [] : [word];
  });
}

/** A filter is a regular expression, and may end with a line. */
function filtersOf(plan: Plan, { files, isWhole, only }: Run): string[] {
  if (isWhole) return plan.filters;
  const patterns = files.map(
    (path) => `/^${path.replace(/[^\w/ ]/gu, (sign) => (sign < '~' ? `\\${sign}` : sign))}$/`,
  );
  return only?.every(({ line }) => line)
    ? only.map(({ line }) => `${patterns[0]}:${line}`)
    : patterns;
}

async function start(plan: Plan, run: Run, own: string[]): Promise<JsonReport> {
  const path = join(run.scratch, 'report.json');
  const argv = [...plan.argv, 'test', ...filtersOf(plan, run), ...plan.flags, ...own];
  argv.push(
    '--reporter=dot,json',
    `--output=${join(run.scratch, 'output')}`,
    '--pass-with-no-tests',
  );
  const { tail } = await run.execute(argv, {
    PLAYWRIGHT_JSON_OUTPUT_NAME: path,
    PLAYWRIGHT_JSON_OUTPUT_FILE: path,
  });
  if (!existsSync(path)) throw new Error('it wrote none', { cause: tail });
  return JSON.parse(readFileSync(path, 'utf8')) as JsonReport;
}

async function runFiles(plan: Plan, run: Run): Promise<Reports> {
  const update = `--update-snapshots=${run.updateSnapshots ? 'changed' : 'none'}`;
  const json = await start(plan, run, [update, '--max-failures=0']);
  const reports = readSuites(json, true);
  for (const error of json.errors) {
    const own = run.files.filter((path) => path === error.location?.file);
    for (const path of own.length > 0 ? own : run.files)
      reportOf(reports, path).errors.push(failureOf(error));
  }
  return reports;
}

/**
 * One file that does not load keeps Playwright from listing any. Then the files with the usual
 * names stand in, and a run of each shows its own error.
 */
async function listFiles(plan: Plan, matches: string[]): ReturnType<Cli<Plan>['list']> {
  const inputs = configInputs(plan.root, plan.flags, 'playwright');
  const leftOut = [
    'Playwright runs only when asked: `ltrctl run` with its files, --project or --all.',
  ];
  const session = { cli: playwright, plan, fileCount: 0 };
  const json = await withRun(session, [], (run) => start(plan, run, ['--list'])).catch(
    (error: Error) => {
      leftOut.push(`Playwright cannot list its tests: ${String(error.cause ?? error.message)}`);
    },
  );
  // Nobody may have asked for it, so the other runners' verdicts must not suffer.
  if (!json)
    return {
      files: matches.filter((path) => path.includes('/playwright.config.')),
      inputs,
      leftOut,
    };
  const folders = json.config.projects.map(({ testDir }) => testDir);
  for (const folder of folders)
    inputs.push({
      kind: 'contents',
      key: `${globOf(plan.root, folder)}/**/*.{spec,test,setup,e2e}.*`,
    });
  const usual = matches.filter(
    (path) => /\.(spec|test)\./.test(path) && folders.some((folder) => isWithin(folder, path)),
  );
  return {
    files: json.errors.length > 0 ? usual : [...readSuites(json, false).keys()],
    inputs,
    leftOut,
  };
}

const playwright: Cli<Plan> = {
  title: 'Playwright',
  isJoint: true,
  load({ root, args }) {
    const { version, argv } = needPackage('@playwright/test', 'playwright');
    const kept = withoutFlags(withValuesJoined(args), OWN_SWITCHES, OWN_OPTIONS);
    const [filters, flags] = splitPositionals(kept, OPTIONS);
    return Promise.resolve({ version, plan: { argv, filters, flags, root } });
  },
  list: listFiles,
  async collect(plan, run) {
    const json = await start(plan, run, ['--list']).catch(() => undefined);
    const tests = (json && readSuites(json, false).get(run.files[0])?.tests) ?? [];
    return tests.map(({ titles, line }) => ({ titles, line }));
  },
  run: runFiles,
};

serveCli(playwright);
