// The project's own Jest. Each package is found through one that depends on it, because strict
// layouts, such as pnpm's, let a package see nothing else.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Tracer } from '../runtime/adapter';

const DEPENDENT = {
  'jest-cli': 'jest',
  yargs: 'jest-cli',
  'jest-validate': 'jest-cli',
  '@jest/core': 'jest-cli',
  'jest-config': '@jest/core',
  'jest-regex-util': '@jest/core',
  'jest-runner': '@jest/core',
  'jest-snapshot': '@jest/core',
  '@jest/console': 'jest-runner',
  '@jest/transform': 'jest-runner',
  'graceful-fs': 'jest-runner',
  'jest-docblock': 'jest-runner',
  'jest-environment-node': 'jest-config',
  'jest-haste-map': 'jest-runner',
  'jest-resolve': 'jest-runtime',
  'jest-runtime': 'jest-runner',
  'jest-util': 'jest-runner',
  'cjs-module-lexer': 'jest-runtime',
} as const;

type Name = keyof typeof DEPENDENT | 'jest';

/** The script that starts Jest, where the test script does not start it itself. */
let starter: string | undefined;

/** Before anything else. Takes a module's name or path, and returns its file. */
export function setStarter(name: string | undefined): string | undefined {
  try {
    return (starter = name && requireFor('jest').resolve(name));
  } catch {
    throw new Error(
      `${name} is not installed for ${projectManifest()}. Install the packages of the project.`,
    );
  }
}

function projectManifest(): string {
  return join(process.cwd(), 'package.json');
}

function requireFor(name: Name): NodeJS.Require {
  if (name === 'jest') return createRequire(starter ?? projectManifest());
  return createRequire(packagePath(DEPENDENT[name]));
}

const paths = new Map<Name, string>();

/** The package's main file. */
export function packagePath(name: Name): string {
  const path = paths.get(name) ?? requireFor(name).resolve(name);
  paths.set(name, path);
  return path;
}

export const requireFile = createRequire(__filename) as <Exports>(path: string) => Exports;

export function requirePackage<Exports>(name: Name): Exports {
  return requireFile<Exports>(packagePath(name));
}

type Classy = 'jest-haste-map' | 'jest-resolve' | 'jest-runner' | 'jest-runtime';

/** The class that a package exports. In Jest 26 it is the whole module. */
export function requireClass<Class>(name: Classy): Class {
  const exported = requirePackage<{ default?: Class }>(name);
  return exported.default ?? (exported as Class);
}

export function replaceClass(name: Classy, replacement: unknown): void {
  const exported = requirePackage<{ default?: unknown }>(name);
  if (exported.default) exported.default = replacement;
  else require.cache[packagePath(name)]!.exports = replacement;
}

/** Jest 27 starts Node here, to learn what it supports. That copies every variable, but reads none. */
export function loadRuntime(tracer: Tracer): void {
  tracer.captureSync(
    () => requirePackage('jest-runtime'),
    ({ kind, key }) => kind === 'env' && key === '*',
  );
}

function jestManifest(): string {
  try {
    return requireFor('jest').resolve('jest/package.json');
  } catch {
    throw new Error(
      `Jest is not installed for ${projectManifest()}. ` +
        'Install the packages of the project, or add Jest with `npm install --save-dev jest`.',
    );
  }
}

/** Throws, with the remedy, unless the project has Jest. */
export function jestVersion(): string {
  return requireFile<{ version: string }>(jestManifest()).version;
}

let major: number | undefined;

export function jestMajor(): number {
  return (major ??= parseInt(jestVersion()));
}

/** The file that the test script has Node run. */
export function jestProgram(): string {
  if (starter) return starter;
  const { bin } = requireFile<{ bin: string | { jest: string } }>(jestManifest());
  return join(dirname(jestManifest()), typeof bin === 'string' ? bin : bin.jest);
}

/** Configs and tests read `process.argv`, so that becomes what the test script would give them. */
export function showArguments(args: string[]): void {
  process.argv = [process.execPath, jestProgram(), ...args];
}
