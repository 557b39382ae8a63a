// Folders for one run's files.
import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unseen } from './trace/recorder';

/** In the cache, unless that was deleted: it may be going with the whole workspace. */
export function makeScratch(cacheDir: string): string {
  return unseen(() => mkdtempSync(join(existsSync(cacheDir) ? cacheDir : tmpdir(), 'livetest-')));
}
