// V8's compiled code, kept on disk for later processes. V8 checks neither that such data belongs to
// the source nor that it is whole, so an entry is named by its source and starts with its checksum.
import crypto from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { unseen } from './trace/recorder';

// Tests spy on these.
const { createHash } = crypto;
const { closeSync, fstatSync, existsSync, mkdirSync, openSync, readSync, writeFileSync } = fs;
const CHECKSUM_SIZE = 20;

function checksum(data: string | Uint8Array): Buffer {
  return createHash('sha1').update(data).digest();
}

export interface CodeCacheEntry {
  /** For `cachedData`. Absent when nothing whole is stored. */
  data?: Buffer;
  /** Stores the result of `createCachedData()`. A failure only costs time, so it is ignored. */
  save(data: Uint8Array): void;
}

export class CodeCache {
  readonly #cacheDir: string;
  readonly #folder: string;

  constructor(cacheDir: string) {
    const engine = `${process.version}-${process.arch}-${cachedDataVersionTag()}`;
    this.#cacheDir = cacheDir;
    this.#folder = join(cacheDir, 'code', engine);
  }

  /** `source` is the exact text that V8 compiles, with any wrapper or parameters. */
  entry(source: string): CodeCacheEntry {
    const path = `${this.#folder}/${checksum(source).toString('hex')}`;
    return {
      data: unseen(() => read(path)),
      save: (data) => unseen(() => this.#write(path, data)),
    };
  }

  #write(path: string, data: Uint8Array): void {
    // The workspace itself may be gone, and must not come back.
    if (!existsSync(this.#cacheDir)) return;
    try {
      mkdirSync(this.#folder, { recursive: true });
      writeFileSync(path, Buffer.concat([checksum(data), data]));
    } catch {
      // The disk is full, or the folder was removed meanwhile.
    }
  }
}

/** For bytes, `readFileSync` would call whatever a test has put in the place of these functions. */
function readBytes(path: string): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(fstatSync(descriptor).size);
    return bytes.subarray(0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
}

function read(path: string): Buffer | undefined {
  try {
    const stored = readBytes(path);
    const data = stored.subarray(CHECKSUM_SIZE);
    return checksum(data).equals(stored.subarray(0, CHECKSUM_SIZE)) ? data : undefined;
  } catch {
    return undefined;
  }
}
