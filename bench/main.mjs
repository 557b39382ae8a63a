// Times ltrctl beside a project's own runner, in one run, on the same edits.
import { parseOptions, USAGE } from './options.mjs';
import { measureBreadth } from './parts/breadth.mjs';
import { checkMutations } from './parts/mutation.mjs';
import { measurePullRequests } from './parts/pull-request.mjs';
import { measureFullRuns, measureProbes, measureUnchanged } from './parts/runs.mjs';
import { measureSaves } from './parts/saves.mjs';
import { measureShards } from './parts/shards.mjs';
import { measureStatus } from './parts/status.mjs';
import { checkVerdicts } from './parts/verdicts.mjs';
import { assertNoService } from './ltrctl.mjs';
import { openProject } from './project.mjs';
import { buildReport, formatReport, progress } from './report.mjs';

/** @type {Record<string, import("./report.mjs").Part>} */
const PARTS = {
  verdicts: checkVerdicts,
  full: measureFullRuns,
  unchanged: measureUnchanged,
  status: measureStatus,
  saves: measureSaves,
  breadth: measureBreadth,
  probes: measureProbes,
  mutation: checkMutations,
  shards: measureShards,
  'pull-request': measurePullRequests,
};

/** @returns {Promise<number>} The exit code. A missed target is a result, and a wrong verdict is not. */
async function main() {
  const options = parseOptions(process.argv.slice(2), Object.keys(PARTS));
  if (options === undefined) {
    console.log(USAGE);
    return 0;
  }
  const project = openProject(options.folder, options.workers);
  await assertNoService(project);

  /** @type {import("./report.mjs").Findings} */
  const findings = { figures: [], notes: [], faults: [] };
  for (const name of options.parts) {
    progress(`== ${name}`);
    await PARTS[name](project, options, findings);
  }
  const report = buildReport(project, options, findings);
  console.log(options.json ? JSON.stringify(report, undefined, 2) : formatReport(report));
  return findings.faults.length > 0 ? 1 : 0;
}

try {
  process.exitCode = await main();
} catch (error) {
  console.error(`bench: ${error instanceof Error ? error.message : String(error)}`);
  process.exit(2);
}
