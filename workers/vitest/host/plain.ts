// Vitest's own commands: to check its thresholds, and for a Vitest that is newer than we know, which
// takes the plain way, to list its tests and run one.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as wire from '#schema';
import type { Host } from '../../runtime/adapter';
import { outputOf, runCommand, throwShortfalls, withoutFlags } from '../../runtime/plain/command';
import { FILE, plainGroup, plainHost, REPORT } from '../../runtime/plain/host';
import { type Installation, resolveFrom } from '../installation';
import type { NodeEntry } from './api';

const COMMANDS = ['run', 'watch', 'dev'];
/** The supervisor decides when tests run, and it does the reporting. */
const OUR_SWITCHES = ['--run', '--watch', '-w', '--no-watch', '--ui', '--cache', '--no-cache'];
const UPDATE_SWITCHES = ['--update', '-u'];
const COVERAGE_SWITCHES = ['--coverage', '--coverage.enabled', '--no-coverage'];
const AUTO_UPDATE = '--coverage.thresholds.autoUpdate';
const COVERAGE_OUTPUTS = ['--coverage.reporter', '--coverage.reportsDirectory'];
const SHORTFALL = /^ERROR: (?:Coverage for|Uncovered) .*/gm;
const OUR_OPTIONS = ['--reporter', '--outputFile', '--outputFile.json', '--shard', '--bail'];
const RUN_FLAGS = ['--coverage.enabled=false', '--reporter=json', `--outputFile=${REPORT}`];

/** Each command runs the global setup, and takes the worker id 1. */
const MAX_WORKERS = 1;

const GLOB_SYNTAX = /[()[\]{}*?|\\]|[!+@](?=\()/g;

/** Vitest runs each file whose path holds the given one, from a project's folder on, in any case. */
function mayMatch(file: string, other: string): boolean {
  if (!other.toLowerCase().includes(path.basename(file).toLowerCase())) return false;
  const fromSharedFolder = path.relative(path.dirname(other), file).replace(/^(?:\.\.\/)+/, '');
  return other.toLowerCase().includes(fromSharedFolder.toLowerCase());
}

/** A reporter that hands `--exclude` on to the config's `projects`, which Vitest does not. */
const EXCLUDER = `export default class {
  onInit({ config, projects }) {
    for (const project of projects)
      project.config.exclude = [...project.config.exclude, ...(config.cliExclude ?? [])];
  }
}`;

/** The flags that keep the command of a file from running others. */
function exclusions(files: string[], excluder: string): Record<string, string[]> {
  const byFile: Record<string, string[]> = {};
  for (const file of files) {
    for (const other of files) {
      if (other === file || !mayMatch(file, other)) continue;
      (byFile[file] ??= [`--reporter=${excluder}`]).push(
        `--exclude=${other.replace(GLOB_SYNTAX, '\\$&')}`,
      );
    }
  }
  return byFile;
}

function programOf(vitest: Installation): string[] {
  return [process.execPath, ...process.execArgv, path.join(vitest.folder, 'vitest.mjs')];
}

function keptOf(script: string[]): string[] {
  const args = COMMANDS.includes(script[0]) ? script.slice(1) : script;
  return withoutFlags(args, [...OUR_SWITCHES, ...COVERAGE_SWITCHES], OUR_OPTIONS);
}

/** A run of all files that checks the thresholds, with its own files in `folder`. */
export function coverageCommand(vitest: Installation, script: string[], folder: string): string[] {
  return [
    ...[
      ...programOf(vitest),
      'run',
      ...withoutFlags(keptOf(script), [AUTO_UPDATE], COVERAGE_OUTPUTS),
    ],
    ...['--no-cache', '--reporter=dot', '--coverage.enabled', '--coverage.reporter=none'],
    ...[`--coverage.reportsDirectory=${folder}/coverage`, `${AUTO_UPDATE}=false`],
  ];
}

/** In a process of its own, so that no config stays loaded in the host. */
async function plainlyEnforces(vitest: Installation, script: string[]): Promise<boolean> {
  const ask = `const { parseCLI, resolveConfig } = await import(process.argv[1]);
    const found = await resolveConfig(parseCLI(['vitest', ...process.argv.slice(2)]).options);
    const { enabled, thresholds } = (found.vitestConfig ?? found.test).coverage;
    process.exit(enabled && thresholds ? 1 : 0);`;
  const entry = pathToFileURL(resolveFrom(vitest.folder, 'vitest/node')!).href;
  const node = [process.execPath, ...process.execArgv, '--input-type=module', '-e', ask, '--'];
  // If it cannot tell, the run will.
  return !(await runCommand([...node, entry, ...script])).green;
}

export async function plainVitestHost(vitest: Installation, request: wire.Load): Promise<Host> {
  const entry = (await import(resolveFrom(vitest.folder, 'vitest/node')!)) as NodeEntry;
  const { filter, options } = entry.parseCLI(['vitest', ...request.args]);
  const args = withoutFlags(keptOf(request.args), UPDATE_SWITCHES, []);
  const program = programOf(vitest);
  const flags = args.filter((word) => !filter.includes(word));
  const run = [...program, 'run', FILE, ...flags, ...RUN_FLAGS, '--no-cache'];
  const reason = `Vitest ${vitest.version} is newer than we know`;

  const host = plainHost(vitest.version, reason, async () => {
    const listing = path.join(request.cacheDir, 'files.json');
    mkdirSync(request.cacheDir, { recursive: true });
    await outputOf('vitest list', [
      ...program,
      'list',
      ...args,
      '--filesOnly',
      `--json=${listing}`,
    ]);
    const listed = JSON.parse(readFileSync(listing, 'utf8')) as { file: string }[];
    const files = [...new Set(listed.map(({ file }) => file))].sort();
    const command = options.update
      ? [...run, `--update=${options.update === true ? 'all' : options.update}`]
      : run;
    const updateCommand = [...run, '--update=all'];
    const group = { name: '', files, maxWorkers: MAX_WORKERS };
    const excluder = path.join(request.cacheDir, 'excluder.mjs');
    writeFileSync(excluder, EXCLUDER);
    const argsByFile = exclusions(files, excluder);
    const way = { reason, command, updateCommand, argsByFile, isDry: true };
    return [plainGroup({ ...way, format: 'json' }, group)];
  });
  return {
    ...host,
    withoutSetup: false,
    async end() {
      if (await plainlyEnforces(vitest, request.args))
        await throwShortfalls(coverageCommand(vitest, request.args, request.cacheDir), SHORTFALL);
    },
  };
}
