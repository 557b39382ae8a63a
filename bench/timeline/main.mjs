// Records random tests of a project beside their normal reruns, and a test of a million steps.
import path from 'node:path';
import { parseArgs } from 'node:util';
import { assertNoService } from '../ltrctl.mjs';
import { positive } from '../options.mjs';
import { openProject } from '../project.mjs';
import { formatFigures, summarize } from '../report.mjs';
import { measureLongTest } from './long.mjs';
import { measureRandomTests } from './random.mjs';

const USAGE =
  'Usage: node bench/timeline/main.mjs DIR [--tests 15] [--seed 1] [--steps 1000000] [--only tests|steps]';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    tests: { type: 'string', default: '15' },
    seed: { type: 'string', default: '1' },
    steps: { type: 'string', default: '1000000' },
    only: { type: 'string' },
  },
});
if (positionals.length !== 1 || ![undefined, 'tests', 'steps'].includes(values.only)) {
  console.error(USAGE);
  process.exit(2);
}
const project = openProject(path.resolve(positionals[0]), 2);
await assertNoService(project);

/** @type {import("../report.mjs").Findings} */
const findings = { figures: [], notes: [], faults: [] };
if (values.only !== 'steps')
  await measureRandomTests(project, positive('tests', values.tests), values.seed, findings);
if (values.only !== 'tests')
  await measureLongTest(project, positive('steps', values.steps), findings);
const table = formatFigures(findings.figures.map(summarize), ['recorded', 'rerun']);
console.log([...table, ...findings.notes, ...findings.faults].join('\n'));
process.exitCode = findings.faults.length > 0 ? 1 : 0;
