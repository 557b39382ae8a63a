// Answers a worker's questions through the methods that Vitest's own workers call.
import { existsSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import type * as wire from '#schema';
import { compiles } from '../../runtime/compiles';
import { plainText, rethrowIfByChance } from '../../runtime/failure';
import { isInPackage } from '../../runtime/trace/paths';
import type { Answer, PlainError, Question } from '../messages';
import type { Inlined, Methods, Project, Vitest } from './api';
import type { Generation } from './generation';
import { fileOf } from './observer';
import { showsOutput } from './output';

export interface Outcome extends Answer {
  module?: wire.Module;
}

type Fetch = Extract<Question, { ask: 'fetch' }>;

interface Place {
  id?: string;
  loc?: { file?: string; line: number; column: number };
}

interface ViteError extends PlainError, Place {
  __vitest_rollup_error__?: Place;
}

/** As in `App.vue?vue&type=style`. */
const COMPONENT_BLOCK = /\?(vue|svelte|astro)&/;
const FIXED_HELPER = /^(\/@id\/__x00__|\0)(vite\/|@oxc-project|plugin-vue:)|^\/@vite\//;
/** Such a module is made from a file, but is not the code in it. */
const NO_SOURCE_CODE = /[?&](raw|url|inline|type=style)\b/;

function toModule(fetched: Inlined): wire.Module {
  const { code, map } = fetched;
  const file = fileOf(fetched.id);
  const path = file ?? fetched.id.replaceAll('\0', '');
  if (map?.version === undefined) return { path, code };
  const { sources, names, mappings } = map;
  const isSource = file !== undefined && !isInPackage(file) && !NO_SOURCE_CODE.test(fetched.id);
  return {
    path,
    // Vite takes 62 off the larger columns of a first line, which probes would push frames into.
    code: `\n${code}`,
    map: JSON.stringify({ version: 3, sources, names, mappings: `;${mappings}` }),
    probe: isSource && compiles(`{${code}\n}`, 'async'),
  };
}

/** Vitest drops the place of an error from Oxc, but the drawing in its message has it. */
function placeIn(message: string): Place['loc'] {
  const match = /╭─\[ .*:(\d+):(\d+) \]/.exec(message);
  return match ? { line: Number(match[1]), column: Number(match[2]) - 1 } : undefined;
}

/** The stack is the place in the source, since the host's own frames say nothing to the user. */
function toPlainError(thrown: unknown, root: string): PlainError {
  const error = Object(thrown) as ViteError;
  const name = error.name ?? 'Error';
  const message = plainText(error.message ?? String(thrown));
  const { id, loc = placeIn(message) } = error.__vitest_rollup_error__ ?? error;
  const file = fileOf(id) ?? fileOf(loc?.file);
  // Vite's last step names the module by its address below the root.
  const source = file && !file.startsWith(root) && loc?.file === id ? join(root, file) : file;
  const frame = source && loc ? `\n    at ${source}:${loc.line}:${loc.column + 1}` : '';
  return { name, message, code: error.code, stack: `${name}: ${message}${frame}` };
}

export class Answerer {
  private readonly methods: Methods;

  constructor(
    private readonly vitest: Vitest,
    private readonly generation: Generation,
    private readonly project: Project,
  ) {
    this.methods = generation.methods(project);
  }

  async answer(question: Question): Promise<Outcome> {
    try {
      return await this.dispatch(question);
    } catch (error) {
      rethrowIfByChance(error);
      return { error: toPlainError(error, this.project.config.root) };
    }
  }

  private async dispatch(question: Question): Promise<Outcome> {
    switch (question.ask) {
      case 'fetch':
        return this.fetch(question);
      case 'resolve':
        return {
          value: await this.methods.resolve(question.id, question.importer, question.environment),
        };
      case 'transform':
        return { value: await this.methods.transform(question.url) };
      case 'fileSettings':
        return { value: await this.generation.fileSettings?.(this.project, question.file) };
      case 'snapshotPath':
        return { value: this.methods.resolveSnapshotPath(question.file) };
      case 'showsOutput':
        return { value: showsOutput(this.vitest, this.project, question) };
      case 'countsAsUnhandled':
        return { value: this.vitest.config.onUnhandledError?.(question.error) !== false };
    }
  }

  private async fetch({ url, importer, environment }: Fetch): Promise<Outcome> {
    if (await this.isGenerated(url, environment)) {
      if (importer === undefined) return { needsImporter: true };
      if (importer)
        await Promise.allSettled([this.methods.fetch(importer, undefined, environment)]);
    }
    const fetched = await this.methods.fetch(url, importer || undefined, environment);
    if ('externalize' in fetched) return { value: fetched };
    const { id, file, moduleType } = fetched;
    return {
      value: { id, url: fetched.url, file, moduleType, invalidate: false },
      module: toModule(fetched),
    };
  }

  /** Plugins serve such a module from what they kept when they last transformed its importer. */
  private async isGenerated(url: string, environment: string): Promise<boolean> {
    if (FIXED_HELPER.test(url) || isBuiltin(url)) return false;
    if (!url.startsWith('/')) return this.generation.namesVirtualModules;
    if (url.startsWith('/@id/') || COMPONENT_BLOCK.test(url)) return true;
    const resolved = await this.methods.resolve(url, undefined, environment);
    const file = fileOf(resolved?.id);
    return file === undefined || !existsSync(file);
  }
}
