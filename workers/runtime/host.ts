// A host: passes the supervisor's requests to the adapter, and reports what it read for them.
import { inspect } from 'node:util';
import type * as wire from '#schema';
import type { Adapter, Host } from './adapter';
import { listen, send } from './channel';
import { toFailure } from './failure';
import { HostReads } from './hostReads';
import { log } from './log';
import { native } from './native';
import type { Preloaded } from './preloads';
import { copyEnv, envChangesSince, saveEnv } from './trace/env';
import { setOwnFiles } from './trace/paths';
import { setObserver } from './trace/recorder';
import { startTracing } from './trace/tracer';

const NO_RULES: wire.CoverageRules = { files: [], thresholds: [] };

/** The outcome of a call of the adapter, with what it threw as `error`. */
async function attempt<T>(call: () => Promise<T>): Promise<{ value?: T; error?: wire.Failure }> {
  try {
    return { value: await call() };
  } catch (thrown) {
    return { error: toFailure(thrown) };
  }
}

class HostService {
  readonly #adapter: Adapter;
  #loaded?: Host;
  readonly #reads = new HostReads();
  readonly #firstEnv?: Preloaded['env'];
  #undoSetupEnv?: () => void;

  constructor(adapter: Adapter, early?: Preloaded) {
    this.#firstEnv = early?.env;
    this.#adapter = adapter;
    for (const input of early?.inputs ?? []) this.#reads.held.add(input);
    setObserver(this.#reads);
  }

  async handle(request: wire.ToHost): Promise<void> {
    setOwnFiles();
    const reply = await this.#replyTo(request);
    if (reply === undefined) return;
    const inputs = this.#reads.takeHolds();
    if (inputs.length > 0) send({ type: 'holds', inputs });
    send(reply);
  }

  get #host(): Host {
    if (this.#loaded === undefined) throw new Error("The runner's config is not loaded.");
    return this.#loaded;
  }

  async #replyTo(request: wire.ToHost): Promise<wire.FromHost | undefined> {
    switch (request.type) {
      case 'load':
        return this.#load(request);
      case 'list': {
        const { value, error } = await attempt(() => this.#host.list(request));
        for (const { name, files } of value?.groups ?? [])
          log('debug', `found ${files.length} test file(s)${name && ` in ${name}`}`);
        return { type: 'listed', groups: [], inputs: [], error, ...value };
      }
      case 'changed':
        await this.#loaded?.changed(request.paths);
        return undefined;
      case 'question': {
        log('debug', `is asked ${request.question}`);
        const answer = await this.#host.answer(request.group, request.question, request.proof);
        return { ...answer, type: 'answered', id: request.id };
      }
      case 'begin':
        return this.#begin(request);
      case 'end':
        return this.#end();
      case 'cover': {
        const { value, error } = await attempt(() => this.#host.cover(request.paths));
        return { type: 'covered', rules: value ?? NO_RULES, error };
      }
    }
  }

  async #load(request: wire.Load): Promise<wire.Loaded> {
    const before = this.#firstEnv ?? copyEnv();
    this.#reads.start('config');
    const tracer = startTracing(request);
    const { value, error } = await attempt(() => this.#adapter.load(request, tracer));
    this.#loaded = value;
    if (value) log('debug', `loaded the config of version ${value.version} on ${process.version}`);
    this.#reads.finish();
    return {
      type: 'loaded',
      version: value?.version ?? '',
      node: process.version,
      env: envChangesSince(before),
      coverageCommand: value?.coverageCommand,
      withoutSetup: value?.withoutSetup,
      warnings: value?.warnings ?? [],
      error,
    };
  }

  async #begin({ groups }: wire.Begin): Promise<wire.Begun> {
    this.#undoSetupEnv?.();
    this.#undoSetupEnv = saveEnv();
    const before = copyEnv();
    this.#reads.start('setup');
    const { value: context = '', error } = await attempt(() => this.#host.begin(groups));
    const { inputs, writes } = this.#reads.finish();
    return { type: 'begun', env: envChangesSince(before), context, inputs, writes, error };
  }

  async #end(): Promise<wire.Ended> {
    this.#reads.start('teardown');
    const { error } = await attempt(() => this.#host.end());
    this.#undoSetupEnv?.();
    this.#undoSetupEnv = undefined;
    return { type: 'ended', ...this.#reads.finish(), error };
  }
}

export function serveHost(adapter: Adapter, early?: Preloaded<wire.Load>): void {
  const service = new HostService(adapter, early);
  // Requests start in order. Questions overlap each other; anything else runs alone.
  let lastAlone: Promise<unknown> = Promise.resolve();
  const questions = new Set<Promise<unknown>>();
  const take = (request: wire.ToHost): void => {
    const handle = (): Promise<void> => service.handle(request).catch(crash);
    if (request.type === 'question') {
      const answered: Promise<unknown> = lastAlone
        .then(handle)
        .then(() => questions.delete(answered));
      questions.add(answered);
    } else {
      lastAlone = Promise.all([lastAlone, ...questions]).then(handle);
    }
  };
  if (early) take(early.request);
  listen(take);
}

/** `changed` and `question` have no way to fail, and a host that missed one cannot be trusted. */
function crash(thrown: unknown): never {
  process.stderr.write(`${inspect(thrown)}\n`);
  return native.exit(1);
}
