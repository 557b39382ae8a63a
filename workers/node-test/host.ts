// The host of a node:test project. Its config is the command line.
import { accessSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as wire from '#schema';
import type { Host, Tracer } from '../runtime/adapter';
import { plainHost } from '../runtime/plain/host';
import { esmLoader } from '../runtime/trace/esmLoader';
import { binding } from '../runtime/trace/intercept';
import { coverageRules, thresholdOf } from './coverage';
import type { ModuleQuestion, Setup } from './messages';
import { checkThresholds, listFiles, plainNodeGroup, plainReason } from './plain';
import { namesTsx, splitNodeOptions, workingFolderUrl } from './preloads';
import { NODE_MAJOR, Script, isPreload, valuesOf } from './script';
import * as sources from './sources';

type GlobalSetup = Partial<Record<'globalSetup' | 'globalTeardown', () => unknown>>;

/** The last flag decides. Without one, the workers do what this process does. */
function typeMode(flags: string[]): sources.TypeMode | undefined {
  const flag = flags.findLast((each) => /^--.*(strip|transform)-types$/.test(each));
  const own = (process.features as { typescript?: string | false }).typescript;
  if (flag?.startsWith('--no-') || !(flag ?? own)) return undefined;
  const transforms = flags.includes('--experimental-transform-types') || own === 'transform';
  return transforms ? 'transform' : 'strip-only';
}

/** Whether this Node gives each child a `NODE_TEST_WORKER_ID`. */
function numbersWorkers(): boolean {
  return String(binding('natives')['internal/test_runner/runner']).includes('NODE_TEST_WORKER_ID');
}

class NodeTestHost implements Host {
  readonly version = process.versions.node;
  readonly warnings: string[] = [];
  readonly withoutSetup: boolean;
  #files: string[] = [];
  #teardown?: () => unknown;

  constructor(
    private readonly script: Script,
    private readonly group: Omit<wire.Group, 'files'>,
    private readonly transform: sources.Transformer,
    private readonly tracer: Tracer,
  ) {
    const checksCoverage = thresholdOf(script) !== undefined;
    this.withoutSetup = !checksCoverage && script.value('test-global-setup') === undefined;
    if (checksCoverage) {
      this.warnings.push(
        'The test script enforces a coverage threshold, so each batch ends with a plain run of all files.',
      );
    }
  }

  async list() {
    const { files, ...rest } = this.tracer.unseen(() => listFiles(this.script));
    this.#files = files;
    return { groups: [{ ...this.group, files }], ...rest };
  }

  changed(): void {}

  async answer(_group: string, text: string) {
    const question = JSON.parse(text) as ModuleQuestion;
    const { value, inputs } = await this.tracer.capture(
      () => sources.answerAbout(question, this.transform),
      ({ key }) => key === question.path,
    );
    return { ...value, inputs: [...value.inputs, ...inputs] };
  }

  async begin(): Promise<string> {
    const path = this.script.value('test-global-setup');
    if (path === undefined) return '';
    const url = pathToFileURL(resolve(path)).href;
    const hooks = (await esmLoader().import(url, workingFolderUrl(), {})) as GlobalSetup;
    this.#teardown = hooks.globalTeardown;
    await hooks.globalSetup?.();
    return '';
  }

  async end(): Promise<void> {
    await this.#teardown?.();
    if (thresholdOf(this.script)) await checkThresholds(this.script);
  }

  async cover(paths: string[]): Promise<wire.CoverageRules> {
    return coverageRules(this.script, this.#files, paths);
  }
}

function groupOf(script: Script, setup: Setup, nodeOptions: string): Omit<wire.Group, 'files'> {
  const env = [{ name: 'NODE_TEST_CONTEXT', value: 'child-v8' }];
  if (setup.nodeOptions !== undefined) env.push({ name: 'NODE_OPTIONS', value: nodeOptions });
  return {
    name: '',
    setup: JSON.stringify(setup),
    nodeArgs: setup.flags.filter((flag) => !isPreload(flag)),
    env,
    maxWorkers: Number(script.value('test-concurrency')) || undefined,
  };
}

function plainNodeHost(script: Script, reason: string): Host {
  const host = plainHost(process.versions.node, reason, async () => []);
  return {
    ...host,
    withoutSetup: thresholdOf(script) === undefined,
    async list(request) {
      const { files, failure } = listFiles(script);
      return {
        ...(await host.list(request)),
        groups: [plainNodeGroup(script, reason, files)],
        failure,
      };
    },
    async end() {
      if (thresholdOf(script)) await checkThresholds(script);
    },
  };
}

export async function load({ args }: wire.Load, tracer: Tracer): Promise<Host> {
  const script = new Script(args);
  const reason = plainReason(script);
  if (reason !== undefined) return plainNodeHost(script, reason);
  // Node refuses to start without it, and the project is tried again when it appears.
  for (const file of valuesOf(script.flags, 'env-file')) accessSync(file);

  const flags = script.childFlags;
  const inherited = splitNodeOptions(process.env.NODE_OPTIONS ?? '');
  const preloads = [...inherited.preloads, ...flags.filter(isPreload)];
  const usesTsx = namesTsx(preloads);
  const mode = typeMode(flags);
  const setup: Setup = {
    flags,
    preloads,
    nodeOptions: inherited.preloads.length > 0 ? process.env.NODE_OPTIONS : undefined,
    usesTsx,
    stripsTypes: mode !== undefined && !usesTsx,
    numbersWorkers: numbersWorkers(),
    acceptsSnapshots: script.args.includes('--test-update-snapshots'),
    fileTimeoutMs: (NODE_MAJOR < 24 && Number(script.value('test-timeout'))) || undefined,
  };
  if (usesTsx) tracer.add(['TSX_*', 'ESBUILD_*'].map((key) => ({ kind: 'env', key })));
  const transform = usesTsx ? await sources.tsxTransformer() : sources.nodeTransformer(mode);
  return new NodeTestHost(script, groupOf(script, setup, inherited.rest), transform, tracer);
}
