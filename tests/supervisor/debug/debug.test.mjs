// `ltrctl debug` on Jest and Vitest: which tests its configuration runs, and a breakpoint.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createProject, jest30, runners, vitest } from '../../support/project.mjs';
import { cart, checkBreakpoint, checkChoices, configurationOf, marksOf } from './support.mjs';

const impatient = {
  jest: { 'jest.config.cjs': 'module.exports = { testTimeout: 100 };' },
  vitest: { 'vitest.config.mjs': 'export default { test: { testTimeout: 100 } };' },
};
const RAN = `const ran = (mark) => console.log('<' + mark + '>');`;
const TWINS = `${RAN}
test('twin', () => ran('first'));
test('twin', () => ran('second'));
test.each([1, 2])('row %i', (row) => ran('row-' + row));
test('row zero', () => ran('zero'));
`;

for (const runner of runners) {
  test(`${runner.title}: exactly the chosen test or suite runs, up to a breakpoint`, async (t) => {
    const project = await createProject(t, {
      runner,
      script: `${runner.script} --coverage -t '.*' cart`,
      files: {
        ...cart(),
        ...impatient[runner.name],
        'cart.test.jsx': `${RAN} test('waits', () => ran('lookalike'));`,
      },
    });
    await project.ltrctl('list');
    await checkChoices(project, 'cart.test.js');
    await checkBreakpoint(project, 'cart.test.js');
    assert.ok(!project.exists('coverage'));
    assert.deepEqual(project.processes(), []);
  });
}

test('rows are chosen by the template before a run, and exactly after one', async (t) => {
  const project = await createProject(t, { runner: vitest, files: { 'a.test.js': TWINS } });
  const before = await configurationOf(project, 'a.test.js:4');
  assert.match(before.notes, /Vitest cannot leave out 1 other test of this file: "row zero"/);

  await project.ltrctl('run');
  assert.deepEqual(await marksOf(project, 'a.test.js:4'), ['row-1', 'row-2']);
  const { tests } = await project.result('a.test.js');
  assert.deepEqual(await marksOf(project, tests[3].id), ['row-2']);
  if (vitest.version >= 3) assert.deepEqual(await marksOf(project, tests[1].id), ['second']);
});

test('what cannot be debugged, or told apart, is named', async (t) => {
  const files = { 'a.test.js': TWINS, 'b.test.js': TWINS, 'source.js': '' };
  const project = await createProject(t, { runner: jest30, files });
  const { notes } = await configurationOf(project, 'a.test.js:3');
  assert.match(notes, /Jest cannot leave out 1 other test of this file: "twin"/);

  const refusals = [
    [[], /name a test file/],
    [['.'], /one test file is debugged at a time/],
    [['source.js'], /source\.js is no test file/],
    [['a.test.js:1'], /no test or suite around line 1/],
    [['a.test.js#0123456789ab'], /no test of a\.test\.js matches/],
    [['a.test.js', '--port', '70000'], /a port up to 65535/],
  ];
  for (const [args, message] of refusals) {
    const { code, stderr } = await project.ltrctl('debug', '--print', ...args);
    assert.equal(code, 2, stderr);
    assert.match(stderr, message);
  }
});

test("the user's command, options and variables are layered over the script's", async (t) => {
  const project = await createProject(t, {
    runner: jest30,
    script: 'A=script B=script C=script D=script node --no-warnings node_modules/.bin/jest -e',
    manifest: { name: 'shop' },
    files: { 'a.test.js': `${RAN} test('one', () => ran(process.env.C));` },
  });
  const configured = (debug, shop = {}) => {
    project.write('livetest.config.json', { debug, runners: { shop } });
    return configurationOf(project, 'a.test.js');
  };
  const jest = project.path('node_modules/jest/bin/jest.js');

  const plain = await configured({});
  assert.deepEqual(
    [plain.type, plain.request, plain.cwd, plain.runtimeArgs, plain.program, plain.args[0]],
    ['node', 'launch', project.root, ['--no-warnings'], jest, '-e'],
  );
  assert.equal(plain.autoAttachChildProcesses, true);

  const command = 'C=command D=command node -r ./hook.cjs node_modules/jest/bin/jest.js --verbose';
  const own = await configured(
    { command, options: { env: { D: '${workspaceFolder}' }, console: 'internalConsole' } },
    { env: { B: 'config', C: 'config' }, debug: { options: { args: ['--silent'], trace: true } } },
  );
  const { A, B, C, D } = own.env;
  assert.deepEqual([A, B, C, D], ['script', 'config', 'command', project.root]);
  assert.deepEqual(
    [own.runtimeArgs, own.program, own.args.slice(0, 2), own.console, own.trace],
    [['-r', './hook.cjs'], jest, ['--verbose', '--silent'], 'internalConsole', true],
  );

  const options = { runtimeExecutable: 'react-scripts', runtimeArgs: ['test'] };
  const taken = await configured({ options });
  assert.deepEqual(
    [taken.runtimeExecutable, taken.program, taken.runtimeArgs[0], taken.runtimeArgs.at(-1)],
    ['react-scripts', undefined, 'test', project.path('a.test.js')],
  );

  await configured({ command: 'C=mine jest' });
  assert.deepEqual(await marksOf(project, 'a.test.js'), ['mine']);

  for (const debug of [{ command: 'tsc && jest' }, { options: { args: '--silent' } }]) {
    project.write('livetest.config.json', { debug });
    const { code, stderr } = await project.ltrctl('debug', '--print', 'a.test.js');
    assert.equal(code, 3, stderr);
    assert.match(stderr, /"debug\.(command|options\.args)" must be/);
  }
});
