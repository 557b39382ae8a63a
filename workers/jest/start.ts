// A file's start, in steps that other files may have in common: its environment and setup files,
// then each leading import. A stem takes them for a file that does not exist, and its forks then
// put the real file in that one's place.
import { createRequire } from 'node:module';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import type { Job } from '../runtime/adapter';
import { makeRandomRenewable } from '../runtime/fork';
import { type ImportSyntax, leadingImports } from '../runtime/leadingImports';
import { conceal, refuseStem } from '../runtime/stem';
import { isRunnerFile } from '../runtime/trace/callers';
import { type Modules, memoryFiles } from './modules';
import { jestMajor, requirePackage } from './packages';
import { isJestsEnvironment, runsOnCircus } from './rehearsal';
import { isPathSpecifier } from './resolution';
import type { GlobalConfig, ProjectConfig, Sandbox } from './types';

export interface StartingRuntime {
  /** Up to Jest 30.2. */
  _mainModule?: object | null;
  _testPath?: string;
  /** In later versions. */
  testMainModule?: { reset(): void };
  executor?: { testPath?: string };
  requireActual(from: string, name: string): unknown;
  unstable_shouldLoadAsEsm(path: string): boolean;
}

interface SnapshotState {
  constructor: new (path: string, options: object) => object;
}

interface ExpectState {
  testPath: string;
  snapshotState: SnapshotState;
}

interface DocblockPackage {
  extract(source: string): string;
  parse(docblock: string): Record<string, string | string[] | undefined>;
}

type StandIn = [module: NodeJS.Module, require: NodeJS.Require];

const STAND_IN_NAME = 'livetest-start.cjs';
const EXPECT_STATE = Symbol.for('$$jest-matchers-object');
const MODULE_PLACE = ['id', 'filename', 'path', 'paths'];
const OWN_ENVIRONMENTS = ['', 'jsdom', 'node'];

const CALL = String.raw`require\(["']([^"'\\\n]+)["']\)`;
const INTEROP = String.raw`(?:/\*#__PURE__\*/ ?)?(?:\w+\.)?(?:_interop_?[rR]equire\w+|__import(?:Default|Star))\(`;

/** As Babel, TypeScript and SWC write it, and as people do. */
const COMMON_JS: ImportSyntax = {
  inert: new RegExp(
    [
      `["']use strict["'];`,
      String.raw`Object\.defineProperty\(exports, "__esModule", \{\s*value: true\s*\}\);`,
      String.raw`var __\w+ = \(this && this\.__\w+\) \|\| [^]*?\n\}\)*(?:\(\))?;`,
    ].join('|'),
    'y',
  ),
  loads: new RegExp(
    String.raw`(?:(?:var|let|const) [\w$]+ = )?(?:${INTEROP})?${CALL}(?:\.default)?\)?;`,
    'y',
  ),
  // Taking the exports apart may run getters, which must not wait for later imports.
  loadsLast: new RegExp(String.raw`(?:var|let|const) \{[\w$\s,:]+\} = ${CALL};`, 'y'),
};

/** Others are given the file's path, and may do anything with it. */
function hasOnlyJestsParts(config: ProjectConfig): boolean {
  return (
    jestMajor() >= 28 &&
    isJestsEnvironment(config.testEnvironment) &&
    runsOnCircus(config) &&
    config.runner.includes('/node_modules/jest-runner/') &&
    !config.runtime &&
    !config.resolver &&
    !config.snapshotResolver &&
    !config.detectLeaks
  );
}

/** The environment that the file names, or '' for none. Nothing, if that is not one of Jest's. */
function environmentOf(source: string): string | undefined {
  const docblock = requirePackage<DocblockPackage>('jest-docblock');
  const pragmas = docblock.parse(docblock.extract(source));
  if (pragmas['jest-environment-options'] !== undefined) return undefined;
  return OWN_ENVIRONMENTS.find((name) => name === (pragmas['jest-environment'] ?? ''));
}

function standInSource(environment: string): string {
  const docblock = environment && `/** @jest-environment ${environment} */`;
  return `${docblock} module.exports = [module, require];`;
}

/** An import of a whole namespace copies its members, and so sees them as they were just then. */
function watchMembers(exports: unknown): () => boolean {
  const members = () => Object.entries(Object.getOwnPropertyDescriptors(Object(exports)));
  const before = members();
  return () => {
    const now = members();
    return (
      now.length === before.length &&
      now.every(
        ([name, { value }], i) => name === before[i][0] && Object.is(value, before[i][1].value),
      )
    );
  };
}

export class Start {
  /** The file that Jest is to run. */
  readonly path: string;
  private readonly mapped: RegExp[];
  private runtime!: StartingRuntime;
  private sandbox!: Sandbox;
  private readonly reveals: (() => void)[] = [];
  private hidesExpect = false;

  constructor(
    private readonly config: ProjectConfig,
    private readonly globalConfig: GlobalConfig,
    private readonly job: Job,
    private readonly modules: Modules,
  ) {
    this.path = job.stem ? join(config.rootDir, STAND_IN_NAME) : job.path;
    this.mapped = config.moduleNameMapper.map(([pattern]) => new RegExp(pattern));
    const source = job.stem && standInSource(job.stem[0]);
    if (source) memoryFiles.set(this.path, () => source);
  }

  /** Before any code of the user's. */
  enter(runtime: StartingRuntime, sandbox: Sandbox): void {
    // `--detectLeaks` fails the file if anything keeps its sandbox.
    if (!this.config.detectLeaks) Object.assign(this, { runtime, sandbox });
    if (!this.job.stem) return;
    makeRandomRenewable(sandbox.Math);
    this.reveals.push(conceal(sandbox.process, ['pid']));
  }

  /** Before each setup file. jest-circus makes `expect` after the first kind of those. */
  concealExpect(): void {
    const state = this.job.stem && !this.hidesExpect ? this.expectState() : undefined;
    if (!state?.testPath) return;
    this.hidesExpect = true;
    this.reveals.push(conceal(state, ['testPath', 'snapshotState']));
  }

  /** In place of Jest's loading of `path`. */
  loadTestFile(load: (path: string) => unknown): unknown {
    if (this.job.stem) {
      this.share(load(this.path) as StandIn);
      if (this.runtime.unstable_shouldLoadAsEsm(this.job.path)) this.job.startsWith([]);
    }
    this.modules.awaitCode(this.job.path, (source, code) => this.report(source, code));
    return load(this.job.path);
  }

  private report(source: string, code: string): void {
    const environment = hasOnlyJestsParts(this.config) ? environmentOf(source) : undefined;
    if (environment === undefined) return this.job.startsWith([]);
    const inSandbox = this.runtime.requireActual(this.job.path, 'module') as {
      createRequire: typeof createRequire;
    };
    const require = inSandbox.createRequire(this.job.path);
    const steps = [environment];
    for (const specifier of leadingImports(code, COMMON_JS)) {
      const step = this.stepOf(specifier, require);
      if (step === undefined) break;
      steps.push(step);
    }
    this.job.startsWith(steps);
  }

  /** A name counts beside its file, since mocks go by name. Nothing, if that cannot be told. */
  private stepOf(specifier: string, require: NodeJS.Require): string | undefined {
    try {
      const path = require.resolve(specifier);
      const isPath = isPathSpecifier(specifier);
      if (isPath && this.mapped.some((each) => each.test(specifier) || each.test(path))) return;
      const place = isAbsolute(path) ? relative(this.config.rootDir, path) : path;
      return isPath ? `\n${place}` : `${specifier}\n${place}`;
    } catch {
      return undefined; // The file's own import reports it.
    }
  }

  private share([module, require]: StandIn): void {
    const { job } = this;
    this.reveals.push(
      conceal(module, MODULE_PLACE, ([reader]) => isRunnerFile(reader.getFileName()!)),
    );
    const unchanged: (() => boolean)[] = [];
    for (let taken = 1; job.stem; job.branch()) {
      for (const step of job.stem.slice(taken)) {
        const [name, place] = step.split('\n');
        const specifier = name || resolve(this.config.rootDir, place);
        if (this.stepOf(specifier, require) !== step) refuseStem(`${specifier} resolves elsewhere`);
        const exports: unknown = require(specifier);
        // A fork imports it again, under the mocks that later steps have left.
        unchanged.push(watchMembers(exports), () => Object.is(require(specifier), exports));
      }
      if (!unchanged.every((check) => check())) refuseStem('an import changes an earlier one');
      taken = job.stem.length;
    }
    for (const reveal of this.reveals) reveal();
    this.becomeTestFile(module);
  }

  private becomeTestFile(standIn: NodeJS.Module): void {
    const { runtime, config, globalConfig } = this;
    const { path } = this.job;
    Object.defineProperty(this.sandbox.process, 'pid', { value: process.pid });
    // Modules of the start keep it as their parent, and as `require.main`.
    const paths = createRequire(path).resolve.paths('package');
    Object.assign(standIn, { id: path, filename: path, path: dirname(path), paths });
    runtime._testPath = path;
    runtime._mainModule &&= null;
    runtime.testMainModule?.reset();
    if (runtime.executor) runtime.executor.testPath = path;

    const state = this.expectState()!;
    const snapshots = join(dirname(path), '__snapshots__', `${basename(path)}.snap`);
    const { expand, updateSnapshot } = globalConfig;
    const { prettierPath, rootDir, snapshotFormat } = config;
    const options = { expand, updateSnapshot, prettierPath, rootDir, snapshotFormat };
    // jest-circus keeps the object, so that must stay.
    Object.assign(state.snapshotState, new state.snapshotState.constructor(snapshots, options));
    state.testPath = path;
  }

  private expectState(): ExpectState | undefined {
    return (Reflect.get(this.sandbox, EXPECT_STATE) as { state: ExpectState } | undefined)?.state;
  }
}
