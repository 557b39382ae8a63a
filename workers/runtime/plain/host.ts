// The plain way, for a runner that we cannot stand in for: its own command line runs each test file,
// and its report gives the verdicts. Nothing of the run is seen, so each result is opaque.
import type * as wire from '#schema';
import type { Host } from '../adapter';
import type { REPORT_READERS } from './reports';

/** In a command, these stand for the test file and for the report that it must write. */
export const FILE = '\0file';
export const REPORT = '\0report';

export interface PlainWay {
  /** Why there is no faster way, as in "Jest 99 is newer than we know". */
  reason: string;
  /** Runs one file, and writes no snapshot. */
  command: string[];
  /** Runs one file, and updates its snapshots. */
  updateCommand: string[];
  /** By test file: further arguments of both commands. */
  argsByFile?: Record<string, string[]>;
  /** `command` runs every file of a sequence, so its worker runs it only once. */
  runsAll?: boolean;
  format: keyof typeof REPORT_READERS;
  /** A regular expression for the failures of `command` in place of which a plain run writes. */
  unwritten?: string;
  /** Whether `command` would write snapshots as a plain run does, so that we must drop those writes. */
  isDry?: boolean;
  /** Whether an obsolete snapshot fails a plain run. */
  failsOnObsolete?: boolean;
  /** Whether one fails `command`, with no failure in its report. */
  exitsOnObsolete?: boolean;
}

const MARK = 'plain:';

export function plainGroup(
  way: PlainWay,
  group: Pick<wire.Group, 'name' | 'files' | 'maxWorkers'>,
): wire.Group {
  return { ...group, setup: MARK + JSON.stringify(way), nodeArgs: [], spawnReason: way.reason };
}

/** Nothing, unless the setup is that of a `plainGroup`. */
export function plainWayOf(setup: string): PlainWay | undefined {
  return setup.startsWith(MARK) ? (JSON.parse(setup.slice(MARK.length)) as PlainWay) : undefined;
}

export function plainWarning(reason: string): string {
  return (
    `${reason}, so its own command runs each test file. ` +
    'Any change reruns them all, and they give no coverage.'
  );
}

/** A host that loads nothing of the runner. `list` asks its command line, after every change. */
export function plainHost(
  version: string,
  reason: string,
  list: () => Promise<wire.Group[]>,
): Host {
  const inputs: wire.Input[] = [
    { kind: 'workspace', key: '' },
    { kind: 'env', key: '*' },
  ];
  return {
    version,
    warnings: [plainWarning(reason)],
    withoutSetup: true,
    list: async () => ({ groups: await list(), inputs }),
    changed() {},
    // Only a result from before the runner took this way has questions.
    answer: () => Promise.resolve({ data: MARK, inputs: [] }),
    begin: () => Promise.resolve(''),
    end: () => Promise.resolve(),
    cover: () => Promise.resolve({ files: [], thresholds: [] }),
  };
}
