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
const VERDICTS_A_TURN = 150;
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
  /** The number of the run that has it. */
  run: number;
}

export class Runs {
  /** The profile of the runs that saves begin. It is also the one that loads coverage. */
  profile?: vscode.TestRunProfile;
  readonly #controller: vscode.TestController;
  readonly #workspace: Workspace;
  readonly #coverage: CoverageView;
  readonly #files = new Map<vscode.TestItem, ShownFile & { run: number }>();
  readonly #waiting = new Map<vscode.TestItem, ShownFile>();
  readonly #told = new WeakMap<vscode.TestItem, Verdict>();
  /** Those that are red or running. */
  readonly #standing = new Map<vscode.TestItem, Verdict>();
  #run?: vscode.TestRun;
  #number = 0;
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

  show(shownFile: ShownFile): void {
    const { root, file, item } = shownFile;
    const visible = vscode.window.visibleTextEditors.some(
      ({ document }) => root.pathOf(document.uri) === file.path,
    );
    this.#waiting.set(item, shownFile);
    if (visible || isRed(file.state)) this.#tellFile(shownFile);
    this.#schedule();
  }

  /** Call it before an item leaves the tree. */
  forget(item: vscode.TestItem): void {
    this.#files.delete(item);
    this.#waiting.delete(item);
    const stood = this.#standing.delete(item);
    item.children.forEach((child) => this.forget(child));
    if (stood) this.#renew();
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
    let told = 0;
    for (const shownFile of this.#waiting.values()) {
      if (told >= VERDICTS_A_TURN) return this.#schedule();
      told += this.#tellFile(shownFile);
    }
    const busy =
      this.#holds > 0 ||
      this.#workspace.roots.some(({ state }) => state?.planned) ||
      [...this.#standing.values()].some(({ node }) => node.state === 'running');
    if (!busy) this.#end();
  }

  /** Returns how many verdicts were news. */
  #tellFile(shownFile: ShownFile): number {
    const { root, file, item, shown } = shownFile;
    this.#waiting.delete(item);
    const known = this.#files.get(item);
    const repeat = !known || this.#number - known.run >= RUNS_KEPT;
    this.#files.set(item, { ...shownFile, run: repeat ? this.#number : known.run });
    const told = shown.filter((one) => this.#tell(root, one, repeat)).length;
    if (file.stale && file.state !== 'running') this.#controller.invalidateTestResults(item);
    return told;
  }

  #tell(root: Root, { item, node }: Shown, repeat: boolean): boolean {
    const before = this.#told.get(item);
    if (!hasOwnState(node, before)) {
      this.#told.delete(item);
      if (this.#standing.delete(item)) this.#renew();
      return false;
    }
    const same = before !== undefined && sameOutcome(before.node, node);
    const final = this.#run !== undefined && before?.run === this.#number;
    if (same && (final || (!repeat && before.node.durationMs === node.durationMs))) {
      before.node = node;
      return false;
    }
    this.#standing.delete(item);
    if (final && before.node.state !== 'running') this.#end();
    const run = this.#current();
    const verdict = { root, item, node, run: this.#number };
    this.#told.set(item, verdict);
    if (isRed(node.state) || node.state === 'running') this.#standing.set(item, verdict);
    report(run, verdict);
    return true;
  }

  /** Only a new run takes a state away. */
  #renew(): void {
    this.#end();
    this.#current();
    this.#schedule();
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
    for (const verdict of this.#standing.values()) {
      verdict.run = this.#number;
      report(run, verdict);
    }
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
