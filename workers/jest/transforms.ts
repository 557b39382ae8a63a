// Answers questions about modules with a project's own transformers. They are called directly, so
// Jest's caches, on disk and in memory, are neither read nor written.
import { readFileSync } from 'node:fs';
import Module from 'node:module';
import { dirname, join } from 'node:path';
import vm from 'node:vm';
import type * as wire from '#schema';
import type { Tracer } from '../runtime/adapter';
import { compiles } from '../runtime/compiles';
import { plainText, rethrowIfByChance } from '../runtime/failure';
import { isInPackage, upwards } from '../runtime/trace/paths';
import { isInstrumented } from './coverage';
import { type HostTransformer, type OldScriptTransformer, modernise } from './jest26';
import { type ModuleQuestion, type TransformFailure, syntaxOf, withoutShebang } from './messages';
import { jestMajor, requirePackage } from './packages';
import { moduleParameters } from './scripts';
import type { SetupEnv } from './setupEnv';
import type {
  GlobalConfig,
  ProjectConfig,
  Syntax,
  TransformPackage,
  Transformed,
  TransformerEntry,
} from './types';
import type { TsJest } from './typescript/tsJest';
import type { Grounds } from './typescript/typeService';

type Answer = Omit<wire.Answered, 'type' | 'id'>;

/** A component is counted by its own lines, whatever it compiles to. */
const SCRIPT = /\.[cm]?[jt]sx?$/;
const INLINE_MAP = /\n?\/\/[#@] sourceMappingURL=data:application\/json[^,\n]*;base64,(\S*)\s*$/;

/** Babel's and TypeScript's excerpts of the source. Clients draw their own. */
const CODE_FRAME = /^\n?(?:[> ] +\d* \|.*| *\d+ .*\n +~+ *)$\n?/gm;

function toModule(path: string, { code, map }: Transformed): wire.Module {
  const inline = INLINE_MAP.exec(code);
  const given = map || (inline && Buffer.from(inline[1], 'base64').toString());
  const parsed = typeof given === 'string' ? (JSON.parse(given) as object) : given;
  return {
    path,
    code: inline ? code.slice(0, inline.index) : code,
    map: parsed ? JSON.stringify({ ...parsed, sourcesContent: undefined }) : undefined,
  };
}

/** Babel gives a place as `loc`; TypeScript writes it into the message. */
function placeOf(error: { loc?: { line: number; column: number } }, message: string) {
  if (error.loc) return `${error.loc.line}:${error.loc.column + 1}`;
  const place = /[:(](\d+)[:,](\d+)\)?(?: -|:) error TS/.exec(message);
  return place && `${place[1]}:${place[2]}`;
}

/** SWC looks for its config in native code, in each folder above a source. */
function unseenConfigs({ transform }: ProjectConfig, path: string): wire.Input[] {
  if (!transform.some(([, transformer]) => transformer.includes('swc'))) return [];
  return Array.from(upwards(dirname(path)), (at) => ({ kind: 'file', key: join(at, '.swcrc') }));
}

export function failureData(path: string, thrown: unknown): string {
  const error = (thrown instanceof Error ? thrown : new Error(String(thrown))) as Error & {
    code?: string;
  };
  const message = plainText(error.message).replace(CODE_FRAME, '').trim();
  const place = placeOf(error as object, message) ?? '1:1';
  const stack = `${error.name}: ${message}\n    at ${path}:${place}`;
  const failure: TransformFailure = { name: error.name, message, stack, code: error.code };
  return JSON.stringify(failure);
}

/** What the projects of a host share. */
export interface Shared {
  globalConfig: GlobalConfig;
  setupEnv: SetupEnv;
  tracer: Tracer;
  tsJest: TsJest;
}

async function loadTransformers(config: ProjectConfig): Promise<HostTransformer> {
  const transform = requirePackage<TransformPackage>('@jest/transform');
  if (transform.createScriptTransformer) return transform.createScriptTransformer(config);
  return modernise(new transform.ScriptTransformer(config) as OldScriptTransformer, config);
}

export class Transforms {
  private constructor(
    private readonly config: ProjectConfig,
    private readonly scripts: HostTransformer,
    private readonly shared: Shared,
  ) {
    for (const { transformer } of scripts._transformCache.values()) {
      shared.tsJest.adopt(transformer, [...config.setupFiles, ...config.setupFilesAfterEnv]);
    }
    scripts.transformSource = (path, source, syntax) =>
      shared.tracer.captureSync(
        () => this.transformHook(path, source, syntax),
        shared.setupEnv.note,
      ).value;
  }

  static async load(config: ProjectConfig, shared: Shared): Promise<Transforms> {
    const { value } = await shared.tracer.capture(
      () => loadTransformers(config),
      shared.setupEnv.note,
    );
    return new Transforms(config, value, shared);
  }

  ambient(): Answer {
    const parts = [...this.scripts._transformCache.values()].flatMap(
      (entry) =>
        this.shared.tsJest.ambient(entry.transformer, this.optionsFor(entry, syntaxOf({}))) ?? [],
    );
    return {
      data: parts.map((part) => part.digest).join(),
      inputs: parts.flatMap((part) => part.inputs),
    };
  }

  brought(test: string): Answer {
    const entry = this.entryFor(test);
    const found =
      entry &&
      this.shared.tsJest.broughtBy(entry.transformer, this.optionsFor(entry, syntaxOf({})), test);
    return {
      data: found?.paths.length ? JSON.stringify(found.paths) : '',
      inputs: found?.inputs ?? [],
    };
  }

  async answer(question: ModuleQuestion, proof?: string): Promise<Answer> {
    const { path } = question;
    const grounds: Grounds = { inputs: [{ kind: 'file', key: path }] };
    const attempt = async (): Promise<Answer> => {
      try {
        this.shared.tsJest.borrow(question.borrowed ?? []);
        const confirmed = proof && this.confirm(question, proof);
        if (confirmed) return { ...confirmed, data: '', same: true };
        const module = await this.transform(question, grounds);
        module.probe = !isInPackage(path) && this.takesProbes(module.code, question);
        module.countOutput = module.probe && module.map !== undefined && this.remapsCoverage(path);
        return { ...grounds, data: '', module };
      } catch (error) {
        rethrowIfByChance(error);
        return { data: failureData(path, error), inputs: grounds.inputs };
      }
    };
    // The host holds whatever else the transformer reads.
    const isOwn = (input: wire.Input) => this.shared.setupEnv.note(input) || input.key === path;
    return (await this.shared.tracer.capture(attempt, isOwn)).value;
  }

  /** Loads a module into this process, transformed, and keeps transforming during `use`. */
  withModule(path: string, use: (exported: unknown) => Promise<void>): Promise<unknown> {
    return this.scripts.requireAndTranspileModule(path, use);
  }

  private confirm({ path, syntax }: ModuleQuestion, proof: string): Grounds | undefined {
    const entry = this.entryFor(path);
    if (!entry) return undefined;
    return this.shared.tsJest.confirm(
      entry.transformer,
      this.optionsFor(entry, syntax),
      path,
      proof,
    );
  }

  private transformHook(path: string, source: string, syntax: Syntax): Transformed {
    const entry = this.entryFor(path);
    if (!entry) return { code: this.withoutTypes(path, source) };
    const grounds: Grounds = { inputs: [] };
    this.shared.tsJest.borrow([]);
    try {
      return this.checked(path, this.call(entry, 'process', { path, source, syntax }, grounds));
    } finally {
      this.shared.tracer.add(grounds.inputs);
    }
  }

  private async transform({ path, reader, syntax }: ModuleQuestion, grounds: Grounds) {
    const text = readFileSync(path, 'utf8');
    const source = reader === 'json' ? text.replace(/^\uFEFF/, '') : withoutShebang(text);
    const entry = this.entryFor(path);
    if (!entry) return { path, code: this.withoutTypes(path, source) } as wire.Module;
    const { transformer } = entry;
    // Workers promise Jest that any ES module can be had without waiting.
    const mayWait =
      reader === 'sandbox-async' || (syntax.supportsStaticESM && !transformer.process);
    const method = mayWait && transformer.processAsync ? 'processAsync' : 'process';
    const result = await this.call(entry, method, { path, source, syntax }, grounds);
    return toModule(path, this.checked(path, result));
  }

  private call(
    entry: TransformerEntry,
    method: 'process' | 'processAsync',
    { path, source, syntax }: { path: string; source: string; syntax: Syntax },
    grounds: Grounds,
  ): unknown {
    const { transformer } = entry;
    const process = transformer[method]?.bind(transformer);
    if (!process) throw new Error(`The transformer of ${path} has no \`${method}\` function.`);
    const options = this.optionsFor(entry, syntax);
    grounds.inputs.push(...unseenConfigs(this.config, path));
    return this.shared.tsJest.tracing(transformer, options, grounds, () =>
      process(source, path, options),
    );
  }

  private checked(path: string, result: unknown): Transformed {
    if (typeof result === 'string' && jestMajor() < 28) return { code: result };
    if (typeof (result as Partial<Transformed> | null)?.code === 'string') {
      return result as Transformed;
    }
    throw new Error(`The transformer of ${path} must return an object with a \`code\` string.`);
  }

  /** Whether Jest would instrument the transformer's output, and map its coverage back. */
  remapsCoverage(path: string): boolean {
    const entry = this.entryFor(path);
    const { globalConfig } = this.shared;
    if (!entry || entry.transformer.canInstrument || !SCRIPT.test(path)) return false;
    return (
      globalConfig.coverageProvider === 'babel' && isInstrumented(path, globalConfig, this.config)
    );
  }

  private entryFor(path: string): TransformerEntry | null {
    return this.scripts.shouldTransform(path) ? this.scripts._getTransformer(path) : null;
  }

  private withoutTypes(path: string, source: string): string {
    if (!this.scripts._shouldStripTypes?.(path)) return source;
    const stripper = Module as unknown as { stripTypeScriptTypes(code: string): string };
    return stripper.stripTypeScriptTypes(source);
  }

  private optionsFor({ transformerConfig = {} }: TransformerEntry, syntax: Syntax): object {
    return {
      ...syntax,
      instrument: false,
      cacheFS: new Map(),
      config: this.config,
      configString: this.scripts._cache.configString,
      transformerConfig,
    };
  }

  private takesProbes(code: string, { path, reader, syntax }: ModuleQuestion): boolean {
    // For an `import`, Jest 29 asks for JSON as it does for code, and an array would pass for code.
    if (path.endsWith('.json') || reader === 'outside') return false;
    const kind = syntax.supportsStaticESM && vm.SourceTextModule ? 'module' : 'commonjs';
    return compiles(code, kind, moduleParameters(this.config));
  }
}
