// Deno: one `deno test` for each file. Its report names where a test was defined, not for which file.
import { copyFileSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { runInNewContext } from 'node:vm';
import { toFailure } from '../runtime/failure';
import { serveCli } from '../runtime/foreign/adapter';
import type { FileReport, Run } from '../runtime/foreign/cli';
import { foldersUpTo, isWithin, needProgram, splitPositionals } from '../runtime/foreign/project';
import { readXmlReport, testOf } from '../runtime/foreign/xml';
import { outputOf, withoutFlags } from '../runtime/plain/command';
import { unseen } from '../runtime/trace/recorder';

interface Plan {
  program: string;
  flags: string[];
  paths: string[];
  /** What follows `--`, for the tests themselves. */
  scriptArgs: string[];
  /** The folders in which Deno looks for its lockfile. */
  folders: string[];
}

interface Config {
  exclude?: string[];
  test?: { include?: string[]; exclude?: string[] };
}

const OPTIONS = (
  '-c --config --filter --import-map --lock --cert --location --seed --preload --require --ext ' +
  '--conditions -L --log-level --minimum-dependency-age'
).split(' ');
const OWN_FLAGS = /^--(watch|coverage|clean|fail-fast|inspect|permit-no-files)/;
const UNCAUGHT = /^\S.* \(uncaught error\)\n([^]*?)\nThis error was not caught/m;

/** It is JSON with comments, which is JavaScript. */
function readConfig(): Config {
  const path = ['deno.json', 'deno.jsonc'].find((name) => existsSync(name));
  return path
    ? (runInNewContext(`(${readFileSync(path, 'utf8').trim() || '{}'}\n)`, {}, path) as Config)
    : {};
}

/** Deno's globs know only `*`, `**` and `?`. One that names a folder holds for all below it. */
function matches(pattern: string, path: string): boolean {
  if (!/[*?]/.test(pattern)) return isWithin(resolve(pattern), path);
  const wildcards: Record<string, string> = {
    '**/': '(.*/)?',
    '**': '.*',
    '*': '[^/]*',
    '?': '[^/]',
  };
  const source = relative('.', pattern).replace(
    /\*\*\/?|[^\w/]/g,
    (part) => wildcards[part] ?? `\\${part}`,
  );
  return new RegExp(`^${source}(/|$)`).test(relative('.', path));
}

function listFiles({ paths }: Plan, found: string[]): string[] {
  const { exclude = [], test = {} } = readConfig();
  const included = paths.length > 0 ? paths : (test.include ?? ['.']);
  const excluded = [...exclude, ...(test.exclude ?? [])];
  const isExcluded = (path: string): boolean =>
    excluded.findLast((pattern) => matches(pattern.replace(/^!/, ''), path))?.startsWith('!') ===
    false;
  const named = included.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  const wanted = found.filter(
    (path) => included.some((pattern) => matches(pattern, path)) && !isExcluded(path),
  );
  return [...new Set([...wanted, ...named.map((path) => resolve(path))])];
}

/** Deno would write the lockfile, so it gets a copy. */
function lockFlags({ flags, folders }: Plan, scratch: string): string[] {
  if (flags.some((flag) => /^--(no-)?lock/.test(flag))) return [];
  const lock = folders.map((folder) => join(folder, 'deno.lock')).find((path) => existsSync(path));
  if (lock === undefined) return ['--no-lock'];
  copyFileSync(lock, join(scratch, 'deno.lock'));
  return [`--lock=${join(scratch, 'deno.lock')}`];
}

async function runFile(plan: Plan, run: Run): Promise<FileReport> {
  const path = join(run.scratch, 'report.xml');
  const own = [
    `--junit-path=${path}`,
    '--permit-no-files',
    ...unseen(() => lockFlags(plan, run.scratch)),
  ];
  const scriptArgs = [...plan.scriptArgs, ...(run.updateSnapshots ? ['--update'] : [])];
  const argv = [plan.program, 'test', ...plan.flags, ...own, ...run.files, '--', ...scriptArgs];
  const { stdout } = await run.execute(argv, { DENO_NO_UPDATE_CHECK: '1' });
  const titlesOf = new Map<string, string[]>();
  const tests = (await readXmlReport(path)).cases.map((test) => {
    // A step is named after the test that it is in.
    const parent = [...titlesOf.keys()].findLast((name) => test.name.startsWith(`${name} > `));
    const titles =
      parent === undefined
        ? [test.name]
        : [...titlesOf.get(parent)!, test.name.slice(parent.length + 3)];
    titlesOf.set(test.name, titles);
    return testOf(
      { ...test, line: resolve(test.suites[0]) === run.files[0] ? test.line : undefined },
      titles,
    );
  });
  const uncaught = UNCAUGHT.exec(stdout)?.[1];
  const printed = [
    ...stdout.matchAll(/^-+ (?:[\w-]+ )?output -+\n([^]*?)^-+ (?:[\w-]+ )?output end -+$/gm),
  ];
  const output = printed.map(([, text]) => ({ level: 'log' as const, text: text.trimEnd() }));
  return { tests, errors: uncaught ? [toFailure(uncaught)] : [], output };
}

serveCli<Plan>({
  title: 'Deno',
  isJoint: false,
  async load({ root, args, settings }) {
    const program = needProgram(settings.command[0], 'Deno');
    const version = await unseen(() => outputOf('deno -V', [program, '-V']));
    const end = args.includes('--') ? args.indexOf('--') : args.length;
    const kept = withoutFlags(args.slice(0, end), [], ['--reporter', '--junit-path']);
    const [paths, flags] = splitPositionals(
      kept.filter((word) => !OWN_FLAGS.test(word)),
      OPTIONS,
    );
    const plan = {
      program,
      flags,
      paths,
      scriptArgs: args.slice(end + 1),
      folders: foldersUpTo(root),
    };
    return { version: version.trim().replace(/^deno /, ''), plan };
  },
  list: (plan, found) => Promise.resolve({ files: listFiles(plan, found) }),
  run: async (plan, run) => new Map([[run.files[0], await runFile(plan, run)]]),
});
