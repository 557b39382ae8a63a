// Walking the tree of a test file. The pages use it too, so it does not import vscode.
import type { TreeNode, TreeState } from '#schema';

/** Every suite and test, each before what it holds. */
export function* nodesOf(parent: { children?: TreeNode[] }): Generator<TreeNode> {
  for (const node of parent.children ?? []) {
    yield node;
    yield* nodesOf(node);
  }
}

export function isRed(state: TreeState): boolean {
  return state === 'failed' || state === 'errored';
}
