// Finds the Python that a user of this project would run pytest with.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { type Project, findProgram, foldersUpTo } from '../runtime/foreign/project';
import { runCommand } from '../runtime/plain/command';
import { record, unseen } from '../runtime/trace/recorder';

export interface Interpreter {
  /** The program, and its own flags. */
  argv: string[];
  /** Its virtual environment, if it is in one. */
  environment?: string;
  /** `python -m pytest` can import from the current folder, and the program `pytest` cannot. */
  style: 'module' | 'program';
  version: string;
}

const OLDEST = { python: [3, 8], pytest: 7 };
const ENVIRONMENTS = ['.venv', 'venv', 'env'];
const PROBE = `
import json, os, sys
try:
    from _pytest import __version__ as pytest, __file__ as source
except ImportError:
    pytest = source = None
print(json.dumps([sys.executable, sys.version_info[:2], sys.prefix != getattr(sys, "base_prefix", sys.prefix) and sys.prefix, pytest, source, sys.path]))`;

type Probed = [string, number[], string | false, string | null, string | null, string[]];

function ownEnvironment(root: string): string | undefined {
  const folders = foldersUpTo(root).flatMap((folder) =>
    ENVIRONMENTS.map((name) => join(folder, name)),
  );
  const found = folders.find((folder) => existsSync(join(folder, 'pyvenv.cfg')));
  const active = found ?? process.env.VIRTUAL_ENV;
  return active && join(active, 'bin/python');
}

/** The interpreter that a script's first line names. */
function interpreterOf(script: string): string | undefined {
  const path = findProgram(script);
  const text = path && unseen(() => readFileSync(path, 'latin1').slice(0, 512));
  const named = /^#! *(\/\S*python[\d.]*)\s/.exec(text ?? '')?.[1];
  const beside = path && script.includes('/') ? join(path, '../python') : undefined;
  return named ?? beside;
}

/** Commands that start a Python, the best first. `words` are those before `pytest` or `-m pytest`. */
function candidates({ root, settings }: Project, words: string[], script?: string): string[][] {
  const { python } = settings;
  if (python) return [[python.includes('/') ? resolve(root, python) : python]];
  // `uv run pytest`, and the like.
  if (script !== undefined && words.length > 0) return [[...words, 'python']];
  if (script === undefined && !/^python3?$/.test(words[0])) return [words];
  const own = script?.includes('/') ? interpreterOf(script) : ownEnvironment(root);
  if (own) return [[own]];
  // What a version manager's shims go by.
  for (const folder of foldersUpTo(root)) record('file', join(folder, '.python-version'));
  for (const name of ['PYENV_VERSION', 'CONDA_PREFIX']) record('env', name);
  const ofScript = interpreterOf(script ?? 'pytest');
  const names =
    script === undefined ? ['python3', 'python', ofScript] : [ofScript, 'python3', 'python'];
  return names.flatMap((name) => (name ? [[name]] : []));
}

async function probe([name, ...rest]: string[]): Promise<Probed | undefined> {
  const program = findProgram(name);
  if (program === undefined) return undefined;
  const argv = [
    program,
    ...rest,
    '-B',
    '-c',
    `import sys; sys.path[:] = filter(None, sys.path)${PROBE}`,
  ];
  const { green, stdout, end, tail } = await unseen(() => runCommand(argv));
  if (!green) throw new Error(`${[name, ...rest].join(' ')} ${end}:\n${tail}`);
  return JSON.parse(stdout.trim().split('\n').at(-1)!) as Probed;
}

function checkVersions([program, python, , pytest]: Probed): void {
  if (python[0] * 100 + python[1] < OLDEST.python[0] * 100 + OLDEST.python[1])
    throw new Error(
      `${program} is Python ${python.join('.')}; pytest needs ${OLDEST.python.join('.')} or newer here`,
    );
  if (parseInt(pytest!) < OLDEST.pytest)
    throw new Error(`${program} has pytest ${pytest}; install pytest ${OLDEST.pytest} or newer`);
}

export async function findInterpreter(project: Project): Promise<Interpreter> {
  const { command } = project.settings;
  const isModule = command.at(-2) === '-m';
  const words = command.slice(0, isModule ? -2 : -1);
  const python = words.findIndex((word) => basename(word).startsWith('python'));
  const flags = python < 0 ? [] : words.splice(python + 1);
  const tried = candidates(project, words, isModule ? undefined : command.at(-1));
  let lacking: string | undefined;
  for (const candidate of tried) {
    const probed = await probe(candidate);
    if (probed === undefined) continue;
    const [program, , environment, version, source, folders] = probed;
    if (version === null) {
      lacking ??= program;
      for (const folder of folders) record('kind', join(folder, '_pytest'));
      continue;
    }
    record('file', join(source!, '../_version.py'));
    checkVersions(probed);
    const style = isModule ? 'module' : 'program';
    return { argv: [program, ...flags], environment: environment || undefined, style, version };
  }
  const remedy = 'or set "pythonPath" in livetest.config.json';
  throw new Error(
    lacking === undefined
      ? `cannot find the Python "${tried[0][0]}"; install it, ${remedy}`
      : `${lacking} has no module named pytest; run \`${lacking} -m pip install pytest\`, ${remedy}`,
  );
}
