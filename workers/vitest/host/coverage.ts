// The rules for coverage of Vitest 4 and 5, from the base class of their providers, which needs no
// other package.
import type * as wire from '#schema';
import { type Installation, isAtLeast } from '../installation';
import type { Vitest } from './api';

type Figures = Pick<wire.Threshold, 'statements' | 'branches' | 'functions' | 'lines'>;

/** Stands in for a coverage map, where a file's coverage is just its path. */
class FileList {
  constructor(private readonly paths: string[] = []) {}

  files(): string[] {
    return this.paths;
  }

  fileCoverageFor(path: string): string {
    return path;
  }

  addFileCoverage(path: string): void {
    this.paths.push(path);
  }
}

interface ResolvedThreshold {
  name: string;
  coverageMap: FileList;
  thresholds: Figures;
  /** Vitest 5, which has both for each glob. */
  perFile?: boolean;
  perFileThresholds?: Figures | null;
}

export interface Provider {
  options: { include?: string[]; thresholds?: { perFile?: unknown } };
  _initialize(vitest: Vitest): void;
  isIncluded(path: string): boolean;
  createCoverageMap(): FileList;
  resolveThresholds(map: FileList): ResolvedThreshold[];
}

function thresholdsOf(provider: Provider, paths: string[]): wire.Threshold[] {
  const config = provider.options.thresholds;
  if (!config) return [];
  return provider.resolveThresholds(new FileList(paths)).flatMap((each) => {
    const subject = { name: each.name, files: each.coverageMap.files() };
    return [
      { figures: each.thresholds, perFile: each.perFile ?? Boolean(config.perFile) },
      { figures: each.perFileThresholds ?? {}, perFile: true },
    ]
      .filter(({ figures }) => Object.values(figures).some((figure) => figure !== undefined))
      .map(({ figures, perFile }) => ({ ...subject, ...figures, perFile }));
  });
}

/** Before Vitest 4, the provider `v8` takes each line for a statement. */
export function countsOtherwise({ config }: Vitest, { version }: Installation): boolean {
  const { provider = 'v8' } = config.coverage;
  return provider !== 'istanbul' && !(provider === 'v8' && isAtLeast(version, '4'));
}

export function enforcesCoverage({ config: { coverage } }: Vitest): boolean {
  const names = Object.keys(coverage.thresholds ?? {});
  return coverage.enabled && names.some((name) => name !== 'perFile' && name !== 'autoUpdate');
}

export function providerRules(
  provider: Provider,
  vitest: Vitest,
  paths: string[],
): wire.CoverageRules {
  provider.createCoverageMap = () => new FileList();
  provider._initialize(vitest);
  vitest.clearSpecificationsCache();
  const isTestCode = (path: string): boolean =>
    vitest.projects.some(
      // With no text to look at, a source with tests in it does not match.
      (project) =>
        project.config.setupFiles.includes(path) || project.matchesTestGlob(path, () => ' '),
    );
  const files = paths.filter((path) => provider.isIncluded(path) && !isTestCode(path));
  return {
    files,
    explicit: provider.options.include !== undefined,
    thresholds: thresholdsOf(provider, files),
  };
}
