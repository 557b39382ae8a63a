// Wording that several views share. The pages use it too, so it does not import vscode.
import type { Totals } from '#schema';

/** For a label, in which VS Code would draw `$(name)` as an icon. */
export function asLabel(text: string): string {
  return text.replaceAll('$(', '\\$(').replaceAll(/\s*\n\s*/g, ' ');
}

/** For a notification, in which VS Code would turn `[text](target)` into a link. */
export function asNotice(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

export function formatDuration(ms: number): string {
  if (ms < 1) return '<1 ms';
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function formatTotals(totals: Totals): string {
  const kinds = (['failed', 'passed', 'skipped'] as const).filter((kind) => totals[kind] > 0);
  return kinds.map((kind) => `${totals[kind]} ${kind}`).join(', ') || 'no results';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
