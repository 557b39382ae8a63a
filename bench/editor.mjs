// Times what the language server adds, in a generated workspace of many tests.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { ltrctl, ltrctlArgv, withService } from './ltrctl.mjs';
import { launch, scratchFolder } from './processes.mjs';
import { formatFigures, progress, summarize } from './report.mjs';
import { support } from './support.mjs';

const { Follower } = await support('follower');
const { LanguageClient } = await support('languageClient');
const { linkToolbox } = await support('toolbox');

const TESTS_IN_A_FILE = 200;
const SOURCE = 'src/part0.js';
const TEST_FILE = 'src/part0.test.js';
const KEYSTROKE_MS = 50;

const { values } = parseArgs({
  options: {
    tests: { type: 'string', default: '20000' },
    saves: { type: 'string', default: '11' },
  },
});
const fileCount = Math.ceil(Number(values.tests) / TESTS_IN_A_FILE);
const env = { ...process.env, XDG_DATA_HOME: scratchFolder() };
const place = { root: scratchFolder(), env, workers: os.availableParallelism() };

/**
 * @param {string} name
 * @param {string} text
 */
function write(name, text) {
  fs.writeFileSync(path.join(place.root, name), text);
}

/** @param {string} body */
function source(body) {
  return `exports.same = (n) => n;\nexports.double = (n) => { ${body}; };\n`;
}

async function generate() {
  fs.mkdirSync(path.join(place.root, 'src'));
  write('package.json', JSON.stringify({ scripts: { test: 'jest' }, jest: { transform: {} } }));
  for (let file = 0; file < fileCount; file++) {
    const tests = Array.from({ length: TESTS_IN_A_FILE - 1 }, (_, n) => {
      return `  test('keeps ${n}', () => {\n    expect(same(${n})).toBe(${n});\n  });\n`;
    });
    write(`src/part${file}.js`, source('return 2 * n'));
    write(
      `src/part${file}.test.js`,
      `const { double, same } = require('./part${file}');\n` +
        `test('doubles', () => expect(double(2)).toBe(4));\n` +
        `describe('same', () => {\n${tests.join('')}});\n`,
    );
  }
  await linkToolbox('jest30', place.root);
}

/** An editor that draws the tree, and the time until it has all of it. */
async function openEditor() {
  const start = performance.now();
  const editor = new LanguageClient(launch(place, ltrctlArgv(place, ['lsp'])).child, place.root);
  await editor.initialize({ ownViews: true });
  await editor.until(() => editor.tree.size === fileCount);
  const treeMs = performance.now() - start;
  editor.about(TEST_FILE, 'didOpen', {
    text: fs.readFileSync(path.join(place.root, TEST_FILE), 'utf8'),
  });
  return { editor, treeMs };
}

async function timeTree() {
  const samples = [];
  for (let round = 0; round < 3; round++) {
    const { editor, treeMs } = await openEditor();
    samples.push(treeMs);
    await editor.quit();
  }
  return samples;
}

/**
 * From each keystroke to the lenses of the new text, until the run is over.
 * @param {any} editor A `LanguageClient`.
 */
async function timeTyping(editor) {
  const samples = [];
  const mark = editor.mark();
  /** @param {{ params?: { type?: string } }} message */
  const endsRun = ({ params }) => params?.type === 'batch.finished';
  const isOver = () => editor.since(mark).some(endsRun);
  do {
    const start = performance.now();
    editor.type(TEST_FILE, 0, 0, ' ');
    await editor.about(TEST_FILE, 'codeLens');
    samples.push(performance.now() - start);
    await new Promise((resolve) => setTimeout(resolve, KEYSTROKE_MS));
  } while (!isOver());
  return samples.sort((a, b) => a - b);
}

/**
 * The times from a breaking save until `failure` resolves.
 * @param {string} name Makes each text new.
 * @param {() => Promise<unknown>} failure
 */
async function timeSaves(name, failure) {
  const samples = [];
  for (let save = 0; save < Number(values.saves); save++) {
    write(SOURCE, source(`void '${name} ${save}'; return 2 * n`));
    await ltrctl(place, 'status', '--wait');
    await new Promise((resolve) => setTimeout(resolve, 500)); // As a person would, so that it parks.
    const failed = failure();
    const start = performance.now();
    write(SOURCE, source(`void '${name} ${save}'; return 3 * n`));
    await failed;
    samples.push(performance.now() - start);
    await ltrctl(place, 'status', '--wait');
  }
  return samples;
}

async function timeSavesWithoutEditor() {
  const watcher = new Follower(launch(place, ltrctlArgv(place, ['watch', '--json'])).child);
  const samples = await timeSaves('watch', () =>
    watcher.waitFor({ type: 'test.finished', status: 'failed' }, watcher.mark()),
  );
  await watcher.stop();
  return samples;
}

await generate();
progress(`${fileCount * TESTS_IN_A_FILE} tests in ${fileCount} files`);
const unrun = await timeTree();
const { editor: typist } = await openEditor();
const typing = timeTyping(typist);
const figures = await withService(place, async () => {
  const keystrokes = await typing;
  await typist.quit();
  const attached = await timeTree();
  const alone = await timeSavesWithoutEditor();
  const { editor } = await openEditor();
  const seen = await timeSaves('editor', () =>
    editor.until(() => editor.diagnostics.get(TEST_FILE)?.length),
  );
  await editor.quit();
  const slowest = [keystrokes[Math.floor(0.95 * keystrokes.length)]];
  const [watched, edited] = [alone, seen].map((each) => each.toSorted((a, b) => a - b));
  const added = edited.map((ms, index) => ms - watched[index]);
  return [
    { id: 'editorTree', label: 'the whole tree, before any run', ours: unrun },
    { id: 'editorTree', label: 'the whole tree, from the service', ours: attached },
    { id: 'editorTyping', label: 'keystroke to lenses during a full run', ours: keystrokes },
    { id: 'editorTyping', label: 'the same, 95th percentile', ours: slowest },
    { id: 'editorSave', label: 'save to failure, with no editor', ours: alone },
    { id: 'editorSave', label: 'save to diagnostic', ours: seen },
    { id: 'editorAdds', label: 'added by the language server', ours: added },
  ].map((figure) => summarize({ ...figure, unit: 'ms' }));
});
console.log(formatFigures(figures, ['ltrctl', 'peer']).join('\n'));
