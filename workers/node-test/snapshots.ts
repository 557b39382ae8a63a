// `run -u`, and scripts that always update. Node rewrites a snapshot file from what the run has asserted.
import { existsSync } from 'node:fs';
import { around, before } from '../runtime/trace/intercept';
import { type SnapshotFile, hasInternal, internal } from './internals';

/** Those of the tests that did not run would be lost. */
function keepOthers(file: SnapshotFile): void {
  if (!existsSync(file.snapshotFile)) return;
  const stored = new (file.constructor as new (path: string) => SnapshotFile)(file.snapshotFile);
  stored.readFile();
  const asserted = { ...file.snapshots };
  for (const [id, value] of Object.entries(stored.snapshots)) file.setSnapshot(id, value);
  Object.assign(file.snapshots, asserted);
}

/** Makes this process write its snapshots. The function that it gives counts them. */
export function updateSnapshots(isPartial: () => boolean): () => number {
  let written = 0;
  if (hasInternal('internal/test_runner/snapshot')) {
    internal('internal/test_runner/utils').parseCommandLine().updateSnapshots = true;
    const { prototype } = internal('internal/test_runner/snapshot').SnapshotManager;
    for (const name of ['serialize', 'serializeWithoutEscape'])
      before(prototype, name, () => written++);
    around(prototype, 'writeSnapshotFiles', (call, _, manager) => {
      if (isPartial())
        (manager as { cache?: Map<string, SnapshotFile> }).cache?.forEach(keepOthers);
      return call();
    });
  }
  return () => written;
}

/** Every snapshot passes, as in a run that rewrites them, and none is written. */
export function acceptSnapshots(): void {
  if (!hasInternal('internal/test_runner/snapshot')) return;
  const { prototype } = internal('internal/test_runner/snapshot').SnapshotManager;
  for (const name of ['createAssert', 'createFileAssert'])
    around(prototype, name, () => () => undefined);
}
