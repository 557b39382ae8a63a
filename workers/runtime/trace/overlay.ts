// Reads an editor's unsaved text in place of the saved file. It lies below the tracer, which so
// records the file's own path.
import { createHash } from 'node:crypto';
import { around, binding } from './intercept';
import { isInPackage, toPath } from './paths';
import { peek } from './peek';
import { opensToWrite, prepareStandIns } from './standIns';

let prefix: string | undefined;

export function hasOverlay(): boolean {
  return prefix !== undefined;
}

function draftOf(path: string | undefined): string | undefined {
  if (path === undefined || isInPackage(path)) return undefined;
  const draft = prefix + createHash('sha256').update(path).digest('hex');
  return peek(draft) && draft;
}

/** The drafts are files whose names start with this, and end with a hash of the saved file's. */
export function startOverlay(start: string): void {
  prefix = start;
  const beginStandIns = prepareStandIns(start);
  const redirect = (call: () => unknown, args: unknown[]): unknown => {
    const draft = opensToWrite(args[1]) ? undefined : draftOf(toPath(args[0]));
    if (draft !== undefined) {
      args[0] = draft;
      // Not before: to load a config, Vite writes it to a file, and imports that.
      beginStandIns();
    }
    return call();
  };
  const native = binding('fs');
  for (const name of ['open', 'openFileHandle', 'readFileUtf8']) around(native, name, redirect);
  if (native.ReadFileJob) around(native.ReadFileJob.prototype, 'run', redirect);
}
