// Folders for one run's files. The supervisor removes those of a process that is killed.
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { ignoreFolder } from './trace/paths';
import { unseen } from './trace/recorder';

let root: string;

export function setScratch(folder: string): void {
  root = folder;
  ignoreFolder(folder);
}

export function makeScratch(): string {
  const own = join(root, String(process.pid));
  return unseen(() => {
    mkdirSync(own, { recursive: true, mode: 0o700 });
    return mkdtempSync(join(own, 'run-'));
  });
}
