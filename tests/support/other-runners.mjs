// The runners beside Jest and Vitest, on their real programs.
import { execFileSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { cleanEnvironment } from './environment.mjs';
import { programs } from './programs.mjs';
import { createProject } from './project.mjs';

export const rstest = { name: 'rstest', toolbox: 'clis', script: 'rstest run' };
export const playwright = { name: 'playwright', toolbox: 'clis', script: 'playwright test' };
export const bun = { name: 'bun', program: 'bun', script: 'bun test' };
export const deno = { name: 'deno', program: 'deno', files: { 'deno.json': {} } };
export const pytest = { name: 'pytest', files: { 'pytest.ini': '[pytest]\n' } };

/** The Python that Debian's python3-pytest is for, or another that has pytest. */
export const python = process.env.LTR_PYTHON ?? '/usr/bin/python3';

/** Makes a virtual environment that has the system's pytest. */
export function makeEnvironment(project, folder = '.venv') {
  const args = ['-m', 'venv', '--without-pip', '--system-site-packages', project.path(folder)];
  execFileSync(python, args);
}

/** As `createProject`. A runner that needs no package.json gets none. */
export async function createOther(t, runner, { env, files, ...options } = {}) {
  const folder = runner.program && (await programs(runner.program));
  const project = await createProject(t, {
    script: runner.script,
    files: { ...runner.files, ...files },
    env: {
      DENO_NO_UPDATE_CHECK: '1',
      DO_NOT_TRACK: '1',
      PYTHONDONTWRITEBYTECODE: undefined,
      ...(folder && { PATH: folder + delimiter + cleanEnvironment().PATH }),
      ...env,
    },
    ...options,
  });
  project.env.DENO_DIR = `${project.outside}/deno`;
  if (runner.toolbox) await project.install(runner);
  if (!runner.script && !options.script) project.remove('package.json');
  if (runner === pytest) makeEnvironment(project);
  return project;
}
