// `--require`, `--import` and `--experimental-loader`. They run the user's code and may start a
// thread, so the zygote starts without them, and each worker takes them in the tracer's sight.
import { readFileSync } from 'node:fs';
import Module, { register } from 'node:module';
import { pathToFileURL } from 'node:url';
import workerThreads from 'node:worker_threads';
import { esmLoader } from '../runtime/trace/esmLoader';
import { before } from '../runtime/trace/intercept';
import { expectAliases } from '../runtime/trace/loaders';
import { hasOverlay } from '../runtime/trace/overlay';
import { ignoreFolder, isInPackage, urlToPath } from '../runtime/trace/paths';
import { recordEffect, unseen } from '../runtime/trace/recorder';
import { tsxCacheFolder } from '../runtime/trace/tsxCache';
import { internal } from './internals';
import { valuesOf } from './script';

const IN_NODE_OPTIONS =
  /(?<=^|\s)(-r|--require|--import|--(?:experimental-)?loader)(?:=|\s+)("(?:\\.|[^"])*"|\S+)/g;
const LONG_NAMES: Record<string, string> = {
  '-r': '--require',
  '--loader': '--experimental-loader',
};
/** Plug'n'Play must be in place before anything else can be found. */
const YARNS = /\/\.pnp\.(cjs|loader\.mjs)"?$/;
const TSX = /^tsx(\/(esm|cjs))?$/;

/** The preloads in `NODE_OPTIONS` as flags, and the variable without them. */
export function splitNodeOptions(options: string): { preloads: string[]; rest: string } {
  const preloads: string[] = [];
  const rest = options.replace(IN_NODE_OPTIONS, (whole, name: string, value: string) => {
    if (YARNS.test(value)) return whole;
    const unquoted = value.replace(/^"(.*)"$/, (_, text: string) => text.replace(/\\(.)/g, '$1'));
    preloads.push(`${LONG_NAMES[name] ?? name}=${unquoted}`);
    return '';
  });
  return { preloads, rest };
}

export function namesTsx(preloads: string[]): boolean {
  return preloads.some((flag) => TSX.test(flag.slice(flag.indexOf('=') + 1)));
}

/** Its hooks may run on a thread, which would read the saved file. Node takes a text that it is given. */
function lendDrafts(): void {
  before(Object.getPrototypeOf(esmLoader()) as object, 'load', (url, given) => {
    const path = urlToPath(String(url));
    const context = given as { format?: string; source?: string };
    if (path !== undefined && !isInPackage(path) && context.format === 'module')
      context.source = unseen(() => readFileSync(path, 'utf8'));
  });
}

/** Its cache is by content, and its socket serves its watch mode, so neither tells a test anything. */
export function allowForTsx(): void {
  ignoreFolder(tsxCacheFolder());
  expectAliases();
  if (hasOverlay()) lendDrafts();
}

export function workingFolderUrl(): string {
  return pathToFileURL(`${process.cwd()}/`).href;
}

/** A thread inherits the flags that Node really started with, which lack the preloads. */
function passToThreads(execArgv: string[]): void {
  workerThreads.Worker = new Proxy(workerThreads.Worker, {
    construct(target, [file, options]: [string, workerThreads.WorkerOptions?], newTarget): object {
      const given = { ...options, execArgv: options?.execArgv ?? execArgv };
      return Reflect.construct(target, [file, given], newTarget) as object;
    },
  });
  Module.syncBuiltinESMExports();
}

/** Runs what `--require` names. Node itself imports the others, when it starts the main module. */
export function startPreloads(preloads: string[], threadFlags: string[]): void {
  if (preloads.length === 0) return;
  passToThreads(threadFlags);
  for (const name of ['import', 'experimental-loader']) {
    const option = internal('internal/options').getOptionValue(`--${name}`) as string[];
    option.push(...valuesOf(preloads, name));
  }
  const loader = Module as unknown as { _preloadModules(names: string[]): void };
  loader._preloadModules(valuesOf(preloads, 'require'));
  for (const specifier of valuesOf(preloads, 'experimental-loader')) {
    if (!TSX.test(specifier)) recordEffect('opaque', `the loader ${specifier}`);
    register(specifier, workingFolderUrl());
  }
}
