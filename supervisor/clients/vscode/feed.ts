// Hands test files to VS Code no faster, and in no more detail, than its window can take: each item
// and each verdict is work for the thread on which the user types.
import * as vscode from 'vscode';
import type { TreeFile } from '#schema';
import { isRed, nodesOf } from './nodes';
import type { Root } from './root';
import type { Runs, Shown, Verdict } from './runs';

const ITEMS_A_TURN = 200;
const TURN_MS = 25;
/** Past this many, a green file has one verdict for all its tests, until the user looks into it. */
const DETAILED_ITEMS = 2000;
/** VS Code forgets a run, and with it its verdicts, after 128 more. */
const RUNS_KEPT = 100;

export interface FedFile {
  root: Root;
  file: TreeFile;
  item: vscode.TestItem;
  /** Brings the items within the file up to date, and gives them. */
  fill: () => Shown[];
}

interface Entry extends FedFile {
  /** The number of the oldest run that may have one of its verdicts. */
  since?: number;
  /** Each test gets its verdict. */
  detailed?: boolean;
  /** The user has looked into it, so its tests also show that they run. */
  opened?: boolean;
  /** It is stale. VS Code dims its verdicts until they are told again. */
  dimmed?: boolean;
}

export class Feed {
  readonly #controller: vscode.TestController;
  readonly #runs: Runs;
  readonly #entries = new Map<vscode.TestItem, Entry>();
  readonly #waiting = new Set<Entry>();
  #detailedItems = 0;
  #timer?: NodeJS.Timeout;

  constructor(controller: vscode.TestController, runs: Runs) {
    this.#controller = controller;
    this.#runs = runs;
    // VS Code calls it when a file's row is expanded, or its text is opened.
    controller.resolveHandler = (item) => {
      const entry = item && this.#entries.get(item);
      if (entry) this.#tell([Object.assign(entry, { opened: true })]);
    };
    runs.onDidBegin(() =>
      this.#wait([...this.#entries.values()].filter((one) => this.#isOld(one))),
    );
  }

  /** Red files and opened ones are told at once, and the rest in turns. */
  take(files: FedFile[]): void {
    const visible = vscode.window.visibleTextEditors.map(({ document }) => document.uri.path);
    const entries = files.map((fed) => {
      const entry: Entry = Object.assign(this.#entries.get(fed.item) ?? {}, fed);
      entry.opened ||= visible.includes(fed.item.uri?.path ?? '');
      this.#entries.set(fed.item, entry);
      return entry;
    });
    this.#wait(entries);
    this.#tell(entries.filter(({ file, opened }) => opened || isRed(file.state)));
  }

  /** Call it before an item leaves the tree. */
  forget(item: vscode.TestItem): void {
    const entry = this.#entries.get(item);
    if (entry) this.#waiting.delete(entry);
    this.#entries.delete(item);
    this.#runs.withdraw(item);
    item.children.forEach((child) => this.forget(child));
  }

  #isOld({ since }: Entry): boolean {
    return since !== undefined && this.#runs.number - since >= RUNS_KEPT;
  }

  #wait(entries: Entry[]): void {
    for (const entry of entries) this.#waiting.add(entry);
    if (this.#waiting.size > 0 && !this.#timer)
      this.#timer = setTimeout(() => this.#turn(), TURN_MS);
  }

  #turn(): void {
    const some: Entry[] = [];
    let items = 0;
    for (const entry of this.#waiting) {
      if (items >= ITEMS_A_TURN) break;
      some.push(entry);
      items += 1 + [...nodesOf(entry.file)].length;
    }
    this.#timer = undefined;
    this.#tell(some);
    this.#wait([]);
  }

  #tell(entries: Entry[]): void {
    // The window takes them one by one, so a failure does not wait behind the tests that passed.
    const rank = ({ node }: Verdict) => (isRed(node.state) ? 0 : 1);
    const verdicts = entries.flatMap((entry) => this.#verdictsOf(entry));
    this.#runs.tell(verdicts.sort((a, b) => rank(a) - rank(b)));
    for (const entry of entries) entry.dimmed = entry.file.stale && entry.file.state !== 'running';
    const dimmed = entries.filter((entry) => entry.dimmed).map(({ item }) => item);
    if (dimmed.length > 0) this.#controller.invalidateTestResults(dimmed);
  }

  #verdictsOf(entry: Entry): Verdict[] {
    const { root, file, item, opened } = entry;
    this.#waiting.delete(entry);
    const again = this.#isOld(entry) || (!!entry.dimmed && !file.stale);
    if (again || entry.since === undefined) entry.since = this.#runs.number;
    const within = entry.fill();
    if (!entry.detailed && (opened || isRed(file.state) || this.#detailedItems < DETAILED_ITEMS)) {
      entry.detailed = true;
      this.#detailedItems += within.length;
    }
    const own = { item, node: file, whole: !entry.detailed };
    return [own, ...(entry.detailed ? within : [])]
      .filter(({ node }) => opened || node.state !== 'running')
      .map((shown) => ({ ...shown, root, again }));
  }
}
