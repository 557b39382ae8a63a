// Runs Vite from a clean slate, and sorts what it read. A module's source and the paths behind its
// imports are inputs of that one answer. All else is held by the process, since a plugin may have
// kept it in memory.
import { AsyncResource } from 'node:async_hooks';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type * as wire from '#schema';
import type { Tracer } from '../../runtime/adapter';
import { InputSet } from '../../runtime/trace/inputSet';
import { isInPackage } from '../../runtime/trace/paths';
import type { Environment, Project, ViteConfig } from './api';
import { fileInputs, NearbyConfigs } from './config-files';
import type { Generation } from './generation';

/** What one piece of work is known to read afresh. */
interface Reads {
  inputs: wire.Input[];
  /** Files that Vite loaded as modules. */
  sources: Set<string>;
  /** Files that imports led to. */
  targets: Set<string>;
}

const STYLE_SHEET = /\.(css|less|s[ac]ss|styl(us)?|p(ost)?css|sss)$/;
const LISTS_FOLDERS = /import\.meta\.glob|import\s*\([^)]*[`+]/;

/** The file behind a module's id; nothing for a virtual module. */
export function fileOf(id: string | undefined): string | undefined {
  const file = id?.replace(/[?#].*$/s, '');
  return file !== undefined && path.isAbsolute(file) && !file.includes('\0') ? file : undefined;
}

function isManifest({ key }: wire.Input): boolean {
  return /^(package|[jt]sconfig.*)\.json$/.test(path.basename(key));
}

/** Vite takes `/a` for a path below the root, and then for an absolute one. */
function spellingsOf(specifier: string, root: string, target?: string): string[] {
  const plain = specifier.replace(/(?!^)[?#].*$/s, '').replace(/^\/@fs(?=\/)/, '');
  if (plain.startsWith('file://')) return [fileURLToPath(plain)];
  if (!plain.startsWith('/') || plain.startsWith(`${root}/`)) return [plain];
  const belowRoot = path.join(root, plain);
  return belowRoot === target ? [belowRoot] : [belowRoot, plain];
}

function hasForeignResolver(config: ViteConfig): boolean {
  return config.plugins.some(
    ({ name, resolveId }) => resolveId && !/^(alias$|vite:|vitest\b|builtin:)/.test(name),
  );
}

export class Observer {
  private readonly configs = new NearbyConfigs();
  private readonly environments = new Set<Environment>();
  private readonly hold: (inputs: wire.Input[]) => void;
  private reads: Reads | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly projects: Project[],
    private readonly generation: Generation,
    private readonly tracer: Tracer,
  ) {
    // Bound here, outside any capture, so that none takes these inputs for its own.
    this.hold = AsyncResource.bind((inputs: wire.Input[]) => tracer.add(inputs));
    for (const { vite } of projects) {
      for (const environment of Object.values(vite.environments ?? { vite })) {
        if (!this.environments.has(environment)) this.attach(environment, vite.config);
      }
      for (const file of vite.config.configFileDependencies) this.holdConfigsOf(file);
    }
  }

  /** Runs `action` alone, once the earlier ones have ended. */
  observe<T>(action: () => Promise<T>): Promise<{ value: T; inputs: wire.Input[] }> {
    const result = this.queue.then(() => this.observeNow(action));
    this.queue = result.catch(() => undefined);
    return result;
  }

  /** Lets plugins drop what they keep about a file. */
  async announce(file: string, event: 'update' | 'delete'): Promise<void> {
    await this.tracer.capture(() =>
      Promise.allSettled(
        Array.from(this.environments, (each) => each.pluginContainer.watchChange(file, { event })),
      ),
    );
  }

  private async observeNow<T>(action: () => Promise<T>) {
    const reads: Reads = { inputs: [], sources: new Set(), targets: new Set() };
    this.forget();
    this.reads = reads;
    try {
      const { value, inputs } = await this.tracer.capture(action);
      return { value, inputs: this.sort(inputs, reads) };
    } finally {
      this.reads = undefined;
    }
  }

  /** A cache's hit would hide inputs, and could make an answer depend on the order of questions. */
  private forget(): void {
    for (const { moduleGraph, pluginContainer } of this.environments) {
      moduleGraph.idToModuleMap.clear();
      moduleGraph.urlToModuleMap.clear();
      moduleGraph.etagToModuleMap?.clear();
      moduleGraph.fileToModulesMap.clear();
      moduleGraph._unresolvedUrlToModuleMap.clear();
      moduleGraph._ssrUnresolvedUrlToModuleMap?.clear();
      moduleGraph._hasResolveFailedErrorModules?.clear();
      pluginContainer.watchFiles?.clear();
    }
    for (const project of this.projects) {
      project.vite.config.packageCache.clear();
      this.generation.forget(project);
    }
  }

  private attach(environment: Environment, config: ViteConfig): void {
    this.environments.add(environment);
    const container = environment.pluginContainer;
    const load = container.load.bind(container);
    const resolveId = container.resolveId.bind(container);
    const mayCache = hasForeignResolver(config);

    container.load = (id, options) => {
      const file = fileOf(id);
      if (file !== undefined) this.reads?.sources.add(file);
      return load(id, options);
    };
    container.resolveId = async (specifier, importer, options) => {
      const { reads } = this;
      if (!reads) return resolveId(specifier, importer, options);
      const { value: outcome, inputs } = await this.tracer.capture(() =>
        Promise.allSettled([resolveId(specifier, importer, options)]),
      );
      const [result] = outcome;
      const target = result.status === 'fulfilled' ? fileOf(result.value?.id) : undefined;
      const from = fileOf(importer) ?? path.join(config.root, 'index.html');
      const candidates = spellingsOf(specifier, config.root, target).flatMap((spelling) =>
        this.tracer.importInputs(from, spelling, target),
      );
      reads.inputs.push(...inputs, ...candidates);
      if (target !== undefined) reads.targets.add(target);
      // Plugins such as vite-tsconfig-paths remember where a name led, and cannot be told to forget.
      if (mayCache && target && !isInPackage(target) && !/^[./]/.test(specifier)) {
        this.hold(candidates);
      }
      if (result.status === 'rejected') throw result.reason;
      return result.value;
    };
  }

  /** Holds what is not the work's own, and returns the rest. */
  private sort(seen: wire.Input[], { inputs, sources, targets }: Reads): wire.Input[] {
    for (const source of sources) {
      if (!isInPackage(source)) this.holdConfigsOf(source);
    }
    const files = new Set([...sources, ...this.sourcesOfMaps()]);
    // A style sheet's imports are read each time. Another plugin may wait to hear from a watcher.
    const watched = this.watchedFiles().filter((file) => !files.has(file));
    if ([...sources].some((source) => STYLE_SHEET.test(source))) {
      for (const file of watched) files.add(file);
    } else {
      this.hold(fileInputs(watched));
    }
    const listsFolders =
      seen.some(({ kind }) => kind === 'folder') &&
      [...sources].some((source) => this.listsFolders(source));
    const isOwn = ({ kind, key }: wire.Input): boolean => {
      if (files.has(key) || sources.has(key.replace(/\.map$/, ''))) return true;
      if (kind === 'kind') return listsFolders || targets.has(key) || this.isPublicFile(key);
      return kind === 'folder' && listsFolders;
    };
    const own = new InputSet();
    for (const input of [...inputs, ...seen.filter(isOwn), ...fileInputs(files)]) own.add(input);
    this.hold([...seen.filter((input) => !isOwn(input)), ...own.all().filter(isManifest)]);
    return own.all();
  }

  /** The files that plugins have declared. */
  private watchedFiles(): string[] {
    return [...this.environments]
      .flatMap(({ pluginContainer }) => [...(pluginContainer.watchFiles ?? [])])
      .flatMap((id) => fileOf(id) ?? []);
  }

  private *sourcesOfMaps(): Generator<string> {
    for (const { moduleGraph } of this.environments) {
      for (const {
        file,
        transformResult,
        ssrTransformResult,
      } of moduleGraph.idToModuleMap.values()) {
        if (file === null || fileOf(file) === undefined) continue;
        for (const source of (transformResult ?? ssrTransformResult)?.map?.sources ?? []) {
          if (source && !source.includes('\0')) yield path.resolve(path.dirname(file), source);
        }
      }
    }
  }

  private holdConfigsOf(source: string): void {
    this.hold(fileInputs(this.tracer.unseen(() => this.configs.newFor(source))));
  }

  private isPublicFile(file: string): boolean {
    return this.projects.some(
      ({ vite: { config } }) => config.publicDir && file.startsWith(`${config.publicDir}/`),
    );
  }

  private listsFolders(source: string): boolean {
    try {
      return LISTS_FOLDERS.test(this.tracer.unseen(() => readFileSync(source, 'utf8')));
    } catch {
      return false; // An id that only looks like a path.
    }
  }
}
