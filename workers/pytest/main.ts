// pytest: the host lets it find its files, and a worker runs one session for all that are due.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type * as wire from '#schema';
import { listingHost, onlyGroup, serveForeign } from '../runtime/foreign/host';
import { findInterpreter } from './interpreter';
import { checkThreshold, hasThreshold, runPlain } from './plain';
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

serveForeign({
  async load(project, tracer) {
    const names = readdirSync(join(__dirname, PLUGIN)).filter((name) => name.endsWith('.py'));
    tracer.add(names.map((name) => ({ kind: 'tool', key: `${PLUGIN}/${name}` })));
    const interpreter = await findInterpreter(project);
    const setup = { interpreter, args: project.args };
    let files: string[] = [];
    const host = listingHost(interpreter.version, async ({ known }) => {
      const listed = known
        ? { groups: [onlyGroup(setup, known, true)], inputs: [], same: true }
        : await list(setup, project.cacheDir);
      files = listed.groups[0].files;
      return listed;
    });
    if (!hasThreshold(project)) return host;
    return {
      ...host,
      warnings: [
        'pytest-cov enforces a threshold, so each batch ends with a plain run of all files.',
      ],
      withoutSetup: false,
      end: () => checkThreshold(interpreter, project, files),
    };
  },
  prepare: ({ setup, cacheDir }) =>
    Promise.resolve(new PytestWorker(JSON.parse(setup) as Setup, cacheDir)),
  async verify(project, files) {
    const request = { args: project.args, files };
    return (await runPlain(await findInterpreter(project), project.cacheDir, request)).reports;
  },
});
