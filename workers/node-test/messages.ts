// What the host tells the zygote, and what a worker asks the host.
import type { Route } from '../runtime/trace/claims';

export interface Setup {
  /** `process.execArgv` of a plain run's child. */
  flags: string[];
  /** The flags that run the user's code, which the zygote must not get. */
  preloads: string[];
  /** The variable as it was, if it had preloads. */
  nodeOptions?: string;
  usesTsx: boolean;
  /** Whether test files need Node's own stripping of types. */
  stripsTypes: boolean;
  numbersWorkers: boolean;
  /** The script has `--test-update-snapshots`. */
  acceptsSnapshots: boolean;
  /** Before Node 24, `--test-timeout` holds for a whole file. */
  fileTimeoutMs?: number;
}

export interface ModuleQuestion {
  path: string;
  /** Under tsx, whose output depends on it. */
  route?: Route;
}
