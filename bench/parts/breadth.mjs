// Every command and request that runs no test, on a store that is up to date.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { ltrctl, ltrctlJson, withService } from '../ltrctl.mjs';
import { Peer } from '../peer.mjs';
import { scratchFolder } from '../processes.mjs';

/**
 * @typedef {import("../project.mjs").Project} Project
 * @typedef {{ file: string, test: string, id: string, source: string, line: number }} Subject
 * @typedef {(label: string, once: () => Promise<{ ms: number }>) => Promise<void>} Measure
 */

/**
 * The test file with the most tests, and a covered line of the source that has the most of those.
 * @param {Project} project
 * @returns {Promise<Subject>}
 */
async function chooseSubject(project) {
  /** @type {{ files: { path: string, tests: { id: string, line: number }[] }[] }} */
  const results = await ltrctlJson(project, 'results');
  const [file] = results.files.toSorted((a, b) => b.tests.length - a.tests.length);
  /** @type {{ files: { path: string, lines: { covered: number } }[] }} */
  const coverage = await ltrctlJson(project, 'coverage');
  const [source] = coverage.files.toSorted((a, b) => b.lines.covered - a.lines.covered);
  /** @type {{ line: number, covered: boolean }[]} */
  const lines = (await ltrctlJson(project, 'coverage', source.path)).files[0].detail.lines;
  const [{ id, line }] = file.tests;
  const covered = lines.filter((each) => each.covered);
  return {
    file: file.path,
    test: `${file.path}:${line}`,
    id,
    source: source.path,
    line: covered[covered.length >> 1].line,
  };
}

/**
 * @param {Project} project
 * @param {Subject} subject
 * @param {Measure} measure
 */
async function timeCommands(project, { file, test, source, line }, measure) {
  const out = scratchFolder();
  /** @type {Record<string, string>} */
  const words = { FILE: file, TEST: test, SOURCE: source, 'SOURCE:LINE': `${source}:${line}` };
  const commands = [
    ...['status', 'status --json', 'list', 'list FILE', 'results --json', 'results FILE', 'run'],
    ...['run --dry-run', 'run --dirty', 'affected', 'affected SOURCE', 'why SOURCE', 'why TEST'],
    ...['why SOURCE:LINE', 'coverage', 'coverage SOURCE', 'coverage SOURCE:LINE'],
    ...['debug TEST --print', 'build-map --if-missing', 'init --print', 'report --junit OUT'],
    ...['report --lcov OUT', 'report --html OUT', 'export OUT', 'import OUT'],
  ];
  for (const command of commands) {
    words.OUT = path.join(out, command.startsWith('report') ? command.split(' ')[1] : 'export');
    const args = command.split(' ').map((word) => words[word] ?? word);
    await measure(command, () => ltrctl(project, ...args));
  }
}

/**
 * @param {Project} project
 * @param {Subject} subject
 * @param {Measure} measure
 */
async function timeLanguageServer(project, { file, id, source, line }, measure) {
  const peer = new Peer(project, 'lsp');
  /** @param {string} name */
  const uriOf = (name) => pathToFileURL(path.join(project.root, name)).href;
  const initializationOptions = { ownViews: true };
  const hello = await peer.request('initialize', { capabilities: {}, initializationOptions });
  await measure('initialize', async () => hello);
  peer.notify('initialized', {});
  await peer.request('workspace/executeCommand', { command: 'livetest.start', arguments: [{}] });
  for (const name of [file, source]) {
    const text = fs.readFileSync(path.join(project.root, name), 'utf8');
    peer.notify('textDocument/didOpen', { textDocument: { uri: uriOf(name), version: 1, text } });
  }
  const range = { start: { line: 0, character: 0 }, end: { line: 100_000, character: 0 } };
  const inTest = { textDocument: { uri: uriOf(file) }, range, context: { diagnostics: [] } };
  const position = { line: line - 1, character: 0 };
  /** @type {[string, object][]} */
  const requests = [
    ['textDocument/codeLens', inTest],
    ['textDocument/inlayHint', inTest],
    ['textDocument/codeAction', inTest],
    ['textDocument/hover', { textDocument: { uri: uriOf(source) }, position }],
    ['livetest/results', { id }],
    ['livetest/request', { type: 'coverage', query: { scope: { targets: [source] } } }],
    ['workspace/executeCommand', { command: 'livetest.debug', arguments: [{ ids: [id] }] }],
  ];
  for (const [method, params] of requests)
    await measure(method, () => peer.request(method, params));
  await peer.close();
}

/**
 * @param {Project} project
 * @param {Subject} subject
 * @param {Measure} measure
 */
async function timeTools(project, { source, line }, measure) {
  const peer = new Peer(project, 'mcp');
  await measure('initialize', () => peer.request('initialize'));
  await measure('tools/list', () => peer.request('tools/list'));
  const target = `${source}:${line}`;
  const calls = {
    status: {},
    failures: {},
    run: {},
    why: { target },
    affected: { paths: [source] },
    coverage: { target },
    uncovered_changes: {},
  };
  for (const [name, args] of Object.entries(calls))
    await measure(name, () => peer.request('tools/call', { name, arguments: args }));
  await peer.close();
}

/**
 * `launch` records the test, and so is not among them.
 * @param {Project} project
 * @param {Subject} subject
 * @param {Measure} measure
 */
async function timeReplay(project, { file, test }, measure) {
  const peer = new Peer(project, 'dap');
  await measure('initialize', () => peer.request('initialize'));
  await peer.request('launch', { test, stopOnEntry: true });
  await peer.request('configurationDone');
  const source = { path: path.join(project.root, file) };
  const topFrame = async () => (await peer.request('stackTrace')).answer.stackFrames[0].id;
  const scopes = async () => peer.request('scopes', { frameId: await topFrame() });
  await measure('setBreakpoints', () =>
    peer.request('setBreakpoints', { source, breakpoints: [] }),
  );
  for (const command of [
    'threads',
    'stepIn',
    'next',
    'stepBack',
    'stackTrace',
    'livetest/timeline',
  ])
    await measure(command, () => peer.request(command));
  await measure('scopes', scopes);
  await measure('variables', async () =>
    peer.request('variables', (await scopes()).answer.scopes[0]),
  );
  for (const command of ['continue', 'reverseContinue', 'stepOut'])
    await measure(command, () => peer.request(command));
  await peer.close();
}

/** @type {import("../report.mjs").Part} */
export async function measureBreadth(project, options, { figures }) {
  /**
   * @param {string} prefix
   * @returns {Measure}
   */
  const as = (prefix) => async (label, once) => {
    const ours = [];
    while (ours.length < options.runs) ours.push((await once()).ms);
    figures.push({ id: 'breadth', label: `${prefix} ${label}`, unit: 'ms', ours });
  };
  await ltrctl(project, 'run');
  const subject = await chooseSubject(project);
  await timeCommands(project, subject, as('no service:'));
  await withService(project, async () => {
    await timeCommands(project, subject, as('service:'));
    await timeLanguageServer(project, subject, as('lsp:'));
    await timeTools(project, subject, as('mcp:'));
    await timeReplay(project, subject, as('dap:'));
  });
}
