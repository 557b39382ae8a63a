import assert from 'node:assert/strict';
import fs from 'node:fs';

export const treeOf = (project) =>
  fs
    .readdirSync(project.root, { recursive: true })
    .filter((name) => !/^(\.livetest|node_modules)/.test(name));

/** How many the service has started to check thresholds. */
export const plainRuns = (project) =>
  project.read('.livetest/service.log').match(/coverage check.*started/g)?.length ?? 0;

/** The project misses a threshold until it is mended, and no file is written meanwhile. */
export async function checkFates(project, mend) {
  const before = treeOf(project);
  await project.start();
  const { status, failures } = await project.settle();
  assert.equal(status, 'failed');
  assert.match(failures[0].message, /threshold \(/);
  mend();
  assert.equal((await project.settle()).status, 'passed');
  assert.deepEqual(treeOf(project), before);
}
