// The zygote: Jest's runner with our hooks in it, ready to run one file in each worker.
import { randomInt } from 'node:crypto';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as wire from '#schema';
import type { Job, Tracer, Zygote } from '../runtime/adapter';
import { collectLater, compileEagerly, optimiseLater } from '../runtime/engine';
import { givesToTests } from '../runtime/trace/place';
import { isInPackage } from '../runtime/trace/paths';
import { watchAftermath } from './aftermath';
import { circusFailure } from './failures';
import type { Setup } from './messages';
import { Modules, memoryFiles, replaceTransformers, serveMemoryFiles } from './modules';
import {
  loadRuntime,
  packagePath,
  requireFile,
  requirePackage,
  setStarter,
  showArguments,
} from './packages';
import { REHEARSAL_SOURCE, isJestsEnvironment, rehearsalConfig, rehearsalJob } from './rehearsal';
import { Report } from './report';
import { Resolution } from './resolution';
import { runFile } from './runner';
import { type Session, hookExportLexer, hookRuntime, wrapperKind } from './sandbox';
import { Scripts } from './scripts';
import { countSnapshots } from './snapshots';
import { Start } from './start';
import type { ProjectConfig } from './types';

interface ConsolePackage {
  BufferedConsole: { write(buffer: unknown[], method: string, text: string): unknown[] };
}

const SEED_BOUND = 2 ** 31;
const SCRIPT_FILE = /\.(?:c?js|json)$/;

function jsdomEnvironment(config: ProjectConfig): string | undefined {
  try {
    return createRequire(join(config.rootDir, 'package.json')).resolve('jest-environment-jsdom');
  } catch {
    return undefined;
  }
}

class JestZygote implements Zygote {
  private readonly scripts: Scripts;
  private readonly resolution: Resolution;
  private session!: Session;

  constructor(
    private readonly setup: Setup,
    private readonly tracer: Tracer,
  ) {
    serveMemoryFiles();
    givesToTests(setup.config.globals);
    this.scripts = new Scripts(setup.config, wrapperKind());
    this.resolution = new Resolution(setup, tracer);
    hookExportLexer(() => this.session);
    hookRuntime(this.scripts, tracer, () => this.session);
    requirePackage<ConsolePackage>('@jest/console').BufferedConsole.write = (
      buffer,
      method,
      text,
    ) => {
      this.session.report.print(method, text);
      return buffer;
    };
  }

  async preload(cacheDir: string): Promise<void> {
    const { config } = this.setup;
    await replaceTransformers(config, () => this.session.modules);
    const own = isJestsEnvironment(config.testEnvironment);
    const environment = own ? config.testEnvironment : packagePath('jest-environment-node');
    const rehearsed = rehearsalConfig(config, environment);
    const compileLazily = compileEagerly();
    try {
      // A docblock or a custom environment may want jsdom, which takes long to load.
      for (const path of [environment, jsdomEnvironment(config)]) if (path) requireFile(path);
      if (rehearsed) await this.rehearse(rehearsed, rehearsalJob(cacheDir));
    } catch {
      // This only saves time. A test file that meets the same error reports it.
    } finally {
      this.resolution.stopRemembering();
      compileLazily();
    }
  }

  warm(path: string): void {
    if (!isInPackage(path) || !SCRIPT_FILE.test(path)) return;
    const source = this.scripts.add(path);
    if (source) this.resolution.rememberImports(path, source);
  }

  async run(job: Job) {
    const { config, globalConfig } = this.setup;
    const session = this.open(config, job);
    const settings = {
      ...globalConfig,
      seed: globalConfig.seed ?? randomInt(-SEED_BOUND, SEED_BOUND),
      updateSnapshot: job.updateSnapshots ? 'all' : globalConfig.updateSnapshot,
    };
    const aftermath = watchAftermath(job);
    try {
      const context = await this.resolution.jobContext(job, () => session.internal);
      const result = await runFile({ path: session.start.path, context }, settings, job.slot);
      const snapshots = countSnapshots(result, job, globalConfig);
      return { errors: session.report.finish(result), snapshots, late: await aftermath() };
    } catch (error) {
      return { errors: [circusFailure(error)], snapshots: { written: 0, unwritten: 0 } };
    }
  }

  private open(config: ProjectConfig, job: Job): Session {
    const modules = new Modules(config, job, this.scripts, this.tracer);
    const start = new Start(config, this.setup.globalConfig, job, modules);
    return (this.session = { job, modules, start, report: new Report(job), internal: false });
  }

  private async rehearse(config: ProjectConfig, job: Job): Promise<void> {
    const { modules } = this.open(config, job);
    const sourceOf = modules.sourceOf.bind(modules);
    modules.sourceOf = (path) => {
      if (isInPackage(path)) this.scripts.add(path);
      return sourceOf(path);
    };
    memoryFiles.set(job.path, () => REHEARSAL_SOURCE);
    const settings = { ...this.setup.globalConfig, seed: 0, testNamePattern: undefined };
    this.resolution.startRemembering();
    await runFile({ path: job.path, context: this.resolution.newContext(config) }, settings, 1);
  }
}

export async function prepare(request: wire.Prepare, tracer: Tracer): Promise<Zygote> {
  optimiseLater();
  collectLater();
  const setup = JSON.parse(request.setup) as Setup;
  setStarter(setup.starter);
  if (setup.args) showArguments(setup.args);
  loadRuntime(tracer);
  const zygote = new JestZygote(setup, tracer);
  await zygote.preload(request.cacheDir);
  return zygote;
}
