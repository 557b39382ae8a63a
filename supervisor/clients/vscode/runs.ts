// Turns the tree's states into VS Code's test runs, which draw the icons and the inline failures.
// VS Code knows states only as the outcomes of runs, and that has three consequences. It shows the
// failures of the newest run alone, so each run repeats those that stand. Within a run a verdict
// is final, so one that changes begins another. And it forgets old runs, so their verdicts are
// repeated in time.
import * as vscode from 'vscode';
import type { Frame, TreeFailure, TreeFile, TreeNode, TreeState } from '#schema';
import type { CoverageView } from './coverage';
import { isRed } from './nodes';
import type { Root } from './root';
import type { Workspace } from './workspace';

/** VS Code keeps 128. */
const RUNS_KEPT = 100;
/** Each verdict is a message to the window, so many at once would hold up typing. */
const ITEMS_A_TURN = 200;
const TURN_MS = 25;

export interface Shown {
  item: vscode.TestItem;
  node: TreeFile | TreeNode;
}

export interface ShownFile {
  root: Root;
  file: TreeFile;
  item: vscode.TestItem;
  /** The file itself, and all that it holds. */
  shown: Shown[];
}

interface Verdict extends Shown {
  root: Root;
  run?: vscode.TestRun;
}

export class Runs {
  /** The profile of the runs that saves begin. It is also the one that loads coverage. */
  profile?: vscode.TestRunProfile;
  readonly #controller: vscode.TestController;
  readonly #workspace: Workspace;
  readonly #coverage: CoverageView;
  /** With the number of the oldest run that may have a verdict of the file. */
  readonly #files = new Map<vscode.TestItem, ShownFile & { run: number }>();
  readonly #waiting = new Map<vscode.TestItem, ShownFile>();
  readonly #told = new WeakMap<vscode.TestItem, Verdict>();
  /** Stale files. VS Code shows their verdicts dimmed until they are told again. */
  readonly #dimmed = new WeakSet<vscode.TestItem>();
  /** Those that are red or running. */
  readonly #standing = new Map<vscode.TestItem, Verdict>();
  #run?: vscode.TestRun;
  #number = 0;
  /** The newest run shows what no longer holds. */
  #outdated = false;
  #holds = 0;
  #timer?: NodeJS.Timeout;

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
      workspace.onDidChangeState(() => this.#schedule()),
      coverage.onDidChange(() => {
        this.#current();
        this.#schedule();
      }),
    );
  }

  /** Red files and those on the screen are told at once, and the rest in turns. */
  show(shownFiles: ShownFile[]): void {
    const visible = new Set(
      vscode.window.visibleTextEditors.map(({ document }) => document.uri.path),
    );
    for (const shownFile of shownFiles) this.#waiting.set(shownFile.item, shownFile);
    this.#tell(
      shownFiles.filter(({ file, item }) => isRed(file.state) || visible.has(item.uri?.path ?? '')),
    );
    this.#schedule();
  }

  /** Call it before an item leaves the tree, and `show` afterwards. */
  forget(item: vscode.TestItem): void {
    this.#files.delete(item);
    this.#waiting.delete(item);
    this.#withdraw(item);
    item.children.forEach((child) => this.forget(child));
  }

  /** The run that the user asked for is the current one, and lasts as long as the work. */
  async during(request: vscode.TestRunRequest, work: (run: vscode.TestRun) => Promise<void>) {
    this.#end();
    this.#holds++;
    try {
      await work(this.#begin(request));
    } finally {
      this.#holds--;
      this.#schedule();
    }
  }

  #schedule(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#turn();
    }, TURN_MS);
  }

  #turn(): void {
    const some: ShownFile[] = [];
    let items = 0;
    for (const shownFile of this.#waiting.values()) {
      if (items >= ITEMS_A_TURN) break;
      some.push(shownFile);
      items += shownFile.shown.length;
    }
    this.#tell(some);
    if (this.#waiting.size > 0) return this.#schedule();
    const busy =
      this.#holds > 0 ||
      this.#coverage.fetching ||
      this.#workspace.roots.some(({ state }) => state?.planned) ||
      [...this.#standing.values()].some(({ node }) => node.state === 'running');
    if (!busy) this.#end();
  }

  #tell(shownFiles: ShownFile[]): void {
    const news = shownFiles.flatMap((shownFile) => this.#newsOf(shownFile));
    if (this.#outdated) this.#end();
    if (this.#outdated || news.length > 0) this.#current();
    for (const verdict of news) this.#report(verdict);
    const stale = shownFiles.filter(({ file }) => file.stale && file.state !== 'running');
    for (const { item } of stale) this.#dimmed.add(item);
    if (stale.length > 0) this.#controller.invalidateTestResults(stale.map(({ item }) => item));
  }

  #newsOf(shownFile: ShownFile): Verdict[] {
    const { root, file, item, shown } = shownFile;
    const since = this.#files.get(item)?.run ?? -Infinity;
    const revived = this.#dimmed.delete(item) && !file.stale;
    const repeat = revived || this.#number - since >= RUNS_KEPT;
    this.#waiting.delete(item);
    this.#files.set(item, { ...shownFile, run: repeat ? this.#number : since });
    return shown.filter((one) => this.#isNews(one, repeat)).map((one) => ({ ...one, root }));
  }

  /** Also notes whether only another run can show it. */
  #isNews({ item, node }: Shown, repeat: boolean): boolean {
    const before = this.#told.get(item);
    if (!hasOwnState(node, before)) {
      if (before?.node.state === 'running' || node.state !== 'queued') this.#withdraw(item);
      return false;
    }
    const inThisRun = this.#run !== undefined && before?.run === this.#run;
    const same = before !== undefined && sameOutcome(before.node, node);
    if (same && !repeat && (inThisRun || before.node.durationMs === node.durationMs)) {
      before.node = node;
      return false;
    }
    this.#standing.delete(item);
    this.#outdated ||= inThisRun && before?.node.state !== 'running';
    return true;
  }

  #withdraw(item: vscode.TestItem): void {
    if (!this.#standing.delete(item)) return;
    this.#told.delete(item);
    this.#outdated = true;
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
    const run = this.#begin(
      new vscode.TestRunRequest(undefined, undefined, this.profile, true, true),
    );
    run.token.onCancellationRequested(() => vscode.commands.executeCommand('livetest.pause'));
    return run;
  }

  #begin(request: vscode.TestRunRequest): vscode.TestRun {
    const run = this.#controller.createTestRun(request, undefined, false);
    this.#run = run;
    this.#number++;
    this.#outdated = false;
    for (const verdict of this.#standing.values()) this.#report(verdict);
    for (const [item, shownFile] of this.#files) {
      if (this.#number - shownFile.run >= RUNS_KEPT && !this.#waiting.has(item))
        this.#waiting.set(item, shownFile);
    }
    return run;
  }

  #end(): void {
    if (!this.#run) return;
    this.#coverage.addTo(this.#run);
    this.#run.end();
    this.#run = undefined;
  }
}

/** VS Code derives a file's or suite's state from its tests, unless it has failed itself. */
function hasOwnState(node: Shown['node'], before: Verdict | undefined): boolean {
  if (node.state === 'unknown' || node.state === 'queued') return false;
  const isTest = 'kind' in node && node.kind === 'test';
  return isTest || !!node.failures?.length || (!!before && node.state !== 'running');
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
