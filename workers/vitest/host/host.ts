// The host: the project's Vitest with its config read, which lists tests and transforms modules.
import { existsSync } from 'node:fs';
import type * as wire from '#schema';
import type { Host, Tracer } from '../../runtime/adapter';
import { findInstallation, importEntry, isKnown, usesViteNode } from '../installation';
import { encode, type Question } from '../messages';
import { Answerer } from './answers';
import type { NodeEntry, Project, Specification } from './api';
import { configInputs } from './config-files';
import { countsOtherwise, enforcesCoverage } from './coverage';
import { GlobalSetup } from './global-setup';
import { describeGroup, type Loaded, ownPool } from './groups';
import { ModuleRunnerGeneration } from './module-runner';
import { Observer } from './observer';
import { coverageCommand, plainVitestHost } from './plain';
import { hasOwnSequencer, inOrder } from './sequences';
import { startVitest } from './start';
import { ViteNodeGeneration } from './vite-node';

function leftOutNote({ name }: Project, files: number): string {
  const subject = name ? `of the Vitest project "${name}"` : 'of the Vitest config';
  return (
    `Left out: ${files} browser test ${files === 1 ? 'file' : 'files'} ${subject}. ` +
    "To run them, add `--project '*'` or `--browser.enabled` to the runner's command."
  );
}

class VitestHost implements Host {
  readonly version: string;
  readonly warnings = [];
  readonly coverageCommand?: string[];
  readonly withoutSetup: boolean;
  private readonly groups = new Map<string, { project: Project; answerer: Answerer }>();
  private readonly observer: Observer;
  private readonly globalSetup: GlobalSetup;

  constructor(
    private readonly loaded: Loaded,
    cacheDir: string,
    private readonly tracer: Tracer,
  ) {
    const { vitest, installation, generation } = loaded;
    this.version = installation.version;
    if (enforcesCoverage(vitest))
      this.coverageCommand = coverageCommand(installation, loaded.args, cacheDir);
    const projects = [...new Set([...vitest.projects, vitest.getRootProject()])];
    this.withoutSetup = projects.every(({ config }) => config.globalSetup.length === 0);
    this.observer = new Observer(projects, generation, tracer);
    this.globalSetup = new GlobalSetup(projects, generation, this.observer, tracer);
  }

  async list(): Promise<Pick<wire.Listed, 'groups' | 'inputs' | 'leftOut'>> {
    const { vitest, wantsBrowsers } = this.loaded;
    const { found, read } = await this.findTests();
    const groups: wire.Group[] = [];
    const leftOut: string[] = [];
    const { inputs: seen } = await this.tracer.capture(async () => {
      for (const project of vitest.projects) {
        const own = found.filter((each) => each.project === project);
        const wanted = own.filter(({ pool }) => pool !== 'browser' || wantsBrowsers);
        if (wanted.length < own.length)
          leftOut.push(leftOutNote(project, own.length - wanted.length));
        groups.push(...(await this.groupsOf(project, wanted)));
      }
    });
    // Files are read to look for in-source tests, and to put those that share a worker in order.
    const inputs = [...read, ...seen].filter(({ kind }) => kind === 'file');
    for (const { config } of vitest.projects) {
      const folder = config.dir ?? config.root;
      if (!`${folder}/`.startsWith(`${process.cwd()}/`)) inputs.push({ kind: 'tree', key: folder });
    }
    return { groups, inputs, leftOut };
  }

  async changed(paths: string[]): Promise<void> {
    for (const file of paths) {
      const exists = this.tracer.unseen(() => existsSync(file));
      await this.observer.announce(file, exists ? 'update' : 'delete');
    }
  }

  async answer(group: string, question: string) {
    const { answerer } = this.group(group);
    const { value, inputs } = await this.observer.observe(() =>
      answerer.answer(JSON.parse(question) as Question),
    );
    const { module, ...answer } = value;
    return { data: JSON.stringify(answer), module, inputs };
  }

  async begin(groups: string[]): Promise<string> {
    const projects = groups.map((name) => this.group(name).project);
    const { vitest } = this.loaded;
    await this.globalSetup.begin([...new Set([...projects, vitest.getRootProject()])]);
    return encode(vitest.projects.map((project) => project.getProvidedContext()));
  }

  async end(): Promise<void> {
    const errors = await this.globalSetup.end();
    const { exitCode } = process;
    process.exitCode = undefined;
    // Vitest 4.1 only prints what a teardown throws.
    if (errors.length > 0 && !this.version.startsWith('4.1.')) throw errors[0];
    for (const error of errors) console.error(error);
    if (exitCode) throw new Error(`The global setup or teardown set the exit code to ${exitCode}.`);
  }

  async cover(paths: string[]): Promise<wire.CoverageRules> {
    // The supervisor knows that the rules depend on which files there are.
    const rules = () => this.loaded.generation.coverageRules(paths);
    const { value } = await this.tracer.capture(rules, ({ kind }) => kind !== 'file');
    return {
      ...value,
      countsOtherwise: countsOtherwise(this.loaded.vitest, this.loaded.installation),
    };
  }

  private async findTests(): Promise<{ found: Specification[]; read: wire.Input[] }> {
    const { loaded, tracer } = this;
    const all = await tracer.capture(() => loaded.generation.specifications(loaded.filters));
    if (!hasOwnSequencer(loaded)) return { found: all.value, read: all.inputs };
    // The host holds the variables that it reads.
    const kept = await tracer.capture(
      () => inOrder(loaded, all.value),
      ({ kind }) => kind !== 'env',
    );
    return { found: kept.value, read: [...all.inputs, ...kept.inputs] };
  }

  private async groupsOf(project: Project, found: Specification[]): Promise<wire.Group[]> {
    const { vitest, generation } = this.loaded;
    const groups: wire.Group[] = [];
    for (const pool of new Set([ownPool(project), ...found.map((each) => each.pool).sort()])) {
      const own = found.filter((each) => each.pool === pool);
      const group = await describeGroup(this.loaded, project, pool, own);
      this.groups.set(group.name, { project, answerer: new Answerer(vitest, generation, project) });
      groups.push(group);
    }
    return groups;
  }

  private group(name: string): { project: Project; answerer: Answerer } {
    const group = this.groups.get(name);
    if (!group) throw new Error(`There is no Vitest project named "${name}".`);
    return group;
  }
}

export async function load(request: wire.Load, tracer: Tracer): Promise<Host> {
  const since = Date.now();
  const installation = findInstallation(process.cwd());
  if (!isKnown(installation)) return plainVitestHost(installation, request);
  process.env.TEST = 'true';
  process.env.VITEST = 'true';
  process.env.NODE_ENV ??= 'test';
  const entry = await importEntry<NodeEntry>(installation, 'node');
  const started = await startVitest(entry, installation, request, tracer);
  const { vitest } = started;
  for (const { vite } of [vitest.getRootProject(), ...vitest.projects]) {
    tracer.add(configInputs(vite.config, tracer));
  }
  const generation = usesViteNode(installation)
    ? new ViteNodeGeneration(installation, vitest)
    : new ModuleRunnerGeneration(installation, entry, vitest);
  return new VitestHost(
    { ...started, installation, args: request.args, generation, since },
    request.cacheDir,
    tracer,
  );
}
