// Turns the tree's states into VS Code's test runs, which draw the icons and the inline failures.
// VS Code knows a state only as the outcome of a run. It shows the failures of the newest run alone,
// so each run repeats those that stand. Within a run a verdict is final, so a change begins another.
import * as vscode from 'vscode';
import type { Frame, TreeFailure, TreeFile, TreeNode, TreeState } from '#schema';
import type { CoverageView } from './coverage';
import { isRed } from './nodes';
import type { Root } from './root';
import type { Workspace } from './workspace';

/** A run ends when nothing runs, and nothing has been told for this long. */
const LULL_MS = 60;
const RENDER_MS = 200;

export interface Shown {
  item: vscode.TestItem;
  node: TreeFile | TreeNode;
}

export interface Verdict extends Shown {
  root: Root;
  /** Tell it even if it is no news. */
  again: boolean;
  /** It is a file's, and stands for those of its tests. */
  whole?: boolean;
  /** The one that has it. */
  run?: vscode.TestRun;
}

export class Runs {
  /** The profile of the runs that saves begin. It is also the one that loads coverage. */
  profile?: vscode.TestRunProfile;
  /** Counts the runs. */
  number = 0;
  readonly #controller: vscode.TestController;
  readonly #workspace: Workspace;
  readonly #coverage: CoverageView;
  readonly #told = new WeakMap<vscode.TestItem, Verdict>();
  /** Those that are red or running. */
  readonly #standing = new Map<vscode.TestItem, Verdict>();
  readonly #begun = new vscode.EventEmitter<void>();
  readonly #lull = setTimeout(() => this.#endIfIdle(), LULL_MS);
  #run?: vscode.TestRun;
  /** The newest run shows what no longer holds. */
  #outdated = false;
  #holds = 0;
  #columns = vscode.window.visibleTextEditors.map(({ viewColumn }) => viewColumn);

  readonly onDidBegin = this.#begun.event;

  constructor(
    context: vscode.ExtensionContext,
    controller: vscode.TestController,
    workspace: Workspace,
    coverage: CoverageView,
  ) {
    this.#controller = controller;
    this.#workspace = workspace;
    this.#coverage = coverage;
    context.subscriptions.push(
      workspace.onDidChangeState(() => this.#lull.refresh()),
      vscode.window.onDidChangeVisibleTextEditors((editors) => this.#greet(editors)),
      // A change erases the failures on its lines, and one made on disk may arrive after its verdict.
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0 && document.uri.scheme === 'file' && !document.isDirty)
          this.#redraw(document, () => !document.isDirty);
      }),
      coverage.onDidChange(() => {
        this.#current();
        this.#lull.refresh();
      }),
    );
  }

  tell(verdicts: Verdict[]): void {
    const news = verdicts.filter((verdict) => this.#isNews(verdict));
    if (this.#outdated) {
      this.#end();
      this.#current();
    }
    for (const verdict of news) this.#report(verdict);
    this.#lull.refresh();
  }

  /** Takes a failure or a spinner away, at the next `tell`. */
  withdraw(item: vscode.TestItem): void {
    if (!this.#standing.delete(item)) return;
    this.#told.delete(item);
    this.#outdated = true;
  }

  /** The run that the user asked for is the current one, and lasts as long as the work. */
  async during(request: vscode.TestRunRequest, work: (run: vscode.TestRun) => Promise<void>) {
    this.#end();
    this.#holds++;
    try {
      await work(this.#begin(request));
      request.include?.forEach((item) => this.#confirm(item));
    } finally {
      this.#holds--;
      this.#lull.refresh();
    }
  }

  /** In VS Code 1.114 the first editor of a column draws no failure that was told before it opened. */
  #greet(editors: readonly vscode.TextEditor[]): void {
    const first = editors.filter(
      ({ viewColumn }) => viewColumn && !this.#columns.includes(viewColumn),
    );
    this.#columns = editors.map(({ viewColumn }) => viewColumn);
    for (const { document } of first) this.#redraw(document);
  }

  /** Tells the failures again, if this document has any. */
  #redraw({ uri }: vscode.TextDocument, wanted = () => true): void {
    setTimeout(() => {
      const its = (item: vscode.TestItem) => item.uri?.path === uri.path;
      if (!wanted() || ![...this.#standing.keys()].some(its)) return;
      this.#outdated = true;
      this.tell([]);
    }, RENDER_MS);
  }

  /** A test that ran to the very same verdict is no news, yet belongs in the run. */
  #confirm(item: vscode.TestItem): void {
    const verdict = this.#told.get(item);
    if (verdict && verdict.run !== this.#run) this.#report(verdict);
    item.children.forEach((child) => this.#confirm(child));
  }

  /** VS Code derives a file's or a suite's state from its tests, unless it has failed itself. */
  #hasOwnState({ item, node, whole }: Verdict): boolean {
    const isTest = 'kind' in node && node.kind === 'test';
    return whole || isTest || !!node.failures?.length || this.#standing.has(item);
  }

  /** Also notes whether only another run can show it. */
  #isNews(verdict: Verdict): boolean {
    const { item, node, again } = verdict;
    const before = this.#told.get(item);
    const ran = before?.node.state === 'running';
    if (node.state === 'queued' && ran) this.withdraw(item);
    if (node.state === 'queued' || (node.state === 'unknown' && !before)) return false;
    if (!this.#hasOwnState(verdict)) return false;
    const inThisRun = this.#run !== undefined && before?.run === this.#run;
    const same = before !== undefined && sameOutcome(before.node, node);
    if (same && !again && (inThisRun || before.node.durationMs === node.durationMs)) {
      before.node = node;
      return false;
    }
    this.#standing.delete(item);
    this.#outdated ||= inThisRun && !ran;
    return true;
  }

  #report(verdict: Verdict): void {
    const { item, node } = verdict;
    verdict.run = this.#current();
    this.#told.set(item, verdict);
    if (isRed(node.state) || node.state === 'running') this.#standing.set(item, verdict);
    report(verdict.run, verdict);
  }

  #current(): vscode.TestRun {
    if (this.#run) return this.#run;
    const request = new vscode.TestRunRequest(undefined, undefined, this.profile, true, true);
    const run = this.#begin(request);
    run.token.onCancellationRequested(() => vscode.commands.executeCommand('livetest.pause'));
    return run;
  }

  #begin(request: vscode.TestRunRequest): vscode.TestRun {
    const run = this.#controller.createTestRun(request, undefined, false);
    this.#run = run;
    this.#outdated = false;
    this.number++;
    for (const verdict of this.#standing.values()) this.#report(verdict);
    this.#begun.fire();
    return run;
  }

  #endIfIdle(): void {
    const busy =
      this.#holds > 0 ||
      this.#coverage.fetching ||
      this.#workspace.roots.some(({ state }) => state?.planned) ||
      [...this.#standing.values()].some(({ node }) => node.state === 'running');
    if (!busy) this.#end();
  }

  #end(): void {
    if (!this.#run) return;
    this.#coverage.addTo(this.#run);
    this.#run.end();
    this.#run = undefined;
  }
}

function sameOutcome(a: Shown['node'], b: Shown['node']): boolean {
  const texts = ({ failures = [] }: Shown['node']) =>
    JSON.stringify(failures.map(({ message, diff, actual }) => [message, diff, actual]));
  return a.state === b.state && (!isRed(a.state) || texts(a) === texts(b));
}

function report(run: vscode.TestRun, { root, item, node }: Verdict): void {
  const messages = () => (node.failures ?? []).map((failure) => toMessage(root, failure));
  const actions: Partial<Record<TreeState, () => void>> = {
    running: () => run.started(item),
    passed: () => run.passed(item, node.durationMs),
    failed: () => run.failed(item, messages(), node.durationMs),
    errored: () => run.errored(item, messages(), node.durationMs),
    skipped: () => run.skipped(item),
    todo: () => run.skipped(item),
    // No run can take a verdict back.
    unknown: () => run.skipped(item),
  };
  actions[node.state]?.();
}

export function positionOf({ line, column }: Pick<Frame, 'line' | 'column'>): vscode.Position {
  return new vscode.Position(Math.max(line - 1, 0), Math.max(column - 1, 0));
}

function toMessage(root: Root, failure: TreeFailure): vscode.TestMessage {
  const { message, diff, expected, actual, at, frames } = failure;
  const made =
    expected !== undefined && actual !== undefined
      ? vscode.TestMessage.diff(message, expected, actual)
      : new vscode.TestMessage(diff ? `${message}\n\n${diff}` : message);
  made.contextValue = 'livetest';
  if (at) made.location = new vscode.Location(root.uri(at.path), positionOf(at));
  made.stackTrace = frames.map(
    (frame) =>
      new vscode.TestMessageStackFrame(
        frame.name ?? '(anonymous)',
        root.uri(frame.path),
        positionOf(frame),
      ),
  );
  return made;
}
