// The items of VS Code's Testing view: projects, their groups, test files, suites and tests.
import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { TreeChange, TreeFile, TreeNode } from '#schema';
import type { Feed } from './feed';
import type { Root } from './root';
import type { Shown } from './runs';
import { asLabel } from './text';
import type { Part, Target, Workspace } from './workspace';

export class Explorer {
  readonly #controller: vscode.TestController;
  readonly #workspace: Workspace;
  readonly #feed: Feed;
  readonly #files = new WeakMap<Root, Map<string, vscode.TestItem>>();
  /** A group has none: it stands for its files. */
  readonly #targets = new WeakMap<vscode.TestItem, Target>();

  constructor(
    context: vscode.ExtensionContext,
    controller: vscode.TestController,
    workspace: Workspace,
    feed: Feed,
  ) {
    this.#controller = controller;
    this.#workspace = workspace;
    this.#feed = feed;
    context.subscriptions.push(
      workspace.onDidChangeTree(({ root, ...change }) => this.#apply(root, change)),
      workspace.onDidChangeState(() => this.#describeProjects()),
    );
  }

  /** What these items stand for, less the excluded ones. A root's ids come in one target. */
  targets(items: readonly vscode.TestItem[], excluded: readonly vscode.TestItem[] = []): Target[] {
    const holders = new Set(excluded.flatMap(ancestorsOf));
    const expand = (item: vscode.TestItem): Target[] => {
      if (excluded.includes(item)) return [];
      const target = this.#targets.get(item);
      return target && !holders.has(item) ? [target] : childrenOf(item.children).flatMap(expand);
    };
    const all = items.flatMap(expand);
    const byRoot = this.#workspace.roots.map((root) => ({
      root,
      ids: all.flatMap((target) => (target.root === root && target.ids) || []),
    }));
    return [...all.filter(({ ids }) => !ids), ...byRoot.filter(({ ids }) => ids.length > 0)];
  }

  get projects(): vscode.TestItem[] {
    return childrenOf(this.#controller.items);
  }

  async reveal({ root, project }: Required<Part>): Promise<void> {
    const item = this.#controller.items.get(projectId(root, project));
    if (item) await vscode.commands.executeCommand('vscode.revealTestInExplorer', item);
  }

  #apply(root: Root, { files, removed }: TreeChange): void {
    const items = this.#files.get(root) ?? new Map<string, vscode.TestItem>();
    this.#files.set(root, items);
    for (const path of removed) {
      this.#remove(items.get(path));
      items.delete(path);
    }
    const fedFiles = files.map((file) => {
      const item = this.#fileItem(root, file, items.get(file.path));
      items.set(file.path, item);
      return { root, file, item, fill: () => this.#fill(root, item, file.children) };
    });
    this.#feed.take(fedFiles);
  }

  #fileItem(root: Root, file: TreeFile, before: vscode.TestItem | undefined): vscode.TestItem {
    const project = this.#child(
      this.#controller.items,
      projectId(root, file.project),
      file.project,
    );
    this.#targets.set(project, { root, project: file.project });
    project.description ??= file.runner;
    const parent = file.group
      ? this.#child(project.children, `@${file.group}`, file.group)
      : project;
    const name = posix.basename(file.path);
    const item = this.#child(parent.children, file.path, name, root.uri(file.path));
    if (item !== before) this.#remove(before);
    this.#targets.set(item, { root, ids: [file.path] });
    item.sortText = file.path;
    item.canResolveChildren = file.children.length > 0;
    item.busy = file.state === 'running';
    const folder = file.path.slice(0, -name.length - 1);
    item.description = asLabel([file.draft && 'unsaved', folder].filter(Boolean).join(' · '));
    return item;
  }

  #fill(root: Root, parent: vscode.TestItem, nodes: TreeNode[]): Shown[] {
    const kept = new Set(nodes.map(({ id }) => id));
    for (const item of childrenOf(parent.children)) {
      if (kept.has(item.id)) continue;
      this.#feed.forget(item);
      parent.children.delete(item.id);
    }
    return nodes.flatMap((node) => {
      const item = this.#child(parent.children, node.id, node.title, parent.uri, rangeOf(node));
      this.#targets.set(item, { root, ids: [node.id] });
      return [{ item, node }, ...this.#fill(root, item, node.children ?? [])];
    });
  }

  #child(
    siblings: vscode.TestItemCollection,
    id: string,
    title: string,
    uri?: vscode.Uri,
    range?: vscode.Range,
  ): vscode.TestItem {
    const known = siblings.get(id);
    const item = known ?? this.#controller.createTestItem(id, '', uri);
    item.label = asLabel(title);
    item.range = range;
    if (!known) siblings.add(item);
    return item;
  }

  /** With each group or project that it leaves empty. */
  #remove(item: vscode.TestItem | undefined): void {
    if (!item) return;
    const { parent } = item;
    this.#feed.forget(item);
    (parent?.children ?? this.#controller.items).delete(item.id);
    if (parent?.children.size === 0) this.#remove(parent);
  }

  #describeProjects(): void {
    const { roots } = this.#workspace;
    for (const root of roots) {
      for (const project of root.state?.status.projects ?? []) {
        const item = this.#controller.items.get(projectId(root, project.name));
        if (!item) continue;
        const notes = [
          [project.runner, project.version].join(' ').trim(),
          roots.length > 1 && root.folder.name,
          root.attached && project.state === 'stopped' && 'stopped',
        ];
        item.description = asLabel(notes.filter(Boolean).join(' · '));
        item.error = project.error;
      }
    }
  }
}

const serials = new Map<string, number>();

/** Short, since VS Code repeats it in the id of each test. */
function projectId(root: Root, project: string): string {
  if (!serials.has(root.path)) serials.set(root.path, serials.size);
  return `${serials.get(root.path)}:${project}`;
}

function rangeOf({ line, endLine = line }: TreeNode): vscode.Range | undefined {
  return line && endLine ? new vscode.Range(line - 1, 0, endLine - 1, 1000) : undefined;
}

function childrenOf(collection: vscode.TestItemCollection): vscode.TestItem[] {
  return Array.from(collection, ([, item]) => item);
}

function ancestorsOf({ parent }: vscode.TestItem): vscode.TestItem[] {
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}
