// From a save to red and to green again, beside the runner's watch mode.
import { nameOf, openEditor, STATEMENTS } from '../edits.mjs';
import { assertCommitted, checkOut } from '../git.mjs';
import { lastBatchEvents, ltrctl, ltrctlJson, ltrctlTool } from '../ltrctl.mjs';
import { memoryMb } from '../processes.mjs';
import { runnerCommand } from '../project.mjs';
import { progress } from '../report.mjs';
import { assertGreen, pickSites } from '../sites.mjs';
import { Watcher } from '../watcher.mjs';

/** @typedef {import("../project.mjs").Project} Project */
/** @typedef {import("../edits.mjs").Site} Site */
/** @typedef {import("../watcher.mjs").Reaction} Reaction */
/** @typedef {Reaction & { ownMs?: number }} Save */
/** @typedef {{ first: Save, mend: Save, later: Save, comment?: Save, undo: Save }} Cycle */

const IDLE_MS = 3000;
const SWITCHES = 3;
const FILES_OF_A_SWITCH = 3;

/**
 * The time to the first failure, less the transform and the bodies of that run's tests.
 * @param {Project} project
 * @param {Reaction} reaction
 */
function ownTime(project, { failureMs }) {
  const events = lastBatchEvents(project);
  const tests = events.filter((event) => event.type === 'test.finished');
  const failed = tests.find((test) => test.status === 'failed');
  const batch = events.find((event) => event.type === 'batch.finished')?.result;
  if (failed === undefined || batch === undefined || failureMs === undefined) return undefined;
  // A file that fails to load shows first, and no test's body explains that time.
  const ended = events.find((event) => event.type === 'run.finished' && event.status === 'failed');
  if (ended !== undefined && ended.seq < failed.seq) return undefined;
  const bodiesMs = tests
    .filter((test) => test.path === failed.path && test.provisional === failed.provisional)
    .filter((test) => test.seq <= failed.seq)
    .reduce((sum, test) => sum + test.durationMs, 0);
  // The batch's sum also has the transforms that later files waited for.
  const [changed, started] = events.map(({ timestamp }) => Date.parse(timestamp));
  const transformMs = Math.min(batch.timing.time.transformMs, started - changed);
  return Math.max(0, failureMs - bodiesMs - transformMs);
}

/**
 * Breaks a function, mends it with new text, breaks it again and undoes it all. The undo keeps
 * `jest --watch`, which runs for all uncommitted files, from being charged for earlier edits.
 * @param {Project} project
 * @param {Watcher} watcher
 * @param {Site} site
 * @param {boolean} ours Also takes the figures that have no peer.
 * @returns {Promise<Cycle>}
 */
async function cycle(project, watcher, site, ours) {
  const editor = openEditor(project, site);
  const first = await watcher.react(editor.saving(STATEMENTS.breaking('first')));
  const mend = await watcher.react(editor.saving(STATEMENTS.harmless('mend')));
  const commented = `${STATEMENTS.harmless('mend')} /* A comment. */`;
  const comment = ours ? await watcher.react(editor.saving(commented)) : undefined;
  const later = await watcher.react(editor.saving(STATEMENTS.breaking('later')));
  const ownMs = ours ? ownTime(project, later) : undefined;
  const undo = await watcher.react(editor.restore);
  return { first, mend, later: { ...later, ownMs }, comment, undo };
}

/**
 * Edits several files at once, as a switch to another branch does, and times git's way back.
 * @param {Project} project
 * @param {Watcher} watcher
 * @param {Site[]} sites
 */
async function switchBack(project, watcher, sites) {
  const editors = sites.map((site) => openEditor(project, site));
  const saves = editors.map((editor) => editor.saving(STATEMENTS.harmless('branch')));
  await watcher.react(() => saves.forEach((save) => save()));
  const files = sites.map(({ file }) => file);
  return watcher.react(() => checkOut(project, files));
}

/**
 * @param {Project} project
 * @param {import("../watcher.mjs").Tool} tool
 * @param {Site[]} sites
 * @param {boolean} ours
 */
async function play(project, tool, [warmUp, ...sites], ours) {
  const watcher = new Watcher(project, tool);
  try {
    await watcher.react();
    progress(`${tool.name}: warming up on ${nameOf(warmUp)}`);
    const peakMb = await watcher.peakMemoryMb(() => cycle(project, watcher, warmUp, ours));
    const cycles = [];
    for (const site of sites) {
      const played = await cycle(project, watcher, site, ours);
      const [first, later, green] = TIMES.map(({ of }) => of(played)?.toFixed(0) ?? '-');
      progress(`${tool.name}, ${nameOf(site)}: red ${first}, then ${later}, green ${green} ms`);
      cycles.push(played);
    }
    const switches = [];
    for (let index = 0; ours && index < Math.min(SWITCHES, sites.length); index++) {
      const some = sites.slice(index, index + FILES_OF_A_SWITCH);
      switches.push(await switchBack(project, watcher, some));
    }
    const idleCpuMs = await watcher.cpuMsWithin(IDLE_MS);
    const supervisorMb = ours ? [memoryMb((await ltrctlJson(project, 'status')).pid)] : [];
    return { cycles, switches, peakMb, idleCpuMs, supervisorMb };
  } finally {
    await watcher.stop();
  }
}

/** @type {{ id: string, label: string, of: (cycle: Cycle) => number | undefined }[]} */
const TIMES = [
  { id: 'firstSave', label: 'first failure, first save', of: ({ first }) => first.failureMs },
  { id: 'laterSave', label: 'first failure, later save', of: ({ later }) => later.failureMs },
  { id: 'greenAgain', label: 'everything green again', of: ({ mend }) => mend.endMs },
];

/**
 * A provisional failure that the whole file then withdrew.
 * @param {Save} save
 */
const isFalseAlarm = ({ failureMs, screen }) =>
  failureMs !== undefined && /^LIVETEST .* status=passed/m.test(screen);

/** @param {Cycle} played */
function colors({ first, mend, later }) {
  return [first, mend, later]
    .map((save) => (save.failureMs === undefined || isFalseAlarm(save) ? 'green' : 'red'))
    .join();
}

/** @param {(number | undefined)[]} samples */
const known = (samples) => samples.filter((sample) => sample !== undefined);

/**
 * Only edits on which both tools went red, green and red again can be compared.
 * @param {Site[]} sites
 * @param {Cycle[]} ours
 * @param {Cycle[]} peer
 * @param {import("../report.mjs").Findings} findings
 */
function compare(sites, ours, peer, { figures, notes, faults }) {
  const expected = 'red,green,red';
  const sound = [];
  for (const [index, site] of sites.entries()) {
    const [mine, theirs] = [colors(ours[index]), colors(peer[index])];
    if (isFalseAlarm(ours[index].mend))
      notes.push(`At ${nameOf(site)} a provisional failure showed, and was withdrawn.`);
    if (theirs !== expected) notes.push(`Left out ${nameOf(site)}: the peer went ${theirs}.`);
    else if (mine !== expected) faults.push(`${nameOf(site)} went ${mine}, not ${expected}`);
    else sound.push({ mine: ours[index], theirs: peer[index] });
  }
  for (const { id, label, of } of TIMES) {
    const mine = known(sound.map((pair) => of(pair.mine)));
    const theirs = known(sound.map((pair) => of(pair.theirs)));
    figures.push({ id, label, unit: 'ms', ours: mine, peer: theirs });
  }
}

/**
 * @param {{ cycles: Cycle[], switches: Reaction[] }} played
 * @returns {import("../report.mjs").Figure[]}
 */
function figuresWithoutPeer({ cycles, switches }) {
  /** @type {(of: (cycle: Cycle) => number | undefined) => { unit: string, ours: number[] }} */
  const times = (of) => ({ unit: 'ms', ours: known(cycles.map(of)) });
  const needless = cycles
    .flatMap(({ comment, undo }) => [comment, undo])
    .concat(switches)
    .filter((save) => /^ [✓×] .*\(\d+ tests?\b/m.test(save?.screen ?? ''));
  return [
    { id: 'ownTime', label: 'our own time, later save', ...times(({ later }) => later.ownMs) },
    { id: 'comment', label: 'comment edit settled', ...times(({ comment }) => comment?.endMs) },
    { id: 'undo', label: 'undo settled', ...times(({ undo }) => undo.endMs) },
    {
      id: 'switchBack',
      label: 'checkout settled',
      unit: 'ms',
      ours: switches.map(({ endMs }) => endMs),
    },
    { id: 'needlessRuns', label: 'of those, ran tests', unit: 'saves', ours: [needless.length] },
  ];
}

/** @type {import("../report.mjs").Part} */
export async function measureSaves(project, options, findings) {
  const { name, watch, failure, end } = project.runner;
  await assertCommitted(project);
  // One more than asked for, to warm each tool up.
  const sites = await pickSites(project, options.seed, options.edits + 1);
  if (sites.length < 2) throw new Error('fewer than two files have a function that tests execute');
  // This also rights the runner's record of failures and durations, which trials leave askew.
  await assertGreen(project);
  const peerTool = {
    name: `${name} --watch`,
    command: runnerCommand(project, watch),
    failure,
    end,
  };
  const peer = await play(project, peerTool, sites, false);
  await ltrctl(project, 'run');
  const ours = await play(project, ltrctlTool(project), sites, true);

  compare(sites.slice(1), ours.cycles, peer.cycles, findings);
  const idle = `CPU in ${IDLE_MS / 1000} s of idling`;
  findings.figures.push(
    ...figuresWithoutPeer(ours),
    { id: 'memory', label: 'peak memory', unit: 'MB', ours: [ours.peakMb], peer: [peer.peakMb] },
    { id: 'supervisorMemory', label: "the supervisor's", unit: 'MB', ours: ours.supervisorMb },
    { id: 'idleCpu', label: idle, unit: 'ms', ours: [ours.idleCpuMs], peer: [peer.idleCpuMs] },
  );
}
