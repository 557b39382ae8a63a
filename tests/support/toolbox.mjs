// Real runners for tests: each folder of toolboxes/ is installed once, outside the checkout.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { cleanEnvironment } from './environment.mjs';

const run = promisify(execFile);
const manifests = fileURLToPath(new URL('toolboxes', import.meta.url));
// Beside the temporary projects, since hard links cannot cross file systems.
export const cache = join(tmpdir(), `livetest-toolboxes-${process.getuid()}`);

// The rename comes last, so that an interrupted copy or install is never taken for a whole one.
const MAKE = `
  set -e
  [ -d "$2" ] && exit
  rm -rf "$2.new"
  cp -a "$1" "$2.new"
  cd "$2.new"
  [ -d node_modules ] || npm ci --include=dev --ignore-scripts --no-audit --no-fund
  mv "$2.new" "$2"`;

async function makeOnce(source, folder) {
  if (!fs.existsSync(folder)) {
    fs.mkdirSync(cache, { recursive: true, mode: 0o700 });
    const command = [`${folder}.lock`, 'sh', '-c', MAKE, 'make', source, folder];
    await run('flock', command, { env: cleanEnvironment() });
  }
  return folder;
}

function install(name) {
  const manifest = join(manifests, name);
  const lockfile = fs.readFileSync(join(manifest, 'package-lock.json'));
  const digest = createHash('sha256').update(lockfile).digest('hex').slice(0, 16);
  return makeOnce(manifest, join(cache, `${name}-${digest}`));
}

/** The lowest number that no other living test process holds. The kernel frees it at exit. */
async function claimSeat(seat = 0) {
  const claim = createServer().listen(`\0livetest-toolboxes-${process.getuid()}-${seat}`).unref();
  try {
    await once(claim, 'listening');
    return seat;
  } catch (error) {
    if (error.code !== 'EADDRINUSE') throw error;
    return claimSeat(seat + 1);
  }
}

let ownSeat;

/**
 * The folder of a toolbox's packages, in a copy that no other process uses meanwhile: making or
 * removing a link changes a file's ctime, which another test's service would take for a write.
 */
export async function installToolbox(name) {
  const installed = await install(name);
  ownSeat ??= claimSeat();
  return join(await makeOnce(installed, `${installed}-seat${await ownSeat}`), 'node_modules');
}

/** Gives `folder` a node_modules of hard links. Replace its files; never write into them. */
export async function linkToolbox(name, folder) {
  fs.mkdirSync(folder, { recursive: true });
  await run('cp', ['-al', await installToolbox(name), folder]);
}
