// The scrubber's side in the extension: it passes the page's moves to the adapter, and each stop back.
import * as vscode from 'vscode';
import type { ReplayPosition, ReplayTimeline } from '#schema';
import { showingErrors } from '../actions';
import { showPage } from '../webview';

const VIEW = 'livetest.scrubber';

export interface ToScrubber {
  /** Only when it is new to the page. */
  timeline?: ReplayTimeline;
  position: ReplayPosition;
}

export type FromScrubber = { type: 'ready' } | { type: 'seek'; step: number } | { type: 'exit' };

function reveal(view: string) {
  return vscode.commands.executeCommand(`${view}.focus`, { preserveFocus: true });
}

/** These requests fail only as the session ends, and VS Code itself tells of a crash. */
function ask<Answer>(session: vscode.DebugSession, name: string, args?: object) {
  const answer: Thenable<Answer> = session.customRequest(`livetest/${name}`, args);
  return Promise.resolve(answer).catch(() => undefined);
}

export class Scrubber {
  #view?: vscode.WebviewView;
  #session?: vscode.DebugSession;
  /** The session whose timeline the page has. */
  #drawn?: vscode.DebugSession;
  readonly #stopped = new WeakSet<vscode.DebugSession>();

  constructor(context: vscode.ExtensionContext) {
    const resolveWebviewView = (view: vscode.WebviewView) => {
      this.#view = view;
      view.webview.onDidReceiveMessage(showingErrors((message) => this.#receive(message)));
      view.onDidDispose(() => (this.#view = undefined));
      showPage(context, view.webview, 'scrubber');
    };
    context.subscriptions.push(
      vscode.window.registerWebviewViewProvider(VIEW, { resolveWebviewView }),
    );
  }

  /** Takes the active session, if that is a replay. */
  follow(session: vscode.DebugSession | undefined): void {
    const leaves = !session && this.#view?.visible;
    this.#session = session;
    void showingErrors(async () => {
      // Left to itself, VS Code would fill the panel with a new terminal.
      if (leaves) await reveal('livetest.resultsPanel');
      await vscode.commands.executeCommand('setContext', 'livetest.replaying', !!this.#session);
      if (session) await reveal(VIEW);
      await this.#draw();
    })();
  }

  noteStop(session: vscode.DebugSession): void {
    this.#stopped.add(session);
    if (session === this.#session) void showingErrors(() => this.#draw())();
  }

  async #receive(message: FromScrubber): Promise<void> {
    const session = this.#session;
    if (!session) return;
    switch (message.type) {
      case 'ready':
        this.#drawn = undefined;
        return this.#draw();
      case 'seek':
        return ask<void>(session, 'seek', { step: message.step });
      case 'exit':
        return vscode.debug.stopDebugging(session);
    }
  }

  async #draw(): Promise<void> {
    const session = this.#session;
    if (!session || !this.#stopped.has(session) || !this.#view?.visible) return;
    const known = this.#drawn === session;
    this.#drawn = session;
    const [timeline, position] = await Promise.all([
      known ? undefined : ask<ReplayTimeline>(session, 'timeline'),
      ask<ReplayPosition>(session, 'position'),
    ]);
    if (position)
      await this.#view?.webview.postMessage({ timeline, position } satisfies ToScrubber);
  }
}
