// The timeline debugger. VS Code's own debug views show what `ltrctl dap` replays; this starts it,
// and adds the values beside the code and the scrubber.
import * as vscode from 'vscode';
import type { ReplayLines } from '#schema';
import { withoutEditorVariables } from '../root';
import type { Target, Workspace } from '../workspace';
import { Scrubber } from './scrubber';

const TYPE = 'livetest-timeline';

export async function openTimeline(targets: Target[]): Promise<void> {
  if (targets.length !== 1) throw new Error('choose a test, a suite or a test file for this');
  const [{ root, ids }] = targets;
  const configuration = await root.command<vscode.DebugConfiguration>('timeline', { ids });
  await vscode.debug.startDebugging(root.folder, configuration);
}

async function describeAdapter(workspace: Workspace, session: vscode.DebugSession) {
  await workspace.ready;
  const folder = session.workspaceFolder?.uri;
  const root =
    workspace.roots.find(({ path }) => path === session.configuration.root) ??
    (folder && workspace.locate(folder)?.root) ??
    workspace.roots.at(0);
  if (!root) throw new Error('No open folder has a package.json.');
  const env = withoutEditorVariables() as Record<string, string>;
  return new vscode.DebugAdapterExecutable(root.program, ['dap', '--root', root.path], {
    cwd: root.path,
    env,
  });
}

const valuesBesideCode: vscode.InlineValuesProvider = {
  async provideInlineValues(_document, _range, { frameId }) {
    const session = vscode.debug.activeDebugSession;
    if (session?.type !== TYPE) return [];
    const { lines }: ReplayLines = await session.customRequest('livetest/lineValues', { frameId });
    return lines.map(
      ({ line, text }) =>
        new vscode.InlineValueText(new vscode.Range(line - 1, 0, line - 1, 0), text),
    );
  },
};

export function registerTimeline(context: vscode.ExtensionContext, workspace: Workspace): void {
  const scrubber = new Scrubber(context);
  // While a provider is registered, VS Code shows no values of its own for other debuggers.
  let provider: vscode.Disposable | undefined;
  const follow = (active: vscode.DebugSession | undefined) => {
    const session = active?.type === TYPE ? active : undefined;
    provider?.dispose();
    provider = session && vscode.languages.registerInlineValuesProvider('*', valuesBesideCode);
    scrubber.follow(session);
  };
  context.subscriptions.push(
    { dispose: () => provider?.dispose() },
    vscode.debug.onDidChangeActiveDebugSession(follow),
    vscode.debug.registerDebugConfigurationProvider(TYPE, {
      // The scrubber takes the panel, and has the output.
      resolveDebugConfiguration: (_folder, given) => ({
        internalConsoleOptions: 'neverOpen',
        ...given,
      }),
    }),
    vscode.debug.registerDebugAdapterDescriptorFactory(TYPE, {
      createDebugAdapterDescriptor: (session) => describeAdapter(workspace, session),
    }),
    vscode.debug.registerDebugAdapterTrackerFactory(TYPE, {
      createDebugAdapterTracker: (session) => ({
        onDidSendMessage: ({ event }) => event === 'stopped' && scrubber.noteStop(session),
      }),
    }),
  );
}
