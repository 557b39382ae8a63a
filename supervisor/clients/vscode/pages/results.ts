// The results panel's page: tests, console output and errors, side by side.
import type { Failure, FileResult, Frame, Output, OutputLevel, TreeNode, TreeState } from '#schema';
import { nodesOf } from '../nodes';
import type { Action, FileRow, FromPage, Scope, ToPage } from '../results';
import { formatDuration } from '../text';
import { button, connect, element } from './lib/page';

/** Of the files, the lines of output and the errors. */
const MOST_SHOWN = 500;
const TABS = ['all', 'log', 'info', 'warn', 'error'] as const;
type Tab = (typeof TABS)[number];
const TAB_OF: Record<OutputLevel, Tab> = {
  log: 'log',
  stdout: 'log',
  debug: 'log',
  info: 'info',
  warn: 'warn',
  error: 'error',
  stderr: 'error',
};
const MARKS: Record<TreeState, string> = {
  unknown: '○',
  todo: '◇',
  skipped: '–',
  passed: '✓',
  queued: '○',
  running: '●',
  failed: '✗',
  errored: '!',
};
const ACTIONS: Record<Action, string> = { run: 'Run', debug: 'Debug', timeline: 'Timeline' };

let shown: ToPage = { files: [] };
let tab: Tab = 'all';

function column(name: string) {
  const head = element('header', '');
  const body = element('div', 'body');
  const section = element('section', name, head, body);
  section.ariaLabel = name;
  document.body.append(section);
  return { head, body };
}

const tests = column('tests');
const output = column('console');
const errors = column('errors');
const filter = element('input', '');
filter.placeholder = filter.ariaLabel = 'Filter files';
filter.addEventListener('input', drawTests);
tests.head.append(
  filter,
  ...Object.entries(ACTIONS).map(([action, title]) =>
    button('action', () => send({ type: 'act', action: action as Action }), title),
  ),
);

const send = connect<ToPage, FromPage>((message) => {
  const moved = message.scope?.id !== shown.scope?.id;
  shown = message;
  drawTests();
  drawOutput();
  drawErrors();
  if (moved) tests.body.querySelector('.selected')?.scrollIntoView({ block: 'nearest' });
});

function fill<Item>(body: HTMLElement, items: Item[], draw: (item: Item) => Node[], none: string) {
  const rest = items.length - MOST_SHOWN;
  body.replaceChildren(...items.slice(0, MOST_SHOWN).flatMap(draw));
  if (rest > 0) body.append(element('p', 'note', `and ${rest} more`));
  if (items.length === 0) body.append(element('p', 'note', none));
}

function copyButton(text: () => string): HTMLElement {
  return button('action copy', () => send({ type: 'copy', text: text() }), 'Copy');
}

function row(root: string, id: string, state: TreeState, ...content: (Node | false)[]) {
  const selected = shown.scope?.root === root && shown.scope.id === id;
  const mark = element('span', `mark ${state}`, MARKS[state]);
  mark.title = mark.ariaLabel = state;
  const made = button(
    selected ? 'row selected' : 'row',
    () => send({ type: 'select', root, id }),
    mark,
    ...content,
  );
  made.ariaCurrent = String(selected);
  return made;
}

function nodeRows(scope: Scope, nodes: TreeNode[], depth: number): HTMLElement[] {
  const { root, file } = scope;
  return nodes.flatMap(({ id, state, title, line, durationMs, pace = 'fast', children = [] }) => {
    const time = !!durationMs && element('span', `time ${pace}`, formatDuration(durationMs));
    const made = row(root, id, state, element('span', 'title', title), time);
    made.style.setProperty('--depth', String(depth));
    made.addEventListener('dblclick', () => open({ path: file.path, line: line ?? 1, column: 1 }));
    return [made, ...nodeRows(scope, children, depth + 1)];
  });
}

function fileRows({ root, path, state }: FileRow): HTMLElement[] {
  const { scope } = shown;
  const cut = path.lastIndexOf('/') + 1;
  const folder = element('span', 'folder', path.slice(0, Math.max(cut - 1, 0)));
  const made = row(root, path, state, element('span', 'title', path.slice(cut), folder));
  const opened = scope?.root === root && scope.file.path === path;
  return [made, ...(opened ? nodeRows(scope, scope.file.children, 1) : [])];
}

function drawTests(): void {
  const focused = tests.body.contains(document.activeElement);
  const wanted = filter.value.toLowerCase();
  const files = shown.files.filter(({ path }) => path.toLowerCase().includes(wanted));
  const at = files.findIndex(({ path }) => path === shown.scope?.file.path);
  if (at >= MOST_SHOWN) files.unshift(...files.splice(at, 1));
  fill(tests.body, files, fileRows, 'No test files.');
  if (focused) tests.body.querySelector<HTMLElement>('.selected')?.focus({ preventScroll: true });
}

/** The file's own, and then each test's, with the name of whose it is. */
function gather<Item>(pick: (owner: Pick<FileResult, 'errors' | 'output'>) => Item[]) {
  const result = shown.scope?.result;
  if (!result) return [];
  const owners = [
    { name: result.path, items: pick(result) },
    ...result.tests.map((test) => ({ name: test.titles.join(' › '), items: pick(test) })),
  ];
  return owners.flatMap(({ name, items }) => items.map((item) => ({ name, item })));
}

function nothing(what: string): string {
  const { scope } = shown;
  if (!scope) return '';
  const node = [...nodesOf(scope.file)].find(({ id }) => id === scope.id) ?? scope.file;
  return node.state === 'unknown' ? 'Not run yet.' : `No ${what}.`;
}

function drawOutput(): void {
  const all = gather<Output>((owner) => owner.output);
  const under = (name: Tab) =>
    all.filter(({ item }) => name === 'all' || TAB_OF[item.level] === name);
  const tabs = TABS.filter((name) => name === 'all' || name === tab || under(name).length > 0).map(
    (name) => {
      const choose = () => {
        tab = name;
        drawOutput();
        output.head.querySelector<HTMLElement>('.chosen')?.focus();
      };
      const count = under(name).length;
      const badge = count > 0 && element('span', 'count', String(count));
      const made = button(
        name === tab ? 'tab chosen' : 'tab',
        choose,
        name === 'all' ? 'Console' : name,
        badge,
      );
      made.ariaPressed = String(name === tab);
      return made;
    },
  );
  const lines = under(tab);
  const copyAll = copyButton(() => lines.map(({ item }) => item.text).join('\n'));
  output.head.replaceChildren(...tabs, copyAll);
  let owner: string | undefined;
  const draw = ({ name, item: { level, text } }: (typeof lines)[0]) => {
    const heading = name === owner ? [] : [element('h3', '', name)];
    owner = name;
    const line = element('div', `line ${TAB_OF[level]}`, element('pre', '', text));
    line.append(copyButton(() => text));
    return [...heading, line];
  };
  fill(output.body, lines, draw, nothing('output'));
}

function open(frame: Frame): void {
  send({ type: 'open', frame });
}

function describeFrame({ name, path, line, column }: Frame): string {
  return `at ${name ? `${name} ` : ''}${path}:${line}:${column}`;
}

function drawDiff(diff: string): HTMLElement {
  const kinds: Record<string, string> = { '-': 'expected', '+': 'received' };
  const lines = diff.split('\n').map((line) => element('div', kinds[line[0]] ?? '', line || ' '));
  return element('pre', 'diff', ...lines);
}

function drawFailure({ name, item }: { name: string; item: Failure }): Node[] {
  const { message, diff, frames } = item;
  const text = () => [name, message, diff, ...frames.map(describeFrame)].filter(Boolean).join('\n');
  return [
    element(
      'article',
      'failure',
      element('h3', '', element('span', 'title', name), copyButton(text)),
      element('pre', '', message),
      !!diff && drawDiff(diff),
      ...frames.map((frame) => button('frame', () => open(frame), describeFrame(frame))),
    ),
  ];
}

function drawErrors(): void {
  const failures = gather<Failure>((owner) => owner.errors);
  const badge = failures.length > 0 && element('span', 'count', String(failures.length));
  errors.head.replaceChildren(element('h2', '', 'Errors', badge));
  fill(errors.body, failures, drawFailure, nothing('errors'));
}
