// Random tests, each rerun and then recorded by a warm service.
import { createHash } from 'node:crypto';
import { ltrctl, ltrctlJson, withService } from '../ltrctl.mjs';
import { median, progress } from '../report.mjs';

/** @typedef {{ id: string, titles: string[], status: string }} Test */

/**
 * @param {import("../project.mjs").Project} project
 * @param {number} count
 * @param {string} seed
 */
async function pickTests(project, count, seed) {
  /** @type {{ files: { tests: Test[] }[] }} */
  const { files } = await ltrctlJson(project, 'results');
  const rank = (/** @type {Test} */ { id }) =>
    createHash('sha256').update(`${seed} ${id}`).digest('hex');
  return files
    .flatMap(({ tests }) => tests)
    .filter(({ status }) => status === 'passed' || status === 'failed')
    .map((test) => ({ test, rank: rank(test) }))
    .sort((a, b) => a.rank.localeCompare(b.rank))
    .slice(0, count)
    .map(({ test }) => test);
}

/**
 * A test that needs the others of its file fails alone in both ways, so the rerun is what counts.
 * @param {import("../project.mjs").Project} project
 * @param {number} count
 * @param {string} seed
 * @param {import("../report.mjs").Findings} findings
 */
export async function measureRandomTests(project, count, seed, { figures, notes, faults }) {
  /** @type {Record<"ours" | "peer" | "steps", number[]>} */
  const { ours, peer, steps } = { ours: [], peer: [], steps: [] };
  await withService(project, async () => {
    const tests = await pickTests(project, count, seed);
    if (tests.length === 0) throw new Error('no test ran; `ltrctl status` there says why');
    for (const { id, titles } of tests) {
      const rerun = await ltrctl(project, 'run', '--all', '--json', id);
      await ltrctl(project, 'status', '--wait');
      const recording = await ltrctl(project, 'timeline', '--steps=1', '--json', id);
      await ltrctl(project, 'status', '--wait');
      const { result, total } = JSON.parse(recording.stdout);
      const { status } = JSON.parse(rerun.stdout);
      const name = `${id} (${titles.join(' > ')})`;
      progress(
        `${name}: ${total} steps, ${recording.ms.toFixed(0)} ms beside ${rerun.ms.toFixed(0)}`,
      );
      if (result.status !== status)
        faults.push(`${name} ${status} in its rerun, but ${result.status} when recorded`);
      ours.push(recording.ms);
      peer.push(rerun.ms);
      steps.push(total);
    }
  });
  figures.push({ id: 'recording', label: 'one test', unit: 'ms', ours, peer });
  notes.push(
    `${ours.length - faults.length} of ${ours.length} verdicts were the same. The median test has ${median(steps)} steps.`,
  );
}
