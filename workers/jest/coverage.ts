// Which files Jest's coverage counts, and which of them each threshold applies to.
import { resolve, sep } from 'node:path';
import type * as wire from '#schema';
import { requirePackage } from './packages';
import type { Crawled, CoverageThreshold, GlobalConfig, ProjectConfig } from './types';

interface InstrumentPackage {
  shouldInstrument(path: string, options: object, config: ProjectConfig): boolean;
}

interface UtilPackage {
  globsToMatcher(globs: string[]): (path: string) => boolean;
}

const GLOBAL = 'global';

/** A name is the start of some paths, or else a glob that holds for each file alone. */
function pathThreshold(name: string, figures: CoverageThreshold, all: string[]): wire.Threshold {
  const start = resolve(name) + (name.endsWith(sep) ? sep : '');
  const files = all.filter((path) => path.startsWith(start));
  if (files.length > 0) return { ...figures, name, files };
  const matches = requirePackage<UtilPackage>('jest-util').globsToMatcher([start]);
  return { ...figures, name, files: all.filter((path) => matches(path)), perFile: true };
}

function thresholdsOf({ coverageThreshold = {} }: GlobalConfig, all: string[]): wire.Threshold[] {
  const thresholds = Object.entries(coverageThreshold)
    .filter(([name]) => name !== GLOBAL)
    .map(([name, figures]) => pathThreshold(name, figures, all));
  if (!(GLOBAL in coverageThreshold)) return thresholds;
  const taken = new Set(thresholds.flatMap((threshold) => threshold.files));
  const rest = all.filter((path) => !taken.has(path));
  const files = rest.length > 0 ? rest : all;
  return [{ ...coverageThreshold[GLOBAL], name: GLOBAL, files }, ...thresholds];
}

/** Whether Istanbul would instrument this file, if the script collected coverage. */
export function isInstrumented(path: string, globalConfig: GlobalConfig, config: ProjectConfig) {
  const { collectCoverageFrom, rootDir: globalRootDir } = globalConfig;
  const options = { collectCoverage: true, collectCoverageFrom, globalRootDir };
  return requirePackage<InstrumentPackage>('@jest/transform').shouldInstrument(
    path,
    options,
    config,
  );
}

export function coverageRules(
  globalConfig: GlobalConfig,
  contexts: Crawled[],
  paths: string[],
): wire.CoverageRules {
  const explicit = globalConfig.collectCoverageFrom.length > 0;
  const counts = (path: string, { config, hasteFS }: Crawled) =>
    (!explicit || hasteFS.exists(path)) && isInstrumented(path, globalConfig, config);
  // One project's test is no source to another.
  const isTest = (path: string, { config }: Crawled) =>
    !isInstrumented(
      path,
      { ...globalConfig, collectCoverageFrom: [] },
      { ...config, coveragePathIgnorePatterns: [] },
    );
  const files = paths.filter(
    (path) =>
      !path.endsWith('.snap') &&
      contexts.some((context) => counts(path, context)) &&
      !contexts.some((context) => isTest(path, context)),
  );
  const countsOtherwise = globalConfig.coverageProvider === 'v8';
  return { files, explicit, countsOtherwise, thresholds: thresholdsOf(globalConfig, files) };
}
