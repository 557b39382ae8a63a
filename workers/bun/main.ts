// Bun: one `bun test` for all due files, as they share their globals in a plain run too.
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { serveCli } from '../runtime/foreign/adapter';
import { type Reports, type Run, reportOf } from '../runtime/foreign/cli';
import { isWithin, needProgram, splitPositionals, withoutBail } from '../runtime/foreign/project';
import { readXmlReport, testOf } from '../runtime/foreign/xml';
import { outputOf, withoutFlags } from '../runtime/plain/command';
import { unseen } from '../runtime/trace/recorder';
import { addConsole } from './console';

interface Plan {
  program: string;
  flags: string[];
  filters: string[];
}

const OPTIONS = (
  '-t --test-name-pattern --timeout --rerun-each --retry --seed --max-concurrency -r --preload ' +
  '--path-ignore-patterns --env-file -c --config --conditions -d --define --tsconfig-override'
).split(' ');
const OWN_SWITCHES = '--watch --hot --coverage -u --update-snapshots --dots --only-failures'.split(
  ' ',
);
const OWN_OPTIONS = '--reporter --reporter-outfile --coverage-dir --coverage-reporter'.split(' ');

const PRELOAD = 'bun-snapshots.cjs';
const ONLY = /^(?!\s*(?:\/\/|\/?\*)).*\b(?:test|it|describe)(?:\.\w+)*\.only\b/m;

function hasThreshold(args: string[]): boolean {
  const config = textOf('bunfig.toml') ?? '';
  const measures = args.includes('--coverage') || /^\s*coverage\s*=\s*true/m.test(config);
  return measures && /^\s*\[?(?:test\.)?coverageThreshold\b/m.test(config);
}

function testRoot(): string {
  const config = textOf('bunfig.toml') ?? '';
  return resolve(/^\[test\][^]*?^\s*root\s*=\s*["'](.*)["']/m.exec(config)?.[1] ?? '.');
}

/** A filter is a path if it starts as one, and else a part of one. */
function passes(filter: string, path: string): boolean {
  return /^\.{0,2}\//.test(filter)
    ? isWithin(resolve(filter), path)
    : relative('.', path).includes(filter);
}

/**
 * Bun writes no snapshot only on CI. This variable makes it think so, and tests do not look at it.
 * It would then also refuse `.only`.
 */
function snapshotGuard({ files, updateSnapshots }: Run): Record<string, string> {
  const hasOnly = unseen(() => files.some((path) => ONLY.test(readFileSync(path, 'utf8'))));
  return updateSnapshots || hasOnly ? {} : { AGOLA_GIT_REF: 'livetest' };
}

function textOf(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
}

/**
 * Even then it leaves an empty file for a missing snapshot, and beside a `.only` it appends that.
 * Returns what undoes both.
 */
function watchSnapshots(files: string[]): () => void {
  const paths = files.map((path) => join(dirname(path), '__snapshots__', `${basename(path)}.snap`));
  const texts = paths.map(textOf);
  const folders = new Set(paths.map(dirname).filter((folder) => !existsSync(folder)));
  return () => {
    paths.forEach((path, index) => {
      const [before, now] = [texts[index], textOf(path)];
      if (before === undefined) rmSync(path, { force: true });
      else if (now !== before && now?.startsWith(before)) writeFileSync(path, before);
    });
    for (const folder of folders)
      if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  };
}

/** On CI a missing snapshot fails a plain run too. */
function snapshotFlags({ scratch }: Run): string[] {
  if (!/^(?:0|false|)$/.test(process.env.CI ?? '')) return [];
  // Anywhere else, Bun's coverage would count it.
  const preload = join(scratch, 'node_modules', PRELOAD);
  unseen(() => cpSync(join(__dirname, PRELOAD), preload));
  return [`--preload=${preload}`];
}

async function runFiles({ program, flags, filters }: Plan, run: Run): Promise<Reports> {
  const report = join(run.scratch, 'report.xml');
  const own = ['--reporter=junit', `--reporter-outfile=${report}`, `--coverage-dir=${run.scratch}`];
  own.push(...(run.updateSnapshots ? ['--update-snapshots'] : snapshotFlags(run)));
  if (run.withCoverage) own.push('--coverage');
  const files = run.isWhole ? filters : run.files;
  const tidy = unseen(() => watchSnapshots(run.updateSnapshots ? [] : run.files));
  const argv = [program, 'test', ...flags, ...own, ...files];
  const { stdout } = await run.execute(argv, snapshotGuard(run));
  unseen(tidy);
  const reports: Reports = new Map();
  // It writes no report if it came to no test.
  if (!/^Ran 0 tests /m.test(stdout)) {
    for (const test of (await readXmlReport(report)).cases) {
      const [file, ...suites] = test.suites;
      reportOf(reports, resolve(file)).tests.push(testOf(test, [...suites, test.name]));
    }
  }
  addConsole(reports, stdout, run.files);
  return reports;
}

serveCli<Plan>({
  title: 'Bun',
  isJoint: true,
  async load({ args, settings }) {
    const program = needProgram(settings.command[0], 'Bun');
    const version = await unseen(() => outputOf('bun --version', [program, '--version']));
    const kept = withoutBail(withoutFlags(args, OWN_SWITCHES, OWN_OPTIONS));
    const [filters, flags] = splitPositionals(kept, OPTIONS);
    return {
      version: version.trim(),
      plan: { program, flags, filters },
      hasThreshold: hasThreshold(args),
    };
  },
  list({ filters }, matches) {
    const root = filters.length > 0 ? resolve('.') : testRoot();
    const found = matches.filter(
      (path) => isWithin(root, path) && !/(^|\/)\.[^/]*\//.test(relative(root, path)),
    );
    const named = filters.filter(
      (filter) =>
        /^\.{0,2}\//.test(filter) && statSync(filter, { throwIfNoEntry: false })?.isFile(),
    );
    const files = found.filter(
      (path) => filters.length === 0 || filters.some((filter) => passes(filter, path)),
    );
    return Promise.resolve({
      files: [...new Set([...files, ...named.map((path) => resolve(path))])],
    });
  },
  run: runFiles,
});
