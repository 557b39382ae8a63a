// Coverage, for VS Code's own view and gutter marks. It comes from the ordinary runs.
import * as vscode from 'vscode';
import type { Coverage, CoverageReply, FileDetail, Tallies } from '#schema';
import { showingErrors } from './actions';
import type { Root } from './root';
import type { Workspace } from './workspace';

const KINDS: [keyof Tallies, string][] = [
  ['statements', 'Stmts'],
  ['branches', 'Branch'],
  ['functions', 'Fns'],
  ['lines', 'Lines'],
];

async function fetchCoverage(root: Root, targets: string[]) {
  const message = { type: 'coverage', query: { scope: { targets } } };
  return (await root.ask<CoverageReply>(message)).coverage;
}

function toDetails({ lines, functions, arms }: FileDetail): vscode.FileCoverageDetail[] {
  const at = (line: number) => new vscode.Position(line - 1, 0);
  const statements = new Map(
    lines.map(({ line, covered }) => [line, new vscode.StatementCoverage(covered, at(line))]),
  );
  for (const { branchLine, covered } of arms) {
    // A branch may stand on a later line of its statement.
    const taken = arms.some((arm) => arm.branchLine === branchLine && arm.covered);
    const statement =
      statements.get(branchLine) ?? new vscode.StatementCoverage(taken, at(branchLine));
    statement.branches.push(new vscode.BranchCoverage(covered));
    statements.set(branchLine, statement);
  }
  const declarations = functions.map(
    ({ name, line, covered }) =>
      new vscode.DeclarationCoverage(name || '(anonymous)', covered, at(line)),
  );
  return [...statements.values(), ...declarations];
}

export class CoverageView {
  readonly #context: vscode.ExtensionContext;
  readonly #workspace: Workspace;
  readonly #coverages = new WeakMap<Root, Coverage>();
  readonly #change = new vscode.EventEmitter<void>();
  readonly #totals = vscode.window.createStatusBarItem(
    'coverage',
    vscode.StatusBarAlignment.Left,
    9,
  );
  #fetches = 0;

  readonly onDidChange = this.#change.event;

  constructor(context: vscode.ExtensionContext, workspace: Workspace) {
    this.#context = context;
    this.#workspace = workspace;
    this.#totals.name = 'Live Test Runner Coverage';
    this.#totals.tooltip = 'Show the coverage of each file';
    this.#totals.command = 'workbench.view.testCoverage.focus';
    const refresh = showingErrors((root: Root) => this.#refresh([root]));
    context.subscriptions.push(
      this.#totals,
      workspace.onEvent(({ root, event }) => {
        const settled =
          event.type === 'batch.finished'
            ? event.result.status !== 'cancelled'
            : event.type === 'snapshot';
        if (settled && this.shown) void refresh(root);
      }),
    );
    this.#drawTotals();
  }

  get shown(): boolean {
    return this.#context.workspaceState.get('coverage', false);
  }

  /** While it is, a change is sure to follow. */
  get fetching(): boolean {
    return this.#fetches > 0;
  }

  async setShown(shown: boolean): Promise<void> {
    await this.#context.workspaceState.update('coverage', shown);
    await this.#refresh(shown ? this.#workspace.roots : []);
  }

  /** VS Code shows the coverage of the last run that ended, and none if that has none. */
  addTo(run: vscode.TestRun): void {
    for (const [root, { files }] of this.#known()) {
      for (const { path, statements, branches, functions } of files)
        run.addCoverage(new vscode.FileCoverage(root.uri(path), statements, branches, functions));
    }
  }

  /** Never cancelled: VS Code shares the answer with later loads, which would fail with it. */
  async detail({ uri }: vscode.FileCoverage) {
    const place = this.#workspace.locate(uri);
    if (!place?.root.attached) return [];
    const { files } = await fetchCoverage(place.root, [place.path]);
    return files[0]?.detail ? toDetails(files[0].detail) : [];
  }

  #known(): [Root, Coverage][] {
    return this.#workspace.roots.flatMap((root) => {
      const coverage = this.shown && this.#coverages.get(root);
      return coverage ? [[root, coverage]] : [];
    });
  }

  async #refresh(roots: Root[]): Promise<void> {
    this.#fetches++;
    try {
      for (const root of roots.filter(({ attached }) => attached))
        this.#coverages.set(root, await fetchCoverage(root, []));
    } finally {
      this.#fetches--;
      this.#drawTotals();
      this.#change.fire();
    }
  }

  #drawTotals(): void {
    void vscode.commands.executeCommand('setContext', 'livetest.coverage', this.shown);
    const all = this.#known().map(([, { totals }]) => totals);
    if (all.length === 0) return this.#totals.hide();
    const figures = KINDS.map(([kind, name]) => {
      const sum = (key: 'covered' | 'total') => all.reduce((n, totals) => n + totals[kind][key], 0);
      return `${name} ${sum('total') ? Math.floor((100 * sum('covered')) / sum('total')) : 100}%`;
    });
    this.#totals.text = `$(coverage) ${figures.join(' · ')}`;
    this.#totals.show();
  }
}
