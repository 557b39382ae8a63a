// Without isolation, a file's verdicts depend on the files that ran before it in its worker. We take
// the order of a cold run with one worker, which is the one order that a plain run is sure to repeat.
import { readFileSync } from 'node:fs';
import type * as wire from '#schema';
import { readPragmas } from '../worker/pragmas';
import type { Specification } from './api';
import type { Loaded } from './groups';

/** Vitest gives each environment, with its options, a worker of its own. */
async function environmentOf({ generation }: Loaded, { project, moduleId }: Specification) {
  const settings = await generation.fileSettings?.(project, moduleId);
  try {
    const text = readFileSync(moduleId, 'utf8');
    const fallback = settings?.environment ?? project.config.environment;
    return JSON.stringify(readPragmas(text, fallback).environment);
  } catch {
    return moduleId; // Its own job reports what is wrong with it.
  }
}

/** The user's own may also leave files out, so it sees all of them together, and only once. */
export function hasOwnSequencer({ vitest }: Loaded): boolean {
  return !['BaseSequencer', 'RandomSequencer'].includes(vitest.config.sequence.sequencer.name);
}

export async function inOrder(
  { vitest }: Loaded,
  specifications: Specification[],
): Promise<Specification[]> {
  const byNative = new Map(specifications.map((each) => [each.native ?? each, each]));
  const natives = [...byNative.keys()];
  await vitest.cache.stats?.populateStats(vitest.config.root, natives);
  const sorted = await new vitest.config.sequence.sequencer(vitest).sort(natives);
  return sorted.map((native) => byNative.get(native)!);
}

/** It reads each file, whose size and pragmas it goes by. */
export async function sequencesOf(
  loaded: Loaded,
  specifications: Specification[],
): Promise<wire.Sequence[]> {
  const sorted = hasOwnSequencer(loaded) ? specifications : await inOrder(loaded, specifications);
  const byEnvironment = new Map<string, string[]>();
  for (const specification of sorted) {
    const key = await environmentOf(loaded, specification);
    byEnvironment.set(key, [...(byEnvironment.get(key) ?? []), specification.moduleId]);
  }
  return Array.from(byEnvironment.values(), (files) => ({ files }));
}
