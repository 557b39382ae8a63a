// The command line of `node --test`. The supervisor gives each flag as one word, then `--`, then the
// patterns of the test files.

export const NODE_MAJOR = parseInt(process.versions.node);

/** Detection adds it for `tsx --test`, as tsx itself does where Node takes globs. */
const TSX_PATTERN = '**/{test,test/**/*,test-*,*[.-_]test}.?(c|m)@(t|j)s';

/** The supervisor decides when tests run and which, and it does the reporting. */
const OURS = /^--(watch.*|inspect.*|test-(reporter.*|shard|rerun-failures|update-snapshots))(=|$)/;
const COVERAGE = /^--(experimental-test-coverage$|test-coverage-)/;
/** These have a meaning only in the process that starts the others. */
const PARENTS = /^--(test-(concurrency|global-setup)|(experimental-)?test-isolation)=/;
const PRELOAD = /^--(require|import|experimental-loader)=/;

export function isPreload(flag: string): boolean {
  return PRELOAD.test(flag);
}

/** The values of one flag, in their order. */
export function valuesOf(flags: string[], name: string): string[] {
  const prefix = `--${name}=`;
  return flags.filter((flag) => flag.startsWith(prefix)).map((flag) => flag.slice(prefix.length));
}

export class Script {
  /** Without those that we set ourselves. */
  readonly flags: string[];
  readonly coverageFlags: string[];
  readonly patterns: string[];

  constructor(readonly args: string[]) {
    const end = args.indexOf('--');
    const flags = args.slice(0, end).filter((flag) => !OURS.test(flag));
    this.flags = flags.filter((flag) => !COVERAGE.test(flag));
    this.coverageFlags = flags.filter((flag) => COVERAGE.test(flag));
    this.patterns = args.slice(end + 1).filter((word) => NODE_MAJOR > 20 || word !== TSX_PATTERN);
  }

  /** Those of the process that runs one test file. */
  get childFlags(): string[] {
    return this.flags.filter((flag) => !PARENTS.test(flag));
  }

  get isolatesFiles(): boolean {
    return (this.value('test-isolation') ?? this.value('experimental-test-isolation')) !== 'none';
  }

  value(name: string): string | undefined {
    return valuesOf(this.flags, name).at(-1);
  }
}
