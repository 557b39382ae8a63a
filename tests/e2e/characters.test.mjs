// Characters that C strings cannot carry reach the tests as they are.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { nodeTest, runners } from '../support/project.mjs';
import { ranAfter, serveGreen } from './common.mjs';

for (const runner of [...runners, nodeTest]) {
  test(`${runner.title}: a NUL in a source`, async (t) => {
    const project = await serveGreen(t, {
      runner,
      files: {
        'nul.js': `export const isNul = (text) => /^\0$/.test(text); // \0
          export function nul() { return String.raw\`\0\`; }`,
        'nul.test.js': `import assert from 'node:assert'; import { isNul, nul } from './nul.js';
          ${runner === nodeTest ? `import { test } from 'node:test';` : ''}
          test('is made', () => assert.equal(nul().charCodeAt(0), 0));
          test('is found', () => assert.ok(isNul(String.fromCharCode(0))));`,
      },
      manifest: runner === nodeTest ? { type: 'module' } : {},
    });
    await ranAfter(project, 'failed', () => project.edit('nul.js', '`\0`', '`\uFFFD`'));
    assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
    await ranAfter(project, 'passed', () => project.edit('nul.js', '`\uFFFD`', '`\0!`'));
  });
}
