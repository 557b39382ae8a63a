// What git reads of its repository. Configs often ask it for the commit or the branch.
import type * as wire from '#schema';
import { join, resolve, upwards } from './paths';
import { peek, peekNames, peekText } from './peek';

const OF_HISTORY =
  /^(\S*\/)?git (rev-parse|rev-list|log|show|describe|branch|tag|symbolic-ref|name-rev|(config (--get )?)?remote)\b/;
/** A second command or an expansion; and the ways in which those above look at the files. */
const MORE = /[;&|<`$\n]|--dirty|--broken|--file|\s-f\b|:\d?:|\s:/;

/** Whether the files of the checkout cannot change what this command says. */
export function readsOnlyHistory(line: string): boolean {
  return OF_HISTORY.test(line) && !MORE.test(line.replace(' 2>&1', ''));
}

function* refsBelow(folder: string): Generator<wire.Input> {
  yield { kind: 'folder', key: folder };
  for (const name of peekNames(folder)) {
    const path = join(folder, name);
    if (peek(path)?.isDirectory()) yield* refsBelow(path);
    else yield { kind: 'file', key: path };
  }
}

/** Objects never change, so the names that lead to them stand for the history. */
export function* historyInputs(start: string, withIndex: boolean): Generator<wire.Input> {
  yield { kind: 'env', key: 'GIT_*' };
  for (const folder of upwards(start)) {
    const mark = join(folder, '.git');
    yield { kind: 'kind', key: mark };
    if (peek(mark) === undefined) continue;
    // A worktree or a submodule names its folder, and a worktree's names the one that all share.
    const own = resolve(folder, /^gitdir: (.*)/.exec(peekText(mark) ?? '')?.[1] ?? '.git');
    const common = resolve(own, peekText(join(own, 'commondir'))?.trim() ?? '.');
    const shared = ['packed-refs', 'config', 'shallow', 'reftable/tables.list'];
    for (const name of shared) yield { kind: 'file', key: join(common, name) };
    yield { kind: 'file', key: join(own, 'HEAD') };
    if (withIndex) yield { kind: 'file', key: join(own, 'index') };
    return yield* refsBelow(join(common, 'refs'));
  }
}
