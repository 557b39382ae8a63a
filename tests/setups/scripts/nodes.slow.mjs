// Each Node that forks, from conda-forge, laid out as nvm would and chosen by .nvmrc.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { settleAs, shop } from '../../e2e/common.mjs';
import { cleanEnvironment } from '../../support/environment.mjs';
import { programs } from '../../support/programs.mjs';
import { createProject, jest30, vitest4 } from '../../support/project.mjs';
import { checkProject } from '../../support/setup.mjs';

const run = promisify(execFile);
const vitest5 = { ...vitest4, version: 5, title: 'Vitest 5', toolbox: 'vitest5' };

async function installNode(major) {
  const bin = await programs(`nodejs=${major}`);
  const { stdout } = await run(join(bin, 'node'), ['--version']);
  return { prefix: dirname(bin), version: stdout.trim() };
}

/** Returns the folder of its programs. */
function addToNvm(project, { prefix, version }) {
  const versions = join(project.outside, 'nvm/versions/node');
  fs.mkdirSync(versions, { recursive: true });
  fs.symlinkSync(prefix, join(versions, version));
  project.env.NVM_DIR = join(project.outside, 'nvm');
  return join(versions, version, 'bin');
}

const versionTest = (version) => `test('runs on it', () => {
  expect(process.version).toBe('${version}');
  expect(process.env.PATH).toContain('/${version}/bin');
});`;

for (const major of [20, 22, 24, 26]) {
  for (const runner of [jest30, major === 20 ? vitest4 : vitest5]) {
    test(`Node ${major}: ${runner.title} is forked`, async (t) => {
      const node = await installNode(major);
      const files = { ...shop, '.nvmrc': `${major}\n`, 'node.test.js': versionTest(node.version) };
      const project = await createProject(t, { runner, files });
      const bin = addToNvm(project, node);
      const { status, timing, failures } = (await project.ltrctl('run', '--json')).json;
      assert.deepEqual([status, timing.rung], ['passed', 'fork'], JSON.stringify(failures));

      // As after `nvm use`, which the plain run needs.
      project.env.PATH = bin + delimiter + cleanEnvironment().PATH;
      await checkProject(project, {
        edit: { path: 'src/price.js', from: 'count * 3', to: 'count * 4' },
        fails: ['src/cart.test.js', 'src/price.test.js'],
      });
    });
  }
}

test('a service moves to the Node of .nvmrc once that is installed', async (t) => {
  const [older, newer] = [await installNode(22), await installNode(26)];
  const files = { '.nvmrc': '22', 'node.test.js': versionTest(newer.version) };
  const project = await createProject(t, { runner: jest30, files });
  addToNvm(project, older);
  await project.start();
  assert.equal((await settleAs(project, 'failed')).projects[0].node, older.version);
  project.write('.nvmrc', '26');
  assert.equal((await settleAs(project, 'failed')).projects[0].node, process.version);
  addToNvm(project, newer);
  assert.equal((await settleAs(project, 'passed')).projects[0].node, newer.version);
});
