// The state of some roots or projects, as one word and one set of counts.
import type { Totals } from '#schema';
import type { Part } from './workspace';

/** From the least to the most alive. The manifest's `when` clauses know it as `livetest.mode`. */
const MODES = ['stopped', 'paused', 'starting', 'live'] as const;
export type Mode = (typeof MODES)[number];

export interface Summary {
  mode: Mode;
  totals: Totals;
  /** Why a service or a project cannot run. */
  problems: string[];
}

function projectsOf({ root, project }: Part) {
  return root.state?.status.projects.filter(({ name }) => (project ?? name) === name) ?? [];
}

function modeOf(part: Part): Mode {
  const { state } = part.root;
  if (state?.attachment === 'starting') return 'starting';
  if (state?.attachment !== 'attached') return 'stopped';
  const projects = projectsOf(part);
  if (projects.length > 0 && projects.every(({ state }) => state === 'stopped')) return 'stopped';
  return state.status.state === 'paused' ? 'paused' : 'live';
}

function totalsOf({ root, project }: Part): Totals | undefined {
  if (project === undefined) return root.state?.status.totals;
  return root.state?.projects.find(({ name }) => name === project)?.totals;
}

export function summarize(parts: Part[]): Summary {
  const totals = { files: 0, stale: 0, tests: 0, passed: 0, failed: 0, skipped: 0 };
  for (const part of parts) {
    for (const key of Object.keys(totals) as (keyof Totals)[])
      totals[key] += totalsOf(part)?.[key] ?? 0;
  }
  const problems = parts
    .flatMap((part) => [part.root.state?.problem, ...projectsOf(part).map(({ error }) => error)])
    .filter((problem) => problem !== undefined);
  const mode = MODES[Math.max(0, ...parts.map((part) => MODES.indexOf(modeOf(part))))];
  return { mode, totals, problems };
}
