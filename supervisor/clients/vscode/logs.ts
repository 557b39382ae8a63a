// The two output channels: what happened, and where each batch's time went.
import * as vscode from 'vscode';
import type { Batch, FromService } from '#schema';
import { formatDuration, formatTotals } from './text';
import type { Workspace } from './workspace';

export function describeBatch({ id, status, ran, reused, totals, durationMs }: Batch): string {
  const files = `${ran.length} run, ${reused} reused`;
  return `${id} ${status} in ${formatDuration(durationMs)}; tests: ${formatTotals(totals)}; files: ${files}`;
}

function describeTiming({ id, timing: { rung, fallback, firstFailureMs, time } }: Batch): string {
  const spans = {
    transform: time.transformMs,
    start: time.startMs,
    tests: time.testsMs,
    total: time.totalMs,
    ...(firstFailureMs ? { 'first-failure': firstFailureMs } : {}),
  };
  const times = Object.entries(spans).map(([name, ms]) => `${name}=${Math.round(ms)}ms`);
  return `${id} rung=${rung}${fallback ? ` (${fallback})` : ''} ${times.join(' ')}`;
}

export class Logs {
  readonly main = vscode.window.createOutputChannel('Live Test Runner', { log: true });
  readonly timing = vscode.window.createOutputChannel('Live Test Runner Timing', { log: true });
  readonly versions: string;

  constructor(context: vscode.ExtensionContext) {
    context.subscriptions.push(this.main, this.timing);
    const { version } = context.extension.packageJSON;
    this.versions = `${vscode.env.appName} ${vscode.version}, extension ${version}`;
    this.main.info(this.versions);
  }

  follow(workspace: Workspace): void {
    workspace.onEvent(({ root, event }) =>
      this.#write(workspace.roots.length > 1 ? `[${root.folder.name}] ` : '', event),
    );
  }

  #write(prefix: string, event: FromService): void {
    const { main } = this;
    switch (event.type) {
      case 'watch.change':
        return main.info(`${prefix}Changed: ${event.paths.join(', ')}`);
      case 'batch.started':
      case 'batch.planned':
        for (const { path, reasons } of event.plan)
          main.debug(`${prefix}${event.batch} runs ${path}: ${reasons.join('; ')}`);
        return;
      case 'batch.finished':
        this.timing.info(prefix + describeTiming(event.result));
        return main.info(prefix + describeBatch(event.result));
      case 'daemon.state':
        return main.info(`${prefix}The service is ${event.state}`);
      case 'daemon.stopped':
        return main.info(`${prefix}The service has stopped`);
      case 'error': {
        const text = prefix + [event.project, event.message].filter(Boolean).join(': ');
        if (event.message.startsWith('note: ')) return main.info(text);
        return event.degradedTo ? main.warn(`${text}; ${event.degradedTo}`) : main.error(text);
      }
      default:
        main.trace(prefix + event.type);
    }
  }
}
