// Browser projects are left out unless the script asks for them. Then Vitest itself runs them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { createProject, vitest4 } from '../../support/project.mjs';
import { checkSetup } from '../../support/setup.mjs';

const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], {
  encoding: 'utf8',
}).trim();

const options = {
  runner: { ...vitest4, toolbox: 'vitest-browser' },
  files: {
    'vitest.config.mjs': `import { playwright } from '@vitest/browser-playwright';
      const browser = {
        enabled: true,
        headless: true,
        provider: playwright({ launchOptions: ${JSON.stringify({ executablePath })} }),
        instances: [{ browser: 'chromium' }],
      };
      export default { test: { projects: [
        { test: { name: 'unit', globals: true, include: ['unit.test.js'] } },
        { test: { name: 'page', globals: true, include: ['page.test.js'], browser } },
      ] } };`,
    'width.js': `export const width = '10px';`,
    'unit.test.js': `test('passes', () => {});`,
    'page.test.js': `import { width } from './width';
      test('is laid out', () => {
        document.body.style.width = width;
        expect(document.body.clientWidth).toBe(10);
      });`,
  },
};

test('a browser project is left out, and status says so', async (t) => {
  const project = await createProject(t, options);
  assert.deepEqual((await project.ltrctl('run', '--json')).json.ran, ['unit.test.js']);
  const { stdout } = await project.ltrctl('status');
  assert.match(stdout, /Left out: 1 browser test file of the Vitest project "page \(chromium\)"/);
  const { status, differences } = (await project.ltrctl('verify', '--json')).json;
  assert.deepEqual([status, differences.map(({ finding }) => finding)], ['equal', ['unchecked']]);
});

test('a browser project that the script names runs in its browser', async (t) => {
  const project = await checkSetup(t, {
    ...options,
    script: `vitest run --project '*'`,
    edit: { path: 'width.js', from: '10', to: '20' },
    fails: ['page.test.js'],
    covered: false,
  });
  const [{ errors }] = (await project.result('page.test.js')).tests;
  assert.deepEqual([errors[0].frames[0].path, errors[0].frames[0].line], ['page.test.js', 4]);
});
