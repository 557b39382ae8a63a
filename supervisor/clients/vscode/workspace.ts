// The roots of the window's folders, and which of their projects the user has chosen to see.
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import type { FromService, TreeChange } from '#schema';
import { Root, type RootOptions } from './root';
import { messageOf } from './text';

/** A root, or one of its projects. */
export interface Part {
  root: Root;
  project?: string;
}

/** Test files, suites or tests; without `ids`, all of the part. */
export interface Target extends Part {
  ids?: string[];
}

interface Choice {
  root: string;
  project: string;
}

type Wanted = Omit<RootOptions, 'log'>;

function keyOf({ program, folder, pinned }: Wanted): string {
  return [program, folder.uri.fsPath, pinned].join('\0');
}

export class Workspace {
  roots: Root[] = [];
  readonly #context: vscode.ExtensionContext;
  readonly #log: vscode.LogOutputChannel;
  readonly #tree = new vscode.EventEmitter<{ root: Root } & TreeChange>();
  readonly #state = new vscode.EventEmitter<void>();
  readonly #event = new vscode.EventEmitter<{ root: Root; event: FromService }>();
  readonly #started = new Map<string, Root>();
  #opening = Promise.resolve();

  readonly onDidChangeTree = this.#tree.event;
  /** Also when the roots or the choice have changed. */
  readonly onDidChangeState = this.#state.event;
  readonly onEvent = this.#event.event;

  constructor(context: vscode.ExtensionContext, log: vscode.LogOutputChannel) {
    this.#context = context;
    this.#log = log;
    context.subscriptions.push(
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.open()),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration('livetest')) this.open();
      }),
    );
  }

  /** Brings the servers in line with the folders and the settings. */
  open(): void {
    this.#opening = this.#opening
      .then(() => this.#open())
      .catch((error) => this.#log.error(messageOf(error)));
  }

  /** Resolves once each folder has its server. */
  get ready(): Promise<void> {
    return this.#opening;
  }

  async close(): Promise<void> {
    await Promise.all(this.roots.map((root) => root.stop()));
  }

  /** The project that the user has chosen, while it exists. */
  get chosen(): Required<Part> | undefined {
    const choice = this.#context.workspaceState.get<Choice>('choice');
    const root = this.roots.find(({ path }) => path === choice?.root);
    const project = root?.state?.projects.find(({ name }) => name === choice?.project);
    return root && project && { root, project: project.name };
  }

  /** The chosen project, or else every root. */
  get shown(): Part[] {
    const { chosen } = this;
    return chosen ? [chosen] : this.roots.map((root) => ({ root }));
  }

  async choose(part: Part | undefined): Promise<void> {
    const choice = part && { root: part.root.path, project: part.project };
    await this.#context.workspaceState.update('choice', choice);
    this.#state.fire();
  }

  /** The innermost root that holds this file. */
  locate(uri: vscode.Uri): { root: Root; path: string } | undefined {
    for (const root of this.roots.toSorted((a, b) => b.path.length - a.path.length)) {
      const path = root.pathOf(uri);
      if (path !== undefined) return { root, path };
    }
  }

  async #open(): Promise<void> {
    const wanted = new Map(this.#wanted().map((options) => [keyOf(options), options]));
    for (const [key, root] of this.#started) {
      if (wanted.has(key)) continue;
      this.#started.delete(key);
      this.roots = this.roots.filter((other) => other !== root);
      await root.stop();
    }
    for (const [key, options] of wanted) {
      if (this.#started.has(key)) continue;
      try {
        await this.#add(key, new Root({ ...options, log: this.#log }));
      } catch (error) {
        this.#log.warn(`${options.folder.name}: ${messageOf(error)}`);
      }
    }
    this.#state.fire();
  }

  #wanted(): Wanted[] {
    const settings = vscode.workspace.getConfiguration('livetest');
    const program = settings.get<string>('program') || this.#context.asAbsolutePath('bin/ltrctl');
    const folders = vscode.workspace.workspaceFolders?.filter(({ uri }) => uri.scheme === 'file');
    const setting = settings.get<string>('projectRoot');
    if (!folders?.length) return [];
    if (!setting) return folders.map((folder) => ({ program, folder }));
    const pinned = resolve(folders[0].uri.fsPath, setting);
    const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(pinned)) ?? folders[0];
    return [{ program, folder, pinned }];
  }

  async #add(key: string, root: Root): Promise<void> {
    await root.start();
    // Folders of one monorepo share its root.
    if (this.roots.some(({ path }) => path === root.path)) return root.stop();
    this.#started.set(key, root);
    this.roots.push(root);
    this.#log.info(`Root: ${root.path}`);
    root.listen({
      tree: (change) => this.#tree.fire({ root, ...change }),
      state: () => this.#state.fire(),
      event: (event) => this.#event.fire({ root, event }),
    });
  }
}
