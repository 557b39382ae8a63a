// Times a save beside `node --test --watch`, on a generated project.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { openEditor, sitesIn, STATEMENTS } from './edits.mjs';
import { ltrctlTool } from './ltrctl.mjs';
import { scratchFolder, shellQuote } from './processes.mjs';
import { formatFigures, summarize } from './report.mjs';
import { Watcher } from './watcher.mjs';

const { values } = parseArgs({
  options: { files: { type: 'string', default: '50' }, edits: { type: 'string', default: '5' } },
});
const [FILES, EDITS] = [Number(values.files), Number(values.edits)];
/** So many modules form a chain, in which each imports the one before. */
const CHAIN = 5;
const FUNCTIONS = ['first', 'second', 'third'];

/** @param {number} index */
function moduleText(index) {
  const base =
    index % CHAIN === 0
      ? 'const base = (n) => n;'
      : `import { first as base } from './m${index - 1}.js';`;
  const functions = FUNCTIONS.map(
    (name) => `export function ${name}(n) {\n  return base(n) + 1;\n}`,
  );
  return [base, ...functions, ''].join('\n');
}

/** @param {number} index */
function testText(index) {
  const tests = FUNCTIONS.map(
    (name) => `test('${name}', () => assert.equal(m.${name}(0), ${(index % CHAIN) + 1}));`,
  );
  const imports = [`import assert from 'node:assert/strict';`, `import { test } from 'node:test';`];
  return [...imports, `import * as m from '../src/m${index}.js';`, ...tests, ''].join('\n');
}

const env = { ...process.env, CI: undefined, TERM: 'xterm-256color', SHELL: '/bin/sh' };
const place = { root: scratchFolder(), env, workers: os.availableParallelism() };

/** @type {(file: string, text: string) => void} */
const write = (file, text) => {
  fs.mkdirSync(path.dirname(path.join(place.root, file)), { recursive: true });
  fs.writeFileSync(path.join(place.root, file), text);
};

/**
 * Breaks a function of one module after another, mends it and breaks it again.
 * @param {import('./watcher.mjs').Tool} tool
 */
async function play(tool) {
  const watcher = new Watcher(place, tool);
  /** @type {Record<'first' | 'later', number[]>} */
  const times = { first: [], later: [] };
  try {
    await watcher.react();
    for (let edit = 0; edit < EDITS; edit++) {
      const index = (edit * (CHAIN + 1)) % FILES;
      const file = `src/m${index}.js`;
      const site = sitesIn(file, moduleText(index))[edit % FUNCTIONS.length];
      for (const save of /** @type {const} */ (['first', 'later'])) {
        const editor = openEditor(place, site);
        const { failureMs } = await watcher.react(editor.saving(STATEMENTS.breaking(save)));
        if (failureMs === undefined) throw new Error(`${tool.name} showed no failure for ${file}`);
        times[save].push(failureMs);
        await watcher.react(editor.restore);
      }
    }
  } finally {
    await watcher.stop();
  }
  return times;
}

write('package.json', JSON.stringify({ type: 'module', scripts: { test: 'node --test' } }));
for (let index = 0; index < FILES; index++) {
  write(`src/m${index}.js`, moduleText(index));
  write(`test/m${index}.test.js`, testText(index));
}
const peer = await play({
  name: 'node --test --watch',
  command: shellQuote(['node', '--test', '--watch', `--test-concurrency=${place.workers}`]),
  failure: /^\s*✖ /m,
  end: /^ℹ duration_ms/m,
});
const ours = await play(ltrctlTool(place));
const figures = /** @type {const} */ (['first', 'later']).map((save) => {
  const label = `first failure, ${save} save`;
  return summarize({ id: 'nodeTestSave', label, unit: 'ms', ours: ours[save], peer: peer[save] });
});
console.log(formatFigures(figures, ['ltrctl', 'node --test --watch']).join('\n'));
