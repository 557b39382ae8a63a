// The results panel's side in the extension: it picks the scope, and fetches what the page shows.
import * as vscode from 'vscode';
import type { FileResult, Frame, TreeFile, TreeState } from '#schema';
import { showingErrors } from './actions';
import { isRed, nodesOf } from './nodes';
import type { Root } from './root';
import { positionOf } from './runs';
import { showPage } from './webview';
import type { Workspace } from './workspace';

const VIEW = 'livetest.resultsPanel';
const REDRAW_MS = 150;

export interface FileRow {
  root: string;
  path: string;
  state: TreeState;
}

/** A test file, or a suite or test of it. */
export interface Scope {
  root: string;
  file: TreeFile;
  id: string;
  result: FileResult | null;
}

export interface ToPage {
  files: FileRow[];
  scope?: Scope;
}

/** The commands that the page may call on its scope. */
const ACTIONS = ['run', 'debug', 'timeline'] as const;
export type Action = (typeof ACTIONS)[number];

export type FromPage =
  | { type: 'ready' }
  | { type: 'select'; root: string; id: string }
  | { type: 'open'; frame: Frame }
  | { type: 'copy'; text: string }
  | { type: 'act'; action: Action };

export class ResultsPanel {
  readonly #workspace: Workspace;
  #view?: vscode.WebviewView;
  #scope?: { root: Root; path: string; id: string };
  #timer?: NodeJS.Timeout;
  /** What the page has, as JSON. */
  #sent = '';

  constructor(context: vscode.ExtensionContext, workspace: Workspace) {
    this.#workspace = workspace;
    const resolveWebviewView = (view: vscode.WebviewView) => {
      this.#view = view;
      view.webview.onDidReceiveMessage(
        showingErrors((message: FromPage) => this.#receive(message)),
      );
      view.onDidChangeVisibility(() => this.#follow(vscode.window.activeTextEditor));
      view.onDidDispose(() => (this.#view = undefined));
      showPage(context, view.webview, 'results');
    };
    context.subscriptions.push(
      vscode.window.registerWebviewViewProvider(VIEW, { resolveWebviewView }),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.#follow(editor)),
      workspace.onDidChangeTree(() => this.#schedule()),
      workspace.onDidChangeState(() => this.#schedule()),
    );
  }

  async show({ root, ids: [id] }: { root: Root; ids: string[] }): Promise<void> {
    this.#select(root, id);
    await vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
    await this.#draw();
  }

  #select(root: Root, id: string): void {
    const holds = (file: TreeFile) => [...nodesOf(file)].some((node) => node.id === id);
    const file = root.files.get(id) ?? [...root.files.values()].find(holds);
    if (file) this.#scope = { root, path: file.path, id };
  }

  /** Opening another test file makes it the scope. */
  #follow(editor: vscode.TextEditor | undefined): void {
    const place = editor && this.#workspace.locate(editor.document.uri);
    const known = place?.root === this.#scope?.root && place?.path === this.#scope?.path;
    if (place?.root.files.has(place.path) && !known) this.#scope = { ...place, id: place.path };
    this.#schedule();
  }

  async #receive(message: FromPage): Promise<void> {
    const scope = this.#scope;
    switch (message.type) {
      case 'ready':
        this.#sent = '';
        if (!scope) this.#follow(vscode.window.activeTextEditor);
        return this.#draw();
      case 'select': {
        const root = this.#workspace.roots.find(({ path }) => path === message.root);
        if (root) this.#select(root, message.id);
        return this.#draw();
      }
      case 'copy':
        return vscode.env.clipboard.writeText(message.text);
      case 'open': {
        const position = positionOf(message.frame);
        const selection = new vscode.Range(position, position);
        if (scope)
          await vscode.window.showTextDocument(scope.root.uri(message.frame.path), { selection });
        return;
      }
      case 'act':
        if (!scope || !ACTIONS.includes(message.action)) return;
        return vscode.commands.executeCommand(`livetest.${message.action}`, {
          root: scope.root.path,
          ids: [scope.id],
        });
    }
  }

  #schedule(): void {
    if (!this.#view?.visible || this.#timer) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      void showingErrors(() => this.#draw())();
    }, REDRAW_MS);
  }

  /** Those of the chosen project and the scope's own, red ones first. */
  #listed(): { root: Root; file: TreeFile }[] {
    const { chosen, roots } = this.#workspace;
    const listed = (root: Root, { path, project }: TreeFile) =>
      !chosen ||
      (root === chosen.root && project === chosen.project) ||
      (root === this.#scope?.root && path === this.#scope.path);
    const rank = ({ file }: { file: TreeFile }) => (isRed(file.state) ? 0 : 1);
    return roots
      .flatMap((root) => [...root.files.values()].map((file) => ({ root, file })))
      .filter(({ root, file }) => listed(root, file))
      .sort((a, b) => rank(a) - rank(b) || (a.file.path < b.file.path ? -1 : 1));
  }

  async #draw(): Promise<void> {
    const listed = this.#listed();
    const inScope = ({ root, file }: (typeof listed)[0]) =>
      root === this.#scope?.root && file.path === this.#scope.path;
    const shown = listed.find(inScope) ?? listed.at(0);
    const message: ToPage = {
      files: listed.map(({ root, file: { path, state } }) => ({ root: root.path, path, state })),
    };
    if (shown) {
      const { root, file } = shown;
      const id = [...nodesOf(file)].find((node) => node.id === this.#scope?.id)?.id ?? file.path;
      const scope = (this.#scope = { root, path: file.path, id });
      message.scope = { root: root.path, file, id, result: await root.results(id) };
      if (scope !== this.#scope) return this.#schedule();
    }
    const json = JSON.stringify(message);
    if (json === this.#sent) return;
    this.#sent = json;
    await this.#view?.webview.postMessage(message);
  }
}
