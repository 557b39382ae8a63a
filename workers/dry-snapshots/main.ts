// Preloaded into a runner's own processes, so that they judge snapshots as in a plain run, but their
// writes of them do nothing. The runners' own switches for that also fail a missing snapshot.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { callers, packageOf, prepareCallers } from '../runtime/trace/callers';
import { around } from '../runtime/trace/intercept';

const JEST_WRITER = /^(?:jest-snapshot|@jest\/snapshot-utils)$/;
/** Vitest and Rstest bundle theirs, so only the names tell. */
const WRITING_FUNCTION = /^(?:save|remove)SnapshotFile$/;

function isForSnapshot(): boolean {
  const packageAt = (site: NodeJS.CallSite): string => packageOf(site.getFileName()!) ?? '';
  const caller = callers().find((site) => packageAt(site) !== 'jest-util');
  if (caller === undefined || packageAt(caller) === '') return false;
  return (
    JEST_WRITER.test(packageAt(caller)) || WRITING_FUNCTION.test(caller.getFunctionName() ?? '')
  );
}

prepareCallers();
for (const name of ['mkdir', 'writeFile', 'unlink', 'rm']) {
  around(fs, `${name}Sync`, (call) => (isForSnapshot() ? undefined : call()));
  around(fs.promises, name, (call) => (isForSnapshot() ? Promise.resolve() : call()));
}
syncBuiltinESMExports();
