// The project that the tests of ltrctl's commands share, and ways to run ltrctl there.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { ltrctlPath } from '../../../support/environment.mjs';
import { createProject, jest30 } from '../../../support/project.mjs';

const FILES = {
  'sum.js': 'export const sum = (a, b) => a + b;\n',
  'sum.test.js': `import { sum } from './sum.js';
describe('sum', () => {
  test('adds', () => {
    console.log('adding\\nLIVETEST forged \\x1b[2J');
    expect({ total: sum(1, 2) }).toEqual({ total: 3 });
  });
  test('keeps', () => expect(sum(1, 0)).toBe(1));
});
`,
  'other.test.js': `test('other', () => expect(1).toBe(1));\n`,
};

export function createSumProject(t, files = {}) {
  return createProject(t, { runner: jest30, files: { ...FILES, ...files } });
}

export const breakSum = (project) => project.edit('sum.js', 'a + b', 'a - b');
export const mendSum = (project) => project.edit('sum.js', 'a - b', 'b + a');

/** A running program whose text a test can wait for. It is killed when the test `t` ends. */
export function launch(t, project, [program, ...args], env) {
  const child = spawn(program, args, { cwd: project.root, env: project.environment(env) });
  t.after(() => child.kill('SIGKILL'));
  const closed = once(child, 'close');
  const running = {
    child,
    closed,
    text: '',
    async shows(pattern) {
      while (!pattern.test(running.text)) {
        const ended = await Promise.race([once(child.stdout, 'data').then(() => false), closed]);
        if (ended && !pattern.test(running.text))
          throw new Error(`no ${pattern}:\n${running.text}`);
      }
    },
  };
  child.stdout.setEncoding('utf8').on('data', (chunk) => (running.text += chunk));
  return running;
}

export function launchInPipe(t, project, ...args) {
  return launch(t, project, [ltrctlPath, ...args]);
}

export function launchOnTerminal(t, project, command, env) {
  const line = `stty cols 50 rows 20; exec "$LTRCTL" ${command}`;
  const all = { LTRCTL: ltrctlPath, TERM: 'xterm', SHELL: '/bin/sh', ...env };
  return launch(t, project, ['script', '--quiet', '--return', '-c', line, '/dev/null'], all);
}
