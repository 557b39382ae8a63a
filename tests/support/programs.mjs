// Programs from conda-forge, each installed once, outside the checkout.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cache } from './toolbox.mjs';

// A prefix cannot be moved, so a mark tells a whole install from an interrupted one.
const INSTALL = `
  set -e
  [ -e "$1.whole" ] && exit
  rm -rf "$1"
  micromamba create --quiet --yes --prefix "$1" --channel conda-forge "$2"
  touch "$1.whole"`;

/** The folder with the programs of a package, such as `nvim` or `nodejs=24`. */
export async function programs(name) {
  const prefix = join(cache, `conda-${name.replace('=', '-')}`);
  if (!fs.existsSync(`${prefix}.whole`)) {
    fs.mkdirSync(cache, { recursive: true, mode: 0o700 });
    await promisify(execFile)('flock', [`${prefix}.lock`, 'sh', '-c', INSTALL, 'sh', prefix, name]);
  }
  return join(prefix, 'bin');
}
