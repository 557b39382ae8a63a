// Type tests, browser tests and those of a custom pool are delegated: Vitest itself runs them, in a
// child process of the worker. These are the messages on that way.
import type { Installation } from '../installation';
import type { PlainError } from '../messages';
import type { Task } from '../worker/api';

export const TYPES_POOL = 'typescript';

/** The first argument of this program as that child. The second is the path of its order. */
export const CHILD_ROLE = 'delegate';

/** `Group.setup`, as JSON after the mark. */
export interface DelegatedSetup {
  vitest: Installation;
  /** Those of the test script. */
  args: string[];
  /** The index among Vitest's projects. */
  project: number;
  pool: string;
  files: string[];
  /** It starts only a type checker that writes nothing but a list of all that it has read. */
  listsReads: boolean;
}

export interface Order extends DelegatedSetup {
  /** `Job.context`. */
  context: string;
  updateSnapshots: boolean;
  /** For the child's own files. */
  folder: string;
  /** Where the type checker keeps what it knows between runs. */
  buildInfo: string;
  /** Where to write the `Outcome`. */
  outcome: string;
}

export interface Outcome {
  files: Record<string, { task: Task; changedSnapshots: number } | undefined>;
  /** With the test file that Vitest blames, if any. */
  unhandled: (PlainError & { type?: string; VITEST_TEST_PATH?: string })[];
  /** From the worker, where the child wrote none. */
  crash?: string;
}

const MARK = 'delegated:';

export function encodeDelegated(setup: DelegatedSetup): string {
  return MARK + JSON.stringify(setup);
}

/** Nothing for the setup of another kind of group. */
export function decodeDelegated(text: string): DelegatedSetup | undefined {
  return text.startsWith(MARK)
    ? (JSON.parse(text.slice(MARK.length)) as DelegatedSetup)
    : undefined;
}
