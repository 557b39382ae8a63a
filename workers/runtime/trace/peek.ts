// The tracer's own looks at the disk. They leave no trace, and never throw: the call that is being
// traced meets the same error, and must be the one to report it.
import fs from 'node:fs';
import { unseen } from './recorder';

const { accessSync, lstatSync, readdirSync, readFileSync, readlinkSync, statSync } = fs;
const realpathSync = fs.realpathSync.native;
const { W_OK } = fs.constants;

function quietly<T>(look: () => T): T | undefined {
  try {
    return unseen(look);
  } catch {
    return undefined;
  }
}

/** What is at this path, without following a link. */
export function peek(path: string): fs.Stats | undefined {
  return quietly(() => lstatSync(path, { throwIfNoEntry: false }));
}

export function peekNames(folder: string): string[] {
  return quietly(() => readdirSync(folder)) ?? [];
}

export function peekLink(path: string): string | undefined {
  return quietly(() => readlinkSync(path));
}

export function peekRealPath(path: string): string | undefined {
  return quietly(() => realpathSync(path));
}

export function peekText(path: string): string | undefined {
  return quietly(() => readFileSync(path, 'utf8'));
}

export function peekJson(path: string): unknown {
  return quietly(() => JSON.parse(readFileSync(path, 'utf8').trimStart()) as unknown);
}

export function canOverwrite(path: string): boolean {
  if (peek(path) === undefined) return true;
  const isWritableFile = (): boolean => {
    accessSync(path, W_OK);
    return statSync(path).isFile();
  };
  return quietly(isWritableFile) ?? false;
}
