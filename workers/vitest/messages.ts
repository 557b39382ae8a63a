// What the host tells zygotes and workers, inside strings that the supervisor does not read.
import v8 from 'node:v8';
import type * as wire from '#schema';
import type { Installation } from './installation';

/** The part of Vitest's serialised config that we look at. */
export interface WorkerConfig {
  name?: string;
  root: string;
  runner?: string;
  includeTaskLocation?: boolean;
  detectAsyncLeaks?: boolean;
  maxWorkers?: number;
  coverage: { enabled: boolean };
  disableConsoleIntercept?: boolean;
  /** Vitest 1 to 3. */
  poolOptions?: Record<string, { singleFork?: boolean; singleThread?: boolean } | undefined>;
  serializedDefines?: string;
  /** Vitest 1 to 3. */
  defines?: object;
  env: Record<string, unknown>;
  environmentOptions?: { jsdom?: { html?: unknown; resources?: unknown } };
  experimental?: { viteModuleRunner?: boolean };
  sequence: { seed?: number };
  snapshotOptions: { updateSnapshot: string; snapshotEnvironment?: object };
}

/** `Group.setup`. */
export interface Setup {
  vitest: Installation;
  /** The index among Vitest's projects. */
  project: number;
  pool: string;
  config: WorkerConfig;
  /** For files that name none of their own. */
  environment: string;
  /** What Vitest adds to its workers' variables. */
  env: Record<string, string>;
  /** As in the group. It is here too, so that another order outdates the results. */
  sequences?: wire.Sequence[];
  /** What the config's `onConsoleLog` takes, if it has one. */
  judgesOutput?: 'text' | 'text and printer';
  silent: boolean | 'passed-only';
  unhandledErrors: 'fail' | 'ask' | 'ignore';
}

/** The test, suite or file that prints. */
export interface Printer {
  file?: string;
  titles?: string[];
  isTest?: boolean;
}

/** What the globs in a config of Vitest 1 to 3 say of one test file. */
export interface FileSettings {
  environment?: string;
  transformMode?: string;
}

export function isVmPool(pool: string): boolean {
  return pool === 'vmForks' || pool === 'vmThreads';
}

export function isThreadPool(pool: string): boolean {
  return pool === 'threads' || pool === 'vmThreads';
}

/** `Begun.context`: the values for `inject`, for each project. */
export type Provided = object[];

/**
 * A module's question names its importer only where that can change the answer. For vite-node, the
 * `environment` is the transform mode.
 */
export type Question =
  | { ask: 'fetch'; environment: string; url: string; importer?: string }
  | { ask: 'resolve'; environment: string; id: string; importer?: string }
  | { ask: 'transform'; url: string }
  | { ask: 'fileSettings'; file: string }
  | { ask: 'snapshotPath'; file: string }
  | ({ ask: 'showsOutput'; text: string; stream: 'stdout' | 'stderr' } & Printer)
  | { ask: 'countsAsUnhandled'; error: object };

/** An error in the shape that Vitest passes between its processes. */
export interface PlainError {
  name?: string;
  message?: string;
  stack?: string;
  code?: string;
  cause?: unknown;
  diff?: string;
  expected?: unknown;
  actual?: unknown;
}

export interface Answer {
  value?: unknown;
  error?: PlainError;
  /** The module is no file of its own, so ask again with its importer. */
  needsImporter?: boolean;
}

const CLONE = '$clone';

function mapValues(value: object, change: (item: unknown) => unknown): object {
  if (Array.isArray(value)) return value.map(change);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, change(item)]));
}

function toJson(value: unknown): unknown {
  if (typeof value === 'function') return undefined;
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (Number.isFinite(value)) return value;
  const isPlain = Object.prototype.toString.call(value) === '[object Object]';
  if (isPlain || Array.isArray(value)) return mapValues(value as object, toJson);
  return { [CLONE]: v8.serialize(value).toString('base64') };
}

function fromJson(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (CLONE in value) return v8.deserialize(Buffer.from(value[CLONE] as string, 'base64'));
  return mapValues(value, fromJson);
}

/** Keeps what a structured clone keeps, in text that is equal for equal values; V8's is not. */
export function encode(value: Setup | Provided): string {
  return JSON.stringify(toJson(value));
}

export function decode<Value extends Setup | Provided>(text: string): Value {
  return fromJson(JSON.parse(text)) as Value;
}
