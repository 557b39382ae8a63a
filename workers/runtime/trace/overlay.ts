// Reads an editor's unsaved text in place of the saved file. It lies below the tracer, which so
// records the file's own path.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { around, binding } from './intercept';
import { isInPackage, toPath } from './paths';
import { peek } from './peek';

const { O_CREAT, O_RDWR, O_TRUNC, O_WRONLY } = fs.constants;
const WRITES = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;

let prefix: string | undefined;

export function hasOverlay(): boolean {
  return prefix !== undefined;
}

function draftOf(path: string | undefined): string | undefined {
  if (path === undefined || isInPackage(path)) return undefined;
  const draft = prefix + createHash('sha256').update(path).digest('hex');
  return peek(draft) && draft;
}

function redirect(call: () => unknown, args: unknown[]): unknown {
  if (((args[1] as number) & WRITES) === 0) args[0] = draftOf(toPath(args[0])) ?? args[0];
  return call();
}

/** The drafts are files whose names start with this, and end with a hash of the saved file's. */
export function startOverlay(start: string): void {
  prefix = start;
  const native = binding('fs');
  for (const name of ['open', 'openFileHandle', 'readFileUtf8']) around(native, name, redirect);
  if (native.ReadFileJob) around(native.ReadFileJob.prototype, 'run', redirect);
}
