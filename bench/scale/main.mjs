// How the service grows: with the size of the workspace, with its clients, and over many saves.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { ltrctl } from '../ltrctl.mjs';
import { positive } from '../options.mjs';
import { timeCalls } from '../parts/status.mjs';
import { launch, scratchFolder } from '../processes.mjs';
import { formatFigures, progress, summarize } from '../report.mjs';
import { workspaceOf } from './generate.mjs';
import { Service } from './service.mjs';

const USAGE = `Usage: node bench/scale/main.mjs [OPTION...]

  --files N,N    test files of each workspace (1000,10000)
  --folder DIR   keep the workspaces and their stores there, for the next time
  --only PARTS   some of size,clients (these) and soak
  --saves N      times to break and mend a function (9); for soak, the saves (5000)
  --clients N    beside the one that does the timing (100)`;

/** @typedef {import("../report.mjs").Figure} Figure */
/** @typedef {NonNullable<ReturnType<typeof parseOptions>>} Options */

const SMALL_FILES = 10;
const SOAK_SAMPLES = 10;

function parseOptions() {
  const { values } = parseArgs({
    options: {
      files: { type: 'string', default: '1000,10000' },
      folder: { type: 'string' },
      only: { type: 'string', default: 'size,clients' },
      saves: { type: 'string' },
      clients: { type: 'string', default: '100' },
      help: { type: 'boolean', default: false },
    },
  });
  if (values.help) return undefined;
  return {
    sizes: values.files.split(',').map((text) => positive('files', text)),
    folder: path.resolve(values.folder ?? scratchFolder()),
    parts: values.only.split(','),
    cycles: positive('saves', values.saves ?? '9'),
    saves: positive('saves', values.saves ?? '5000'),
    clients: positive('clients', values.clients),
  };
}

/**
 * @param {string} title
 * @param {Figure[]} figures
 * @param {string[]} sides
 */
function show(title, figures, sides) {
  console.log([title, ...formatFigures(figures.map(summarize), sides), ''].join('\n'));
}

/**
 * A service that has restarted on a full store, and is ready for a save.
 * @param {Options} options
 * @param {number} files
 */
async function open(options, files) {
  const service = new Service(await workspaceOf(options.folder, files));
  progress(`== ${files} test files`);
  const kept = fs.existsSync(path.join(service.place.root, '.livetest'));
  const { ms } = await ltrctl(service.place, 'run', '--quiet');
  if (!kept)
    console.log(`The first run of ${files} test files took ${(ms / 1000).toFixed(1)} s.\n`);
  const restartMs = await service.start();
  await service.cycle();
  return { service, files, restartMs };
}

/**
 * @param {Awaited<ReturnType<Service["cycle"]>>[]} ours
 * @param {Awaited<ReturnType<Service["cycle"]>>[]} peer
 * @param {string} id
 * @returns {Figure[]}
 */
function saveFigures(ours, peer, id) {
  /** @param {keyof (typeof ours)[number]} key */
  const both = (key) => ({ ours: ours.map((one) => one[key]), peer: peer.map((one) => one[key]) });
  return [
    { id, label: 'save to first failure', unit: 'ms', ...both('redMs') },
    { id: '', label: 'save to green again', unit: 'ms', ...both('greenMs') },
    { id: '', label: "supervisor's CPU for a save", unit: 'ms', ...both('cpuMs') },
  ];
}

/** @param {Options} options */
async function measureSizes(options) {
  const sides = [];
  for (const files of [SMALL_FILES, ...options.sizes]) sides.push(await open(options, files));
  /** @type {Awaited<ReturnType<Service["cycle"]>>[][]} */
  const cycles = sides.map(() => []);
  for (let count = 0; count < options.cycles; count++)
    for (const [index, { service }] of sides.entries()) cycles[index].push(await service.cycle());

  const totals = [];
  for (const { service, files, restartMs } of sides) {
    const statusMs = await timeCalls(service.place);
    totals.push({ ...service.usage(), files, statusMs, restartMs });
    await service.stop();
  }
  for (let index = 1; index < sides.length; index++) {
    const [before, own] = [totals[index - 1], totals[index]];
    /** @type {Figure[]} */
    const figures = [
      ...saveFigures(cycles[index], cycles[0], 'scaleSave'),
      { id: 'statusService', label: 'status --json', unit: 'ms', ours: own.statusMs },
      { id: 'scaleRestart', label: 'restart to settled', unit: 'ms', ours: [own.restartMs] },
      { id: 'scaleMemory', label: "supervisor's memory", unit: 'MB', ours: [own.memoryMb] },
      { id: '', label: 'store', unit: 'MB', ours: [own.storeMb] },
    ];
    const growing = /** @type {const} */ (['restartMs', 'memoryMb', 'storeMb']);
    for (const key of growing) {
      const label = `growth of ${key.slice(0, -2)}, from ${before.files} files`;
      const targets = [{ most: own.files / before.files }];
      figures.push({ id: '', label, unit: 'x', ours: [own[key] / before[key]], targets });
    }
    show(`${own.files} test files`, figures, [`${own.files} files`, `${SMALL_FILES} files`]);
  }
}

/** @param {Options} options */
async function measureClients(options) {
  const { service, files } = await open(options, options.sizes[0]);
  const program = fileURLToPath(new URL('crowd.mjs', import.meta.url));
  const argv = [process.execPath, program, service.place.root, String(options.clients)];
  const crowded = [];
  const alone = [];
  for (let count = 0; count < options.cycles; count++) {
    alone.push(await service.cycle());
    const crowd = launch(service.place, argv);
    await once(crowd.child.stdout, 'data');
    crowded.push(await service.cycle());
    crowd.kill();
  }
  await service.stop();
  const title = `${options.clients} clients, one of them stalled, on ${files} test files`;
  show(title, saveFigures(crowded, alone, 'scaleClients'), ['with them', 'alone']);
}

/** @param {Options} options */
async function soak(options) {
  const { service } = await open(options, SMALL_FILES);
  const edits = /** @type {const} */ (['break', 'mend', 'comment']);
  const samples = [];
  for (let save = 1; save <= options.saves; save++) {
    await service.save(edits[(save - 1) % edits.length]);
    if (save % Math.ceil(options.saves / SOAK_SAMPLES) !== 0) continue;
    await service.rest();
    samples.push(service.usage());
    progress(`${save} saves: ${JSON.stringify(samples.at(-1))}`);
  }
  await service.stop();
  const halves = [samples.slice(0, samples.length >> 1), samples.slice(samples.length >> 1)];
  const units = /** @type {const} */ ([
    ['memoryMb', "supervisor's memory", 'MB'],
    ['descriptors', "supervisor's descriptors", ''],
    ['storeMb', 'store', 'MB'],
  ]);
  const figures = units.map(([key, label, unit]) => {
    const [peer, ours] = halves.map((half) => [Math.max(...half.map((sample) => sample[key]))]);
    return { id: 'scaleSoak', label, unit, ours, peer };
  });
  show(`The peaks over ${options.saves} saves`, figures, ['second half', 'first half']);
}

/** @type {Record<string, (options: Options) => Promise<void>>} */
const PARTS = { size: measureSizes, clients: measureClients, soak };

try {
  const options = parseOptions();
  if (options === undefined) console.log(USAGE);
  else if (options.parts.some((part) => !Object.hasOwn(PARTS, part))) throw new Error(USAGE);
  else for (const part of options.parts) await PARTS[part](options);
} catch (error) {
  console.error(`bench: ${error instanceof Error ? error.message : String(error)}`);
  process.exit(2);
}
