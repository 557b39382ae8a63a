// For an adapter whose tests run on Node's own loaders. A module that it claims is an input by the
// adapter's account, so that a loader's read of its bytes is none. Any other read of them still is.
import { callers, packageOf } from './callers';

export type Route = 'import' | 'require';

const FILE_FUNCTIONS = /^node:(fs|internal\/fs\/)/;

let claim: ((file: string, route: Route) => boolean) | undefined;
const claimed = new Set<string>();

/** `decide` hears of each module before a loader reads it. */
export function claimModules(decide: (file: string, route: Route) => boolean): void {
  claim = decide;
}

export function offerModule(file: string, route: Route): boolean {
  if (claim?.(file, route)) claimed.add(file);
  else claimed.delete(file);
  return claimed.has(file);
}

/** Whether a loader is reading this file as a module that was claimed. */
export function isClaimedRead(file: string): boolean {
  if (!claimed.has(file)) return false;
  const files = callers().map((site) => site.getFileName()!);
  const reader = files.find((each) => !FILE_FUNCTIONS.test(each)) ?? '';
  return reader.startsWith('node:internal/modules/') || packageOf(reader) === 'tsx';
}
