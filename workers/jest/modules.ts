// Where a worker's Jest gets its code: answers in place of transformers, and source maps from
// memory in place of a cache on disk.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import type * as wire from '#schema';
import type { Job, Tracer } from '../runtime/adapter';
import { isInPackage } from '../runtime/trace/paths';
import { type Reader, type TransformFailure, ask, syntaxOf, withoutShebang } from './messages';
import { requirePackage } from './packages';
import type { Scripts } from './scripts';
import type {
  ProjectConfig,
  ScriptTransformer,
  Syntax,
  TransformPackage,
  TransformResult,
} from './types';

// Taken now, since a test may spy on it.
const { readFileSync } = fs;

type Reply = Omit<wire.Reply, 'type'>;

/** Texts that Jest's runner takes for files. Tests have a `graceful-fs` of their own. */
export const memoryFiles = new Map<string, () => string>();

interface GracefulFs {
  existsSync(path: string): boolean;
  readFileSync(path: string, ...rest: unknown[]): unknown;
}

/** Call it before Jest's runner loads, which copies these functions. */
export function serveMemoryFiles(): void {
  const graceful = requirePackage<GracefulFs>('graceful-fs');
  const exists = graceful.existsSync.bind(graceful);
  const read = graceful.readFileSync.bind(graceful);
  graceful.existsSync = (path) => memoryFiles.has(path) || exists(path);
  graceful.readFileSync = (path, ...rest) => memoryFiles.get(path)?.() ?? read(path, ...rest);
}

/** The modules of one run of a test file. */
export class Modules {
  private readonly replies = new Map<string, { source: string; reply: Reply }>();
  /** By the code that they hold. */
  private readonly probed = new Map<string, Reply>();
  private readonly ignored?: RegExp;
  private readonly patterns: RegExp[];
  private ambient?: string;
  private borrowed?: string[];
  private awaited?: { path: string; listener: (source: string, code: string) => void };

  constructor(
    config: ProjectConfig,
    private readonly job: Job,
    private readonly scripts: Scripts,
    private readonly tracer: Tracer,
  ) {
    const ignored = config.transformIgnorePatterns.join('|');
    this.ignored = ignored ? new RegExp(ignored) : undefined;
    this.patterns = config.transform.map(([pattern]) => new RegExp(pattern));
  }

  /** A module's text, or nothing if Jest is to read it, in the tracer's sight. */
  sourceOf(path: string): string | undefined {
    if (isInPackage(path)) {
      const source = this.scripts.sourceOf(path);
      if (source !== undefined) this.tracer.add([{ kind: 'file', key: path }]);
      return source;
    }
    if (path.endsWith('.json')) return undefined;
    // The run depends on the answer about this file, and not on its bytes.
    return (
      memoryFiles.get(path)?.() ?? (this.tracer.unseen(() => readFileSync(path, 'utf8')) || '\n')
    );
  }

  /** Calls the listener once, when that module is transformed and has not run yet. */
  awaitCode(path: string, listener: (source: string, code: string) => void): void {
    this.awaited = { path, listener };
  }

  transform(path: string, source: string, reader: Reader, syntax: Syntax): TransformResult {
    const result = this.transformed(path, source, reader, syntax);
    const { awaited } = this;
    if (awaited?.path === path) {
      this.awaited = undefined;
      awaited.listener(source, result.code);
    }
    return result;
  }

  private transformed(path: string, source: string, reader: Reader, syntax: Syntax) {
    const asked = reader === 'json' ? this.hasTransformer(path) : this.needsHost(path);
    if (!asked) return { code: withoutShebang(source), originalCode: source, sourceMapPath: null };
    const reply = this.ask(path, source, reader, syntax);
    if (!reply.module) {
      const failure = JSON.parse(reply.data) as TransformFailure;
      throw Object.assign(new Error(failure.message), failure);
    }
    const { code, map } = reply.module;
    const sourceMapPath = map === undefined ? null : `${path}.${reader}.ltr-map`;
    if (sourceMapPath) {
      memoryFiles.set(sourceMapPath, () => {
        this.job.mapped(reply);
        return map!;
      });
    }
    if (reply.probeCount) this.probed.set(code, reply);
    return { code, originalCode: source, sourceMapPath };
  }

  /** Nothing, if this code has no probes. */
  withoutProbes(code: string): string | undefined {
    const reply = this.probed.get(code);
    return reply && this.job.withoutProbes(reply);
  }

  private needsHost(path: string): boolean {
    return !memoryFiles.has(path) && (!isInPackage(path) || !this.ignored?.test(path));
  }

  private hasTransformer(path: string): boolean {
    return !this.ignored?.test(path) && this.patterns.some((pattern) => pattern.test(path));
  }

  private ask(path: string, source: string, reader: Reader, options: Syntax): Reply {
    const key = [path, reader, options.supportsStaticESM].join();
    const earlier = this.replies.get(key);
    if (earlier?.source === source) return earlier.reply;
    const ambient = (this.ambient ??= ask(this.job, { about: 'ambient' }).data);
    const rewritten = earlier && createHash('sha1').update(source).digest('hex');
    const syntax = syntaxOf(options);
    const setupNames = this.job.context || undefined;
    const reply = ask(this.job, {
      about: 'module',
      path,
      reader,
      syntax,
      ambient,
      borrowed: this.borrowed,
      rewritten,
      setupNames,
    });
    this.replies.set(key, { source, reply });
    if (ambient !== '' && path === this.job.path) {
      const { data } = ask(this.job, { about: 'brought', test: path });
      this.borrowed = data === '' ? undefined : (JSON.parse(data) as string[]);
    }
    return reply;
  }
}

/** Makes every ScriptTransformer of this process load no transformer, and turn to `current`. */
export async function replaceTransformers(config: ProjectConfig, current: () => Modules) {
  const transform = requirePackage<TransformPackage>('@jest/transform');
  const bare = { ...config, transform: [] };
  const sample =
    (await transform.createScriptTransformer?.(bare)) ?? new transform.ScriptTransformer(bare);
  const replacements: Partial<ScriptTransformer> = {
    loadTransformers: () => Promise.resolve(),
    _getTransformer: () => null,
    canTransformSync: () => true,
    transform: (path, options, source) => current().transform(path, source, 'sandbox', options),
    transformAsync: async (path, options, source) =>
      current().transform(path, source, 'sandbox-async', options),
    transformJson: (path, options, source) =>
      options.isInternalModule ? source : current().transform(path, source, 'json', options).code,
    transformSource: (path, source, options) =>
      current().transform(path, source, path.endsWith('.json') ? 'json' : 'outside', options),
  };
  Object.assign(Object.getPrototypeOf(sample) as ScriptTransformer, replacements);
}
