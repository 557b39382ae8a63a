// What the adapter's parts tell each other, inside the strings that the supervisor passes on.
import type { Job } from '../runtime/adapter';
import type { GlobalConfig, ModuleMapJson, ProjectConfig, Syntax } from './types';

/** A group's `setup`. */
export interface Setup {
  globalConfig: GlobalConfig;
  config: ProjectConfig;
  /** Without the mocks, so that a new one neither restarts the zygote nor outdates every test. */
  moduleMap: ModuleMapJson;
  /** The file from which Jest is found, if not from the project's folder. */
  starter?: string;
  /** The script's arguments, which tests see where a plain run keeps them in its own process. */
  args?: string[];
}

/** How Jest will read the code. `outside` is by Node itself, as for a custom environment. */
export type Reader = 'sandbox' | 'sandbox-async' | 'json' | 'outside';

export interface ModuleQuestion {
  about: 'module';
  path: string;
  reader: Reader;
  syntax: Syntax;
  /** The answer about `ambient`. */
  ambient: string;
  /** The answer about `brought`, for a module that the test file loads, unless it is empty. */
  borrowed?: string[];
  /** Sets apart each further text that a test gives to a module which it has loaded. */
  rewritten?: string;
  /** The job's context: the variables that the global setup has changed, with `=` between. */
  setupNames?: string;
}

export type Question =
  | ModuleQuestion
  // Which file in any `__mocks__` folder stands in for this package or built-in.
  | { about: 'mock'; name: string }
  // Which files declare global types. Any file of a TypeScript program can start to, so every save
  // outdates this one cheap answer, and those about modules only when it changes.
  | { about: 'ambient' }
  // Which further such files a test file brings, as a list in JSON.
  | { about: 'brought'; test: string }
  // Whether what a file does after its tests can fail a plain run. Empty if not.
  | { about: 'aftermath' };

export function ask(job: Job, question: Question): ReturnType<Job['ask']> {
  return job.ask(JSON.stringify(question));
}

/** The `data` of an answer without a module. */
export interface TransformFailure {
  name: string;
  message: string;
  stack: string;
  code?: string;
}

/** Only these options, in one order, so that equal questions have equal texts. */
export function syntaxOf(options: Partial<Syntax>): Syntax {
  return {
    supportsDynamicImport: options.supportsDynamicImport ?? false,
    supportsExportNamespaceFrom: options.supportsExportNamespaceFrom ?? false,
    supportsStaticESM: options.supportsStaticESM ?? false,
    supportsTopLevelAwait: options.supportsTopLevelAwait ?? false,
  };
}

/** As Jest does before it transforms or compiles. The line stays, so that the others keep theirs. */
export function withoutShebang(source: string): string {
  return source.startsWith('#!') ? source.replace(/^#!.*/, '') : source;
}
