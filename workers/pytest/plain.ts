// Runs of pytest that are not traced: for `verify`, and to check a threshold of pytest-cov.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type * as wire from '#schema';
import { type Reports, reportOf } from '../runtime/foreign/cli';
import { type Project, foldersUpTo } from '../runtime/foreign/project';
import { recordEffect } from '../runtime/trace/recorder';
import type { Interpreter } from './interpreter';
import { type Request, Session } from './session';

const CONFIGS = 'pytest.toml pytest.ini .pytest.ini pyproject.toml tox.ini setup.cfg .coveragerc';
const ADDED_OPTIONS = /^addopts\s*=.*(?:\n(?:[ \t\]"'].*|\r?$))*/gm;

/** `abort` is the output of a session that failed other than by a file or a test. */
export async function runPlain(
  interpreter: Interpreter,
  cacheDir: string,
  request: Request,
): Promise<{ reports: Reports; abort?: string }> {
  const session = new Session(interpreter, cacheDir, 'plain');
  session.begin(request);
  const reports: Reports = new Map();
  const titles = new Map<string, wire.CollectedTest[]>();
  let isAborted = false;
  for (let event; (event = await session.next());) {
    isAborted ||= event.type === 'aborted';
    if (event.type === 'collected') titles.set(event.file, event.tests);
    if (event.type === 'ended')
      reportOf(reports, event.file).tests.push({
        ...event,
        ...titles.get(event.file)![event.test],
      });
    if (event.type === 'done') {
      const errors = isAborted ? [{ message: 'pytest stopped.', frames: [] }] : [];
      reportOf(reports, event.file).errors.push(...event.errors, ...errors);
    }
  }
  await session.close();
  return { reports, abort: isAborted ? session.tail : undefined };
}

/** By the text of the config, as a host must say so before pytest has started. */
export function hasThreshold({ root, args }: Project): boolean {
  const paths = foldersUpTo(root).flatMap((folder) =>
    CONFIGS.split(' ').map((name) => join(folder, name)),
  );
  const texts = paths.filter((path) => existsSync(path)).map((path) => readFileSync(path, 'utf8'));
  const config = texts.join('\n').replace(/^\s*[#;].*/gm, '');
  const options = [
    ...args,
    process.env.PYTEST_ADDOPTS,
    ...(config.match(ADDED_OPTIONS) ?? []),
  ].join(' ');
  if (!/--cov(?![\w-])/.test(options) || /--no-cov(?![\w-])/.test(options)) return false;
  return /--cov-(fail-under|config)/.test(options) || /^\s*fail_under\b/m.test(config);
}

/** Only a run of all files has the coverage that the threshold is about. */
export async function checkThreshold(
  interpreter: Interpreter,
  project: Project,
  files: string[],
): Promise<void> {
  recordEffect('opaque', 'pytest-cov');
  if (files.length === 0) return;
  const request = { args: project.args, files, withCoverage: true };
  const { abort } = await runPlain(interpreter, project.cacheDir, request);
  if (abort !== undefined) throw new Error(/Required test coverage.*/.exec(abort)?.[0] ?? abort);
}
