// Each transformer writes imports and exports in its own way. The recording is the same.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createProject, jest30, nodeTest, vitest, vitestOf } from '../support/project.mjs';
import { ask, record } from './support.mjs';

const sources = (extension, head = '') => ({
  [`rates.${extension}`]: 'export default 2;\nexport const fee = 1;',
  [`price.${extension}`]: `import rate, { fee as extra } from './rates.js';
export let calls = 0;
export function price(count) {
  calls += 1;
  return count * rate + extra;
}`,
  [`index.${extension}`]: `export { price } from './price.js';`,
  [`a.test.${extension}`]: `import * as shop from './index.js'; ${head}
test('prices', async () => {
  const found = await shop.price(3);
  if (found !== 7) throw new Error('wrong');
});`,
});

const asModules = { manifest: { type: 'module' } };
const tsJest = {
  transform: { '\\.ts$': ['ts-jest', { diagnostics: false }] },
  moduleNameMapper: { '^(\\./.*)\\.js$': '$1' },
};

const SETUPS = {
  'ts-jest': {
    runner: jest30,
    files: {
      ...sources('ts'),
      'jest.config.json': tsJest,
      'tsconfig.json': { compilerOptions: { target: 'es2022', esModuleInterop: true } },
    },
  },
  'Jest with ES modules': {
    runner: jest30,
    script: 'NODE_OPTIONS=--experimental-vm-modules jest',
    files: sources('js'),
    ...asModules,
  },
  'Jest from a stem': { runner: jest30, files: sources('js'), env: { LTR_RUNG: 'shared' } },
  'Vitest from a stem': { runner: vitest, files: sources('js'), env: { LTR_RUNG: 'shared' } },
  'Vitest 3': { runner: vitestOf(3), files: sources('js') },
  'node:test': {
    runner: nodeTest,
    files: sources('js', `import { test } from 'node:test';`),
    ...asModules,
  },
};

for (const [title, setup] of Object.entries(SETUPS)) {
  test(title, async (t) => {
    const extension = 'a.test.ts' in setup.files ? 'ts' : 'js';
    const project = await createProject(t, setup);
    await project.start();
    await project.settle();
    const { result, steps, first } = await record(project, `a.test.${extension}`);
    assert.equal(result.status, 'passed');
    const places = new Set(steps.map(({ at }) => at.replace(/\.\w+:/, ':')));
    assert.deepEqual([...places], ['a.test:3', 'price:4', 'price:5', 'a.test:4']);
    const { scopes, depth, hasSource } = first(`price.${extension}:5`);
    assert.deepEqual([depth, hasSource, scopes.Module.calls], [2, true, '1']);
    assert.deepEqual([scopes.Local, scopes.Imports], [{ count: '3' }, { rate: '2', extra: '1' }]);
    assert.deepEqual(first(`a.test.${extension}:4`).values, { found: '7' });

    const expression = '[count, rate, extra, calls]';
    const { inspection } = await ask(project, 'inspect', `price.${extension}:5`, { expression });
    assert.deepEqual(inspection.tests[0].values, [{ text: '[3, 2, 1, 1]' }]);
  });
}
