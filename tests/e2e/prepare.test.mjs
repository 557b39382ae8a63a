import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { createProject, jest30 as runner } from '../support/project.mjs';
import { PASSING, ranAfter, settleAs, until } from './common.mjs';

const GENERATE = `echo >> ../count; mkdir -p made; echo "export const size = $(cat size.txt);" > made/size.js`;

const files = {
  'size.txt': '1',
  'size.test.js': `import { size } from './made/size'; test('size', () => expect(size).toBe(1));`,
  'other.test.js': PASSING,
};

const configOf = (prepare, more) => ({ ...more, runners: { root: { prepare } } });
const runsOf = (project) => fs.readFileSync(`${project.outside}/count`, 'utf8').length;

test('prepare runs before the tests, and again only when its inputs or outputs change', async (t) => {
  const config = configOf({ command: GENERATE, inputs: ['*.txt'] });
  const project = await createProject(t, { runner, config, files });
  await project.ltrctl('list');
  assert.equal(project.exists('made'), false);
  assert.equal((await project.ltrctl('run')).code, 0);

  project.write('size.txt', '2');
  assert.equal((await project.status()).status, 'stale');
  project.write('size.txt', '1');
  await project.start();
  await settleAs(project, 'passed');
  project.write('notes.md', 'No input.');
  await settleAs(project, 'passed');
  assert.equal(runsOf(project), 1);

  const grow = () => project.write('size.txt', '2');
  assert.deepEqual(await ranAfter(project, 'failed', grow), ['size.test.js']);
  project.write('size.txt', '1');
  await settleAs(project, 'passed');
  project.write('new.txt', '');
  await settleAs(project, 'passed');
  assert.equal(runsOf(project), 4);

  assert.deepEqual(await ranAfter(project, 'passed', () => project.remove('made')), []);
  assert.equal(runsOf(project), 5);
  await project.ltrctl('run', '--all');
  assert.equal(runsOf(project), 6);
});

test('a prepare that fails, hangs or never settles is an error until it is mended', async (t) => {
  const project = await createProject(t, { runner, files });
  const errorOf = async (...settings) => {
    project.write('livetest.config.json', configOf(...settings));
    return (await settleAs(project, 'errored')).projects[0].error;
  };
  await project.start();
  assert.match(await errorOf({ command: 'echo out of ink; exit 7' }), /prepare.*7.*out of ink/s);
  assert.match(await errorOf({ command: 'sleep 600' }, { hangLimitMs: 50 }), /hangLimitMs/);
  assert.match(await errorOf({ command: 'echo >> size.txt' }), /differ after each of its runs/);
  assert.match(await errorOf({ command: `test -e ready && { ${GENERATE}; }` }), /code 1/);
  project.write('ready', '');
  await settleAs(project, 'passed');
});

test('saves during each of many runs of prepare end in verdicts, with no further save', async (t) => {
  // Each of its first runs waits until its input has been saved again.
  const command = `was=$(cat step.txt); ${GENERATE}
    while [ "$was" -lt 5 ] && [ "$(cat step.txt)" = "$was" ]; do echo "$was" > ../waits; sleep 0.01; done`;
  const config = configOf({ command, inputs: ['*.txt'] });
  const project = await createProject(t, { runner, config, files: { ...files, 'step.txt': '0' } });
  await project.start();
  for (let step = 0; step < 5; step++) {
    await until(
      () => project.exists('../waits') && project.read('../waits') === `${step}\n`,
      () => `run ${step} did not begin`,
    );
    project.write('step.txt', `${step + 1}`);
  }
  await until(
    async () => (await project.status()).status === 'passed',
    () => 'the project stays errored',
  );
});

test('prepare runs again when what it wrote into node_modules is replaced', async (t) => {
  const command =
    'echo >> ../count; mkdir -p node_modules/.made; echo 2 > node_modules/.made/size.json';
  const source = `test('size', () => expect(require('./node_modules/.made/size.json')).toBe(1));`;
  const config = configOf({ command, inputs: ['*.txt'] });
  const project = await createProject(t, { runner, config, files: { 'a.test.js': source } });
  await project.start();
  await settleAs(project, 'failed');
  assert.equal(runsOf(project), 1);
  project.write('node_modules/.made/size.json', '1');
  await settleAs(project, 'failed');
  assert.equal(runsOf(project), 2);
});
