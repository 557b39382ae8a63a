// Jest on the plain way: the commands that list its tests and run one file.
import type * as wire from '#schema';
import type { Host } from '../runtime/adapter';
import { outputOf, throwShortfalls, withoutFlags } from '../runtime/plain/command';
import { FILE, type PlainWay, REPORT, plainGroup, plainHost } from '../runtime/plain/host';
import { enforcesCoverage } from './config';
import { jestProgram } from './packages';
import type { GlobalConfig } from './types';

/** The supervisor decides when tests run and which, and it does the reporting. */
const OUR_SWITCHES = [
  ...['--watch', '--watchAll', '--json', '--bail', '-b', '--cache', '--no-cache', '--forceExit'],
  ...['--onlyChanged', '-o', '--onlyFailures', '-f', '--lastCommit', '--changedFilesWithAncestor'],
];
const OUR_OPTIONS = ['--changedSince', '--outputFile', '--reporters', '--testResultsProcessor'];
const WRITING_SWITCHES = ['--ci', '--updateSnapshot', '-u', '--coverage', '--collectCoverage'];
const OUTPUT_OPTIONS = ['--coverageDirectory', '--coverageReporters', '--cacheDirectory'];
const RUN_FLAGS = [
  ...['--no-cache', '--bail=false', '--forceExit'],
  ...['--reporters=default', '--testResultsProcessor='],
];

/** By the snapshots that a plain run would write. */
const UNWRITTEN = { all: 'Snapshot name: `', new: 'New snapshot was not written', none: undefined };
const SHORTFALL = /^Jest: .*(?:threshold|[Cc]overage data).*$/gm;

/** Each command takes the worker id 1, so they run one at a time. */
const MAX_WORKERS = 1;

/** These flags take any number of values, and `withoutFlags` drops only one. */
function withOneReporter(args: string[]): string[] {
  return args.filter((_, index) => {
    const flag = args.slice(0, index + 1).findLastIndex((each) => each.startsWith('-'));
    const isList = /^--(?:reporters|coverageReporters)$/.test(args[flag] ?? '');
    return !isList || index <= flag + 1;
  });
}

/** Jest's command line, with the arguments of the test script. */
export class JestCommand {
  private readonly args: string[];

  constructor(args: string[]) {
    this.args = withoutFlags(withOneReporter(args), OUR_SWITCHES, OUR_OPTIONS);
  }

  async globalConfig(): Promise<GlobalConfig> {
    const text = `\n${await outputOf('jest --showConfig', this.argv(this.args, '--showConfig'))}`;
    // The config may print before it.
    const shown = JSON.parse(text.slice(text.lastIndexOf('\n{\n'))) as {
      globalConfig: GlobalConfig;
    };
    return shown.globalConfig;
  }

  async files(): Promise<string[]> {
    const text = await outputOf('jest --listTests', this.argv(this.args, '--listTests', '--json'));
    return (JSON.parse(text.trimEnd().split('\n').at(-1)!) as string[]).sort();
  }

  /** `project` is a display name. Without it, a file runs in each project that has it. */
  group(
    group: Pick<wire.Group, 'name' | 'files'>,
    reason: string,
    { updateSnapshot }: GlobalConfig,
    project?: string,
  ): wire.Group {
    const kept = withoutFlags(this.args, [...WRITING_SWITCHES, '--findRelatedTests'], ['--shard']);
    const chosen = project === undefined ? [] : [`--selectProjects=${project}`];
    const flags = [...chosen, ...RUN_FLAGS, '--coverage=false', '--json', `--outputFile=${REPORT}`];
    const command = (snapshots: string) =>
      this.argv(kept, ...flags, snapshots, '--runTestsByPath', FILE);
    const way: PlainWay = {
      reason,
      command: command('--ci'),
      updateCommand: command('--updateSnapshot'),
      format: 'json',
      unwritten: UNWRITTEN[updateSnapshot],
      failsOnObsolete: updateSnapshot !== 'all',
      exitsOnObsolete: true,
    };
    return plainGroup(way, { ...group, maxWorkers: MAX_WORKERS });
  }

  /** A run of all files that checks the thresholds, with its own files in `folder`. */
  coverageCommand(folder: string): string[] {
    const kept = withoutFlags(this.args, [], OUTPUT_OPTIONS);
    const outputs = [`--coverageDirectory=${folder}/coverage`, `--cacheDirectory=${folder}/plain`];
    return this.argv(kept, ...RUN_FLAGS, '--coverageReporters=none', ...outputs);
  }

  private argv(kept: string[], ...flags: string[]): string[] {
    const node = [process.execPath, ...process.execArgv];
    return [...node, jestProgram(), ...kept, '--watchAll=false', ...flags];
  }
}

/** A host for which all of Jest takes the plain way. */
export function plainJestHost(version: string, reason: string, request: wire.Load): Host {
  const command = new JestCommand(request.args);
  let checksCoverage = false;
  const host = plainHost(version, reason, async () => {
    const [config, files] = await Promise.all([command.globalConfig(), command.files()]);
    checksCoverage = enforcesCoverage(config);
    return [command.group({ name: '', files }, reason, config)];
  });
  return {
    ...host,
    withoutSetup: false,
    async end() {
      if (checksCoverage)
        await throwShortfalls(command.coverageCommand(request.cacheDir), SHORTFALL);
    },
  };
}
