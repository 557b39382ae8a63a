// One fixture for all runners, and the two ways to debug it: as an editor does, and by `ltrctl debug`.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { cleanEnvironment, ltrctlPath } from '../../support/environment.mjs';
import { PATIENCE_MS } from '../../support/follower.mjs';

const attacher = fileURLToPath(new URL('attach.mjs', import.meta.url));

export const ODD_TITLE = `it's "a" (b) [c] $d \`e\` f.* | g\\ ^h/i \${j}`;

/** Each test prints its mark. `header` defines `test` and `describe`, on one line. */
export const cart = (header = '', extension = 'js') => ({
  [`price.${extension}`]: `export function price(count) {
  const doubled = count * 2;
  return doubled + count;
}
`,
  [`cart.test.${extension}`]: `${header} import { price } from './price.${extension}';
const ran = (mark) => console.log('<' + mark + '>');
test(${JSON.stringify(ODD_TITLE)}, () => ran('odd'));
test('adds', () => ran('adds'));
test('adds up', () => ran('adds-up'));
describe('cart', () => {
  test('is empty', () => ran('empty'));
  test('is empty again', () => ran('empty-again'));
});
describe('cart page', () => {
  test('shows', () => ran('shows'));
});
test('waits', async () => { await new Promise((done) => setTimeout(done, 300)); ran('waits'); });
test('prices', () => {
  debugger;
  ran('price-' + price(21));
});
`,
});

/** `FILE:LINE` for the first line of the file that holds the text. */
export function lineOf(project, path, text) {
  const index = project
    .read(path)
    .split('\n')
    .findIndex((line) => line.includes(text));
  assert.notEqual(index, -1, `${path} does not hold ${text}`);
  return `${path}:${index + 1}`;
}

export async function configurationOf(project, ...args) {
  const { code, stderr, stdout } = await project.ltrctl('debug', '--print', '--json', ...args);
  assert.equal(code, 0, stderr);
  return { ...JSON.parse(stdout), notes: stderr };
}

/** Both streams as one text. `seen` resolves to the first match of a pattern in it. */
function start(project, program, args, { cwd = project.root, env }) {
  const child = spawn(program, args, {
    cwd,
    env: project.environment(env),
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: PATIENCE_MS,
    killSignal: 'SIGKILL',
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => child.emit('output', (output += text)));
  const ended = once(child, 'close').then(([code]) => {
    const marks = [...output.matchAll(/<([a-z][\w-]*)>$/gm)].map((match) => match[1]);
    return { code, output, marks };
  });
  const seen = async (pattern) => {
    while (!pattern.test(output)) {
      const over = await Promise.race([once(child, 'output').then(() => false), ended]);
      assert.ok(!over || pattern.test(output), `it ended without ${pattern}:\n${output}`);
    }
    return pattern.exec(output)[0];
  };
  return { child, ended, seen };
}

/** Starts the command of a launch configuration, as a debug adapter does. */
export function launch(project, configuration) {
  const { runtime, runtimeExecutable = runtime, runtimeArgs, program, args } = configuration;
  const words = [...runtimeArgs, ...(program ? [program] : []), ...args];
  return start(project, runtimeExecutable, words, configuration);
}

let sessions = 0;

/** Test files run side by side, and two of them could both find the usual port free. */
export function startDebug(project, ...args) {
  const port = 10_000 + (process.pid % 2000) * 10 + (sessions++ % 10);
  return start(project, ltrctlPath, ['debug', '--port', String(port), ...args], {});
}

export async function addressOf(session) {
  return (await session.seen(/ws:\/\/127\.0\.0\.1:\d+\/\S*\s/)).trim();
}

/** The value of `expression` at a breakpoint on the line with `text`. */
export async function attach(session, text, expression) {
  const args = ['--experimental-websocket', attacher, await addressOf(session), text, expression];
  const options = { env: cleanEnvironment(), timeout: PATIENCE_MS };
  return (await promisify(execFile)(process.execPath, args, options)).stdout.trim();
}

/** The marks of the tests that the configuration for these arguments runs. They must pass. */
export async function marksOf(project, ...args) {
  const { code, output, marks } = await launch(project, await configurationOf(project, ...args))
    .ended;
  assert.equal(code, 0, output);
  return marks;
}

/** For a project of `cart`, whose config ends a test after 100 ms. */
export async function checkChoices(project, file) {
  const marksAt = (text) => marksOf(project, lineOf(project, file, text));
  assert.deepEqual(await marksAt(`ran('odd')`), ['odd']);
  assert.deepEqual(await marksAt(`describe('cart',`), ['empty', 'empty-again']);
  assert.deepEqual(await marksAt(`ran('waits')`), ['waits']);
}

export async function checkBreakpoint(project, file) {
  const session = startDebug(project, lineOf(project, file, 'debugger'));
  assert.equal(await attach(session, 'return doubled + count', 'doubled'), '42');
  const { code, output, marks } = await session.ended;
  assert.equal(code, 0, output);
  assert.match(output, /waits for a debugger/);
  assert.deepEqual(marks, ['price-63']);
}
