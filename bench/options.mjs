// The command line.
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';

const USUAL_PARTS = 'verdicts,full,unchanged,status,saves';

export const USAGE = `Usage: node bench/main.mjs DIR [OPTION...]

  --edits N      functions to break and mend (15)
  --seed S       chooses them (1)
  --runs N       repeats of each full run, or pull requests (3)
  --workers N    for both tools (the number of CPUs)
  --only PARTS   some of ${USUAL_PARTS} (these),
                 breadth, probes, mutation, shards and pull-request
  --resume       go on with the mutation run of this seed
  --json         print the report as JSON`;

/**
 * @typedef {object} Options
 * @property {string} folder
 * @property {number} edits
 * @property {string} seed
 * @property {number} runs
 * @property {number} workers
 * @property {string[]} parts
 * @property {boolean} json
 * @property {boolean} resume
 */

/**
 * @param {string} flag
 * @param {string} text
 */
export function positive(flag, text) {
  if (!/^[1-9]\d*$/.test(text))
    throw new Error(`--${flag} takes a number from 1 up, not "${text}"`);
  return Number(text);
}

/**
 * @param {string[]} args
 * @param {string[]} allParts
 * @returns {Options | undefined} Nothing for --help.
 */
export function parseOptions(args, allParts) {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      edits: { type: 'string', default: '15' },
      seed: { type: 'string', default: '1' },
      runs: { type: 'string', default: '3' },
      workers: { type: 'string', default: String(os.availableParallelism()) },
      only: { type: 'string', default: USUAL_PARTS },
      json: { type: 'boolean', default: false },
      resume: { type: 'boolean', default: false },
      help: { type: 'boolean', default: false },
    },
  });
  if (values.help) return undefined;
  if (positionals.length !== 1) throw new Error(`name one project folder\n\n${USAGE}`);
  const parts = values.only.split(',');
  const unknown = parts.find((part) => !allParts.includes(part));
  if (unknown !== undefined) {
    throw new Error(`there is no part "${unknown}"; use ${allParts.join(', ')}`);
  }
  return {
    // `npm run` changes the folder, and says in INIT_CWD where the user was.
    folder: path.resolve(process.env.INIT_CWD ?? '.', positionals[0]),
    edits: positive('edits', values.edits),
    seed: values.seed,
    runs: positive('runs', values.runs),
    workers: positive('workers', values.workers),
    parts,
    json: values.json,
    resume: values.resume,
  };
}
