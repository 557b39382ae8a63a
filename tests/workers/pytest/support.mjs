import assert from 'node:assert/strict';

/** Starts the service. Returns a function that makes a change, and gives the files that then ran, and the status. */
export async function serve(project) {
  await project.start();
  assert.equal((await project.settle()).status, 'passed');
  const batches = async () =>
    new Map((await project.results()).map((file) => [file.path, file.batch]));
  return async (change) => {
    const before = await batches();
    change();
    const { status } = await project.settle();
    const known = new Set(before.values());
    const ran = [...(await batches())].filter(([, batch]) => !known.has(batch));
    return [ran.map(([path]) => path), status];
  };
}
