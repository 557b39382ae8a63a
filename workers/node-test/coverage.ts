// Which files Node's coverage counts, and its thresholds.
import path from 'node:path';
import type * as wire from '#schema';
import { type Script, valuesOf } from './script';

const FIGURES = ['lines', 'branches', 'functions'];
/** What Node takes for a test, a helper in a `test` folder included. */
const TEST_FILE = /(^|\/)(test\/|(test|test-[^/]*|[^/]*[._-]test)\.[cm]?[jt]sx?$)/;

/** The flags that take globs are as new as this function. */
const { matchesGlob } = path as unknown as { matchesGlob(path: string, glob: string): boolean };

/** Nothing, unless a plain run fails below it. */
export function thresholdOf({ coverageFlags }: Script): Record<string, number> | undefined {
  const figures = FIGURES.flatMap((name) =>
    valuesOf(coverageFlags, `test-coverage-${name}`).map((value) => [name, Number(value)] as const),
  );
  const applies = figures.length > 0 && coverageFlags.includes('--experimental-test-coverage');
  return applies ? Object.fromEntries(figures) : undefined;
}

export function coverageRules(
  script: Script,
  tests: string[],
  paths: string[],
): wire.CoverageRules {
  const [include, exclude] = ['include', 'exclude'].map((name) =>
    valuesOf(script.coverageFlags, `test-coverage-${name}`),
  );
  const testFiles = new Set(tests);
  const files = paths.filter((file) => {
    const relative = path.relative('.', file);
    const matches = (glob: string) => matchesGlob(relative, glob) || matchesGlob(file, glob);
    const excluded = exclude.length > 0 ? exclude.some(matches) : TEST_FILE.test(relative);
    return !excluded && !testFiles.has(file) && (include.length === 0 || include.some(matches));
  });
  const threshold = thresholdOf(script);
  return { files, thresholds: threshold ? [{ ...threshold, name: 'global', files }] : [] };
}
