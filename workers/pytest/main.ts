// pytest: the host lets it find its files, and a worker runs one session for all that are due.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type * as wire from '#schema';
import { type Reports, reportOf } from '../runtime/foreign/cli';
import { listingHost, onlyGroup, serveForeign } from '../runtime/foreign/host';
import type { Project } from '../runtime/foreign/project';
import { findInterpreter } from './interpreter';
import { type Event, PLUGIN, Session } from './session';
import { PytestWorker, type Setup } from './worker';

type Listing = Extract<Event, { type: 'listed' }> & { tail: string };

async function askForFiles({ interpreter, args }: Setup, cacheDir: string): Promise<Listing> {
  const session = new Session(interpreter, cacheDir, 'list');
  session.begin({ args });
  let event = await session.next();
  while (event !== undefined && event.type !== 'listed') event = await session.next();
  const end = await session.close();
  if (event === undefined) throw new Error(`Python ${end}:\n${session.tail}`);
  return { ...event, tail: session.tail };
}

async function list(
  setup: Setup,
  cacheDir: string,
): Promise<Pick<wire.Listed, 'groups' | 'inputs' | 'error'>> {
  const first = await askForFiles(setup, cacheDir);
  // A conftest.py that does not load is a fault of the code, which the files' runs will show.
  const bare = { ...setup, args: ['--noconftest', ...setup.args] };
  const { files, isComplete } = first.isComplete ? first : await askForFiles(bare, cacheDir);
  const error = isComplete
    ? undefined
    : { message: `pytest cannot start: ${first.tail}`, frames: [] };
  return { groups: [onlyGroup(setup, files, true)], inputs: first.inputs, error };
}

async function verify(project: Project, files: string[]): Promise<Reports> {
  const session = new Session(await findInterpreter(project), project.cacheDir, 'plain');
  session.begin({ args: project.args, files });
  const reports: Reports = new Map();
  const titles = new Map<string, wire.CollectedTest[]>();
  let aborted: wire.Failure[] = [];
  for (let event; (event = await session.next());) {
    if (event.type === 'aborted') aborted = [{ message: session.tail, frames: [] }];
    if (event.type === 'collected') titles.set(event.file, event.tests);
    if (event.type === 'ended')
      reportOf(reports, event.file).tests.push({
        ...event,
        ...titles.get(event.file)![event.test],
      });
    if (event.type === 'done')
      reportOf(reports, event.file).errors.push(...event.errors, ...aborted);
  }
  await session.close();
  return reports;
}

serveForeign({
  async load(project, tracer) {
    const names = readdirSync(join(__dirname, PLUGIN)).filter((name) => name.endsWith('.py'));
    tracer.add(names.map((name) => ({ kind: 'tool', key: `${PLUGIN}/${name}` })));
    const setup = { interpreter: await findInterpreter(project), args: project.args };
    return listingHost(setup.interpreter.version, async ({ known }) =>
      known
        ? { groups: [onlyGroup(setup, known, true)], inputs: [], same: true }
        : list(setup, project.cacheDir),
    );
  },
  prepare: ({ setup, cacheDir }) =>
    Promise.resolve(new PytestWorker(JSON.parse(setup) as Setup, cacheDir)),
  verify,
});
