// Times the extension in a real VS Code, on a generated Vitest project: `node bench/vscode.mjs [TESTS]`.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatFigures, progress, summarize } from './report.mjs';
import { support } from './support.mjs';

const { createProject, vitest } = await support('project');
const { installVsCode } = await support('vscode');

const TESTS = Number(process.argv[2] ?? 20_000);
const TESTS_A_FILE = 100;
const TREES = 3;
const SAVES = 11;
const KEYS = 60;
const KEY_MS = 100;
const REST_MS = 700;
const FAILURE = '.test-error-content-widget';

function generate() {
  /** @type {Record<string, string | object>} */
  const files = {
    'empty/package.json': {},
    'notes.js': '// \n',
    'zz.js': 'export const one = () => 1;\n',
    'zz.test.js': `import { one } from './zz';\ntest('one', () => {\n  expect(one()).toBe(1);\n});\n`,
  };
  const tests = Array.from({ length: TESTS_A_FILE }, (_, n) => `  test('case ${n}', () => {});\n`);
  for (let n = 0; n < TESTS / TESTS_A_FILE; n++)
    files[`src/unit${n}.test.js`] = `describe('unit ${n}', () => {\n${tests.join('')}});\n`;
  return files;
}

/**
 * Has the page note when all these selectors first match. `noted` then gives that time.
 * @param {string[]} selectors
 */
function note(selectors) {
  return code.page.evaluate(`void (window.noted = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (!${JSON.stringify(selectors)}.every((wanted) => document.querySelector(wanted))) return;
      observer.disconnect();
      resolve(Date.now());
    }).observe(document.body, { childList: true, subtree: true });
  }))`);
}

/** @returns {Promise<number>} */
function noted() {
  return code.page.evaluate('window.noted');
}

/** From picking the root, which starts a server, until the last file's test has its mark. */
async function timeTree() {
  const { page } = code;
  await code.command('Select Project Root');
  await code.pick('empty');
  await code.inEditor('.testing-run-glyph').waitFor({ state: 'detached' });
  await sleep(REST_MS);
  await code.command('Select Project Root');
  await note(['.testing-run-glyph', '.test-explorer .monaco-list-row']);
  await page.evaluate(`addEventListener('click', () => (window.picked = Date.now()), true)`);
  await code.pick('Detect all projects');
  return (await noted()) - (await page.evaluate('window.picked'));
}

/**
 * For each key, from its press to the end of the frame that shows it.
 * @param {(key: number) => boolean} going
 * @returns {Promise<number[]>}
 */
async function timeTyping(going) {
  const { page } = code;
  await page.evaluate(`window.delays = [];
    void (window.onkeydown = ({ timeStamp }) => requestAnimationFrame(() =>
      setTimeout(() => window.delays.push(performance.now() - timeStamp))))`);
  for (let key = 0; going(key); key++) {
    await page.keyboard.press('x');
    await sleep(KEY_MS);
  }
  return page.evaluate('window.delays');
}

/**
 * From the service's event of the failure until it stands in the text.
 * @param {{ mark(): number, waitFor(wanted: object, mark: number): Promise<{ timestamp: string }> }} watch
 * @param {number} round
 */
async function timeSave(watch, round) {
  await note([FAILURE]);
  const mark = watch.mark();
  project.write('zz.js', `export const one = () => ${round + 2};\n`);
  const shown = await noted();
  const event = await watch.waitFor({ type: 'test.finished', status: 'failed' }, mark);
  await project.settle();
  project.write('zz.js', `export const one = () => ${round + 1} - ${round};\n`);
  await code.page.locator(FAILURE).waitFor({ state: 'detached' });
  await project.settle();
  await sleep(REST_MS);
  return shown - new Date(event.timestamp).getTime();
}

async function measure() {
  await code.open(project.root);
  await code.edit('zz.test.js');
  await code.inEditor('.testing-run-glyph').waitFor();
  await code.command('Testing: Focus on Test Explorer View');
  progress('the tree');
  const trees = [];
  while (trees.length < TREES) trees.push(await timeTree());

  progress('typing');
  await code.edit('notes.js');
  await code.page.keyboard.press('End');
  const idle = await timeTyping((key) => key < KEYS);
  await code.command('Live Test Runner: Start Testing');
  await code.status(/Tests live/);
  let running = true;
  const run = project.settle().finally(() => (running = false));
  const busy = await timeTyping((key) => key === 0 || running);
  await run;
  await code.status(new RegExp(`Tests live: ${TESTS + 1} passed`));

  progress('saves');
  await code.edit('zz.test.js');
  const watch = await project.watch();
  /** @type {number[]} */
  const saves = [];
  while (saves.length < SAVES) saves.push(await timeSave(watch, saves.length));

  /** @param {number[]} samples */
  const slowest = (samples) =>
    samples.toSorted((a, b) => b - a).slice(0, Math.ceil(samples.length / 10));
  return [
    { id: 'editorTree', label: `a tree of ${TESTS} tests`, ours: trees },
    { id: 'editorAdds', label: 'added to save-to-failure', ours: saves },
    { id: 'editorIdleKey', label: 'a key, idle', ours: idle },
    { id: 'editorTyping', label: 'a key, in a full run', ours: busy },
    { id: 'editorSlowKey', label: 'the slowest tenth of those', ours: slowest(busy) },
  ].map((figure) => summarize({ ...figure, unit: 'ms' }));
}

const project = await createProject(null, { runner: vitest, files: generate() });
const code = await installVsCode(join(project.outside, 'code'), {
  env: { LTR_E2E_PROJECT: project.outside },
  settings: { 'security.workspace.trust.enabled': false },
});
try {
  console.log(formatFigures(await measure(), ['VS Code', '']).join('\n'));
} finally {
  await code.close();
  await project.dispose();
}
