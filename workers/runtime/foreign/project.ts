// For runners that we start as programs: finding them, and the files around their project.
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join, relative, resolve } from 'node:path';
import type * as wire from '#schema';
import { upwards } from '../trace/paths';
import { record, unseen } from '../trace/recorder';

/** The folder of this process is the project's. */
export type Project = Pick<wire.Load, 'root' | 'project' | 'args' | 'settings' | 'cacheDir'>;

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(join(folder, '/'));
}

/** From the project's folder up to the workspace's. */
export function foldersUpTo(root: string): string[] {
  return [...upwards(process.cwd())].filter((folder) => isWithin(root, folder));
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** As a shell would. What is found counts by its bytes, so that another PATH alone reruns nothing. */
export function findProgram(name: string): string | undefined {
  if (name.includes('/')) {
    record('file', resolve(name));
    return isProgram(name) ? resolve(name) : undefined;
  }
  record('program', name);
  const folders = unseen(() => process.env.PATH ?? '').split(delimiter);
  return folders
    .map((folder) => resolve(folder, name))
    .find((path) =>
      path.includes('/node_modules/') ? isProgram(path) : unseen(() => isProgram(path)),
    );
}

export function needProgram(name: string, title: string): string {
  const path = findProgram(name);
  if (path !== undefined) return path;
  throw new Error(`cannot find the program "${name}"; install ${title}, or put it on PATH`);
}

/** The version of an npm package, and the words that start one of its commands. */
export function needPackage(name: string, command: string): { version: string; argv: string[] } {
  const load = createRequire(resolve('package.json'));
  let manifest: string;
  try {
    manifest = load.resolve(`${name}/package.json`);
  } catch {
    for (const folder of upwards(process.cwd())) existsSync(join(folder, 'node_modules', name));
    throw new Error(`${name} is not installed; run your package manager's install command`);
  }
  const { version, bin } = load(manifest) as { version: string; bin: Record<string, string> };
  const program = join(dirname(manifest), bin[command]);
  return { version, argv: [process.execPath, ...process.execArgv, program] };
}

/** The arguments that are neither flags nor values of `options`, and then all the others. */
export function splitPositionals(args: string[], options: string[]): [string[], string[]] {
  const isPositional = (word: string, index: number): boolean =>
    !word.startsWith('-') && !options.includes(args[index - 1]);
  return [args.filter(isPositional), args.filter((word, index) => !isPositional(word, index))];
}

/** A glob from the root for this path, and for all below it. */
export function globOf(root: string, path: string): string {
  return (
    relative(root, path)
      .replace(/[*?{},![(\\]/g, '\\$&')
      .replaceAll('\n', '?') || '**'
  );
}

/** For a list that the runner makes: the files that may be its config, or part of that. */
export function configInputs(root: string, args: string[], name: string): wire.Input[] {
  const named = args.map((word) => resolve(word.replace(/^--config=/, '')));
  const files = named.filter((path) => /\.[cm]?[jt]s$/.test(path));
  const key = `${globOf(root, process.cwd())}/**/{*${name}*,*.config.*,.env*}`.replace(
    '**/**/',
    '**/',
  );
  return [{ kind: 'contents', key }, ...files.map((key) => ({ kind: 'file' as const, key }))];
}

/** Without `--bail`, and the number after it. Every file gets a verdict. */
export function withoutBail(args: string[]): string[] {
  const isCount = (word: string, index: number): boolean =>
    args[index - 1] === '--bail' && /^\d+$/.test(word);
  return args.filter((word, index) => !/^--bail(=|$)/.test(word) && !isCount(word, index));
}
