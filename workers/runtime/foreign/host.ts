// What the adapters of runners in processes of their own have in common.
import { readFileSync, writeFileSync } from 'node:fs';
import type * as wire from '#schema';
import type { Adapter, Host } from '../adapter';
import { setScratch } from '../scratch';
import { serve } from '../serve';
import { type Reports, isRed } from './cli';
import type { Project } from './project';

export interface ForeignAdapter extends Adapter {
  /** A cold, plain run of these files, of the `fileCount` that there are. */
  verify(project: Project, files: string[], fileCount: number): Promise<Reports>;
}

/** A host that transforms nothing, and has no setup and no coverage. */
export function listingHost(version: string, list: Host['list']): Host {
  return {
    version,
    warnings: [],
    withoutSetup: true,
    list,
    changed() {},
    answer: () => Promise.resolve({ data: '', inputs: [] }),
    begin: () => Promise.resolve(''),
    end: () => Promise.resolve(),
    cover: () => Promise.resolve({ files: [], thresholds: [] }),
  };
}

/** Its files never run side by side, as they would not in a plain run, or not without its care. */
export function onlyGroup(setup: unknown, files: string[], joint: boolean): wire.Group {
  const sequences = joint && files.length > 0 ? [{ files }] : [];
  const settings = { setup: JSON.stringify(setup), nodeArgs: [], maxWorkers: 1 };
  return { name: '', ...settings, files, sequences, joint };
}

/** `verify ROOT SCRATCH REPORT COMMAND FILE…`, where COMMAND is a file with a PlainCommand as JSON. */
async function verify(adapter: ForeignAdapter, args: string[]): Promise<void> {
  const [root, cacheDir, report, request, ...named] = args;
  const command = JSON.parse(readFileSync(request, 'utf8')) as wire.PlainCommand;
  const files = command.files.filter((path) => named.length === 0 || named.includes(path));
  const project = { ...command, root, cacheDir };
  setScratch(cacheDir);
  const reports =
    files.length > 0 ? await adapter.verify(project, files, command.files.length) : [];
  const testResults = [...reports].map(([name, file]) => ({
    name,
    status: isRed(file) ? 'failed' : 'passed',
    assertionResults: file.tests.map(({ titles, status, durationMs }) => ({
      ancestorTitles: titles.slice(0, -1),
      title: titles.at(-1),
      status,
      duration: durationMs,
    })),
  }));
  writeFileSync(report, JSON.stringify({ testResults }));
}

export function serveForeign(adapter: ForeignAdapter): void {
  if (process.argv[2] === 'verify') void verify(adapter, process.argv.slice(3));
  else serve(adapter);
}
