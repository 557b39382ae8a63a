// One `ltrctl lsp`, and the last that it has said of its workspace.
import { relative, resolve } from 'node:path';
import * as vscode from 'vscode';
import { LanguageClient, RevealOutputChannelOn, State } from 'vscode-languageclient/node';
import type { EditorState, FileResult, FromService, TreeChange, TreeFile } from '#schema';

export interface RootOptions {
  program: string;
  folder: vscode.WorkspaceFolder;
  /** An absolute path, in place of the root around the folder. */
  pinned?: string;
  log: vscode.LogOutputChannel;
}

/** What the server tells. */
export interface RootListener {
  tree(change: TreeChange): void;
  state(): void;
  event(event: FromService): void;
}

/** Tests must not inherit what VS Code sets for itself. This holds also when laid over our own. */
export function withoutEditorVariables(): NodeJS.ProcessEnv {
  const names = Object.keys(process.env).filter((name) => /^(ELECTRON|VSCODE)_/.test(name));
  return { ...process.env, ...Object.fromEntries(names.map((name) => [name, undefined])) };
}

export class Root {
  /** Absolute, as the editor names it. Known once `start` has returned. */
  path = '';
  state?: EditorState;
  readonly files = new Map<string, TreeFile>();
  /** The path of ltrctl. */
  readonly program: string;
  readonly folder: vscode.WorkspaceFolder;
  readonly #client: LanguageClient;
  #listener?: RootListener;

  constructor({ program, folder, pinned, log }: RootOptions) {
    this.program = program;
    this.folder = folder;
    const args = ['lsp', ...(pinned ? ['--root', pinned] : [])];
    const settings = () => vscode.workspace.getConfiguration('livetest', folder);
    this.#client = new LanguageClient(
      'livetest',
      'Live Test Runner',
      { command: program, args, options: { env: withoutEditorVariables() } },
      {
        workspaceFolder: folder,
        documentSelector: [{ scheme: 'file' }],
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        synchronize: { configurationSection: 'livetest' },
        initializationOptions: () => ({
          ownViews: true,
          autoStart: settings().get('autoStart'),
          runOnType: settings().get('runOnType'),
        }),
        middleware: {
          provideCodeLenses: (document, token, next) =>
            settings().get('codeLens') ? next(document, token) : [],
        },
      },
    );
    this.#client.onNotification('livetest/tree', (change: TreeChange) => this.#apply(change));
    this.#client.onNotification('livetest/state', (state: EditorState) => this.#setState(state));
    this.#client.onNotification('livetest/event', (event) => this.#listener?.event(event));
    this.#client.onDidChangeState(({ newState }) => {
      if (newState !== State.Stopped) return;
      this.#apply({ files: [], removed: [...this.files.keys()] });
      this.#setState(undefined);
    });
  }

  async start(): Promise<void> {
    await this.#client.start();
    this.path = (this.#client.initializeResult?.serverInfo as unknown as { root: string }).root;
  }

  /** The listener first hears all that is known already. */
  listen(listener: RootListener): void {
    this.#listener = listener;
    listener.tree({ files: [...this.files.values()], removed: [] });
    listener.state();
  }

  stop(): Promise<void> {
    return this.#client.dispose();
  }

  get attached(): boolean {
    return this.state?.attachment === 'attached';
  }

  /** One of the server's commands, without its `livetest.`. */
  command<Answer>(name: string, argument = {}, token?: vscode.CancellationToken): Promise<Answer> {
    const params = { command: `livetest.${name}`, arguments: [argument] };
    return this.request('workspace/executeCommand', params, token);
  }

  /** Passes a message on to the service. */
  ask<Answer extends FromService>(message: object) {
    return this.request<Answer>('livetest/request', message);
  }

  results(id: string): Promise<FileResult | null> {
    return this.request('livetest/results', { id });
  }

  request<Answer>(method: string, params: object, token?: vscode.CancellationToken) {
    return token
      ? this.#client.sendRequest<Answer>(method, params, token)
      : this.#client.sendRequest<Answer>(method, params);
  }

  uri(path: string): vscode.Uri {
    return vscode.Uri.file(resolve(this.path, path));
  }

  /** The inverse of `uri`. Undefined outside the root. */
  pathOf({ scheme, fsPath }: vscode.Uri): string | undefined {
    const path = relative(this.path, fsPath);
    return scheme === 'file' && !path.startsWith('../') ? path : undefined;
  }

  #apply(change: TreeChange): void {
    for (const path of change.removed) this.files.delete(path);
    for (const file of change.files) this.files.set(file.path, file);
    this.#listener?.tree(change);
  }

  #setState(state: EditorState | undefined): void {
    this.state = state;
    this.#listener?.state();
  }
}
