// Traces reads of environment variables, and lets the runtime change them.
import os from 'node:os';
import type * as wire from '#schema';
import { callersOf, type Hook, isRunnerFile, packageOf, principals } from './callers';
import { allowClones } from './clones';
import { before } from './intercept';
import { handsOut } from './place';
import { record, recordLoaded } from './recorder';

/** Packages that go through every name only to find those with their prefix. */
const PREFIX_READERS = new Map([
  ['debug', 'DEBUG_*'],
  ['obug', 'DEBUG_*'],
]);
const NODES_COPIERS = /^node:(child_process|internal\/(child_process|cluster|worker))/;
const EVERY_VARIABLE = '*';
/** These tell a runner which CI it is on. What it makes of that shows in a group's setup. */
const CI_DETECTORS = new Set(['ci-info', 'is-ci', 'std-env']);
/** A runner reads these only for its reporters, its own files, and to tell who has started it. */
const RUNNERS_OWN = [
  /^(GITHUB_\w+|HOME|XDG_\w+|TMPDIR|TMP|TEMP|PATH|EDITOR|TERM_PROGRAM)$/,
  /^(\w+_AGENT|(CLAUDE|CODEX_|COPILOT_|GEMINI_|GOOSE_|JUNIE_|OPENCODE|REPL_)\w*)$/,
];

/** The variables that this process set or removed. Their values say nothing of the outside. */
let ownNames = new Set<string>();
const watched = new WeakMap<object, object>();

/** The input that an enumeration by this hook's caller stands for. None for a mere copy. */
function enumerationInput(hook: Hook): string | undefined {
  const [first, second] = callersOf(hook);
  // Vite's `loadEnv` hands its copy to whoever called it, such as a config.
  const lends = first?.getFunctionName() === 'loadEnv' && isRunnerFile(first.getFileName()!);
  const file = (lends ? second : first)?.getFileName() ?? '';
  if (NODES_COPIERS.test(file) || isRunnerFile(file)) return undefined;
  return PREFIX_READERS.get(packageOf(file) ?? '') ?? EVERY_VARIABLE;
}

/** The variables that have been read for more than a runner's routine. */
const inputNames = new Set<string>();
const detectedNames = new Set<string>();

function detects(file: string): boolean {
  return CI_DETECTORS.has(packageOf(file) ?? '');
}

/** Such a read, of a variable that differs from one CI run to the next, changes no verdict. */
function isRoutine(name: string, hook: Hook): boolean {
  const files = principals(callersOf(hook));
  const reader = files.find((file) => file !== __filename);
  if (reader === undefined) return false;
  // For the folders of global modules, as Node does unseen.
  if (name === 'HOME' && packageOf(reader) === 'resolve') return true;
  if (!detects(reader) && !RUNNERS_OWN.some((names) => names.test(name))) return false;
  if (detects(reader)) detectedNames.add(name);
  return files.every((file) => detects(file) || isRunnerFile(file));
}

/** A detector reads as it loads, so whoever gets the runner's copy learns what that has read. */
export function noteImport(importer: string, specifier: string, resolved: string): void {
  if (!detects(resolved)) return;
  // A runner names its own packages. A path is what it has resolved for a test.
  const isOwn = (isRunnerFile(importer) || detects(importer)) && !/^(file:|\/)/.test(specifier);
  if (!isOwn) for (const key of detectedNames) recordLoaded({ kind: 'env', key });
}

function readVariable(name: string, hook: Hook): void {
  if (!inputNames.has(name) && isRoutine(name, hook)) return;
  inputNames.add(name);
  record('env', name);
}

/** Recognises the accesses that belong to an enumeration: each name in turn, perhaps twice. */
class Pass {
  readonly #names: (string | symbol)[];
  #next = 0;

  constructor(names: (string | symbol)[] = []) {
    this.#names = names;
  }

  includes(name: string, hook: Hook): boolean {
    if (name !== this.#names[this.#next]) {
      return this.#next < this.#names.length && name === this.#names[this.#next - 1];
    }
    // A test may happen to read the first name after the runner has listed the names.
    if (this.#next === 0 && enumerationInput(hook) === EVERY_VARIABLE) return false;
    this.#next++;
    return true;
  }
}

function watch<Env extends object>(env: Env, own: () => Set<string>): Env {
  let values = new Pass();
  let descriptors = new Pass();
  const read = (name: string, hook: Hook): void => {
    if (!own().has(name) && !(name in Object.prototype)) readVariable(name, hook);
  };
  const wrote = (name: string | symbol): true => {
    if (typeof name === 'string') own().add(name);
    return true;
  };
  const proxy: Env = new Proxy(env, {
    get: function get(_, name): unknown {
      const value: unknown = Reflect.get(env, name);
      if (typeof name !== 'string' || values.includes(name, get)) return value;
      read(name, get);
      handsOut(value, get);
      return value;
    },
    getOwnPropertyDescriptor: function describe(_, name) {
      if (typeof name === 'string' && !descriptors.includes(name, describe)) read(name, describe);
      return Reflect.getOwnPropertyDescriptor(env, name);
    },
    has: function has(_, name) {
      if (typeof name === 'string') read(name, has);
      return Reflect.has(env, name);
    },
    ownKeys: function ownKeys() {
      const names = Reflect.ownKeys(env);
      const input = enumerationInput(ownKeys);
      if (input !== undefined) record('env', input);
      values = new Pass(names);
      descriptors = new Pass(names);
      return names;
    },
    set(_, name, value, receiver) {
      // An object that inherits from the environment gets a property of its own.
      if (receiver !== proxy && Object.getPrototypeOf(receiver) === proxy) {
        return Reflect.set({}, name, value, receiver);
      }
      return Reflect.set(env, name, value) && wrote(name);
    },
    defineProperty: (_, name, field) => Reflect.defineProperty(env, name, field) && wrote(name),
    deleteProperty: (_, name) => Reflect.deleteProperty(env, name) && wrote(name),
  });
  watched.set(proxy, env);
  return proxy;
}

export function watchEnv<Env extends object>(copy: Env): Env {
  const own = new Set(ownNames);
  return watch(copy, () => own);
}

function readWhole(proxy: object): object | undefined {
  const env = watched.get(proxy);
  if (env !== undefined) record('env', EVERY_VARIABLE);
  return env;
}

export function traceEnv(): void {
  process.env = watch(process.env, () => ownNames);
  allowClones(readWhole);
  // These read the environment natively.
  before(os, 'homedir', function homedir() {
    readVariable('HOME', homedir);
  });
  before(os, 'tmpdir', function tmpdir() {
    for (const name of ['TMPDIR', 'TMP', 'TEMP']) readVariable(name, tmpdir);
  });
}

/** For those that a preload has set. No later caller's value can be put in their place. */
export function recordOwnVariables(): void {
  for (const name of ownNames) record('env', name);
}

export function copyEnv(): Map<string, string | undefined> {
  return new Map(Object.entries(process.env));
}

export function envChangesSince(earlier: ReturnType<typeof copyEnv>): wire.EnvChange[] {
  const now = copyEnv();
  return [...new Set([...earlier.keys(), ...now.keys()])]
    .filter((name) => earlier.get(name) !== now.get(name))
    .map((name) => ({ name, value: now.get(name) }));
}

export function applyEnv(changes: wire.EnvChange[]): void {
  for (const { name, value, inherited } of changes) {
    const wasOwn = ownNames.has(name);
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
    if (inherited && !wasOwn) ownNames.delete(name);
  }
}

/** Returns a function that puts the environment back as it is now. */
export function saveEnv(): () => void {
  const saved = copyEnv();
  const savedNames = new Set(ownNames);
  return () => {
    applyEnv(envChangesSince(saved).map(({ name }) => ({ name, value: saved.get(name) })));
    ownNames = savedNames;
  };
}
