// What we aim for, by figure. `ratio` is the least that the peer's value may be over ours, and
// `under` bounds our own value. A figure may have several steps, the easiest first.

/** @typedef {{ ratio: number } | { under: number } | { most: number }} Target */

/** @type {Record<string, Target[] | undefined>} */
export const TARGETS = {
  firstSave: [{ ratio: 5 }],
  laterSave: [{ ratio: 10 }, { ratio: 20 }],
  nodeTestSave: [{ ratio: 3 }],
  greenAgain: [{ ratio: 3 }],
  ownTime: [{ under: 20 }],
  comment: [{ under: 50 }],
  undo: [{ under: 50 }],
  switchBack: [{ under: 50 }],
  example: [{ under: 50 }],
  needlessRuns: [{ most: 0 }],
  fullVitest: [{ ratio: 2 }],
  fullVmThreads: [{ ratio: 1 }],
  fullJest: [{ ratio: 1 }, { ratio: 2 }],
  fullJestCoverage: [{ ratio: 1.7 }],
  probes: [{ ratio: 1 / 1.1 }],
  wrongEdits: [{ most: 0 }],
  filesRun: [{ ratio: 4 }],
  unchanged: [{ under: 150 }],
  statusService: [{ under: 10 }],
  statusStore: [{ under: 10 }],
  supervisorMemory: [{ under: 50 }],
  memory: [{ ratio: 1 / 1.5 }],
  monorepoSave: [{ ratio: 1 / 1.2 }],
  scaleSave: [{ ratio: 1 / 1.2 }],
  scaleRestart: [{ under: 2000 }],
  scaleMemory: [{ under: 300 }],
  scaleClients: [{ ratio: 1 / 1.1 }],
  scaleSoak: [{ ratio: 1 / 1.1 }],
  breadth: [{ under: 100 }],
  pullRequest: [{ ratio: 5 }],
  pullRequestChanged: [{ ratio: 2 }],
  transfer: [{ under: 1000 }],
  shardBalance: [{ under: 10 }],
  recording: [{ ratio: 1 / 3 }],
  longRecording: [{ under: 5000 }],
  longRecordingSize: [{ under: 200 }],
  seek: [{ under: 20 }],
  editorAdds: [{ under: 30 }],
  editorTree: [{ under: 1000 }],
  editorTyping: [{ under: 50 }],
  pytest: [{ ratio: 1 / 1.1 }],
  idleCpu: [{ most: 0 }],
};

/**
 * @param {Target} target
 * @param {{ ours: number, ratio?: number, unit: string }} figure
 */
export function judge(target, { ours, ratio = 0, unit }) {
  if ('ratio' in target) {
    return { goal: `${Number(target.ratio.toFixed(2))}x`, met: ratio >= target.ratio };
  }
  if ('under' in target) return { goal: `<${target.under} ${unit}`, met: ours < target.under };
  return { goal: `${target.most} ${unit}`, met: ours <= target.most };
}
