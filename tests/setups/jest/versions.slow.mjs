// Each version of Jest, with what most projects use of it.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { errorsOf } from '../../e2e/common.mjs';
import { jest30 } from '../../support/project.mjs';
import { checkSetup } from '../../support/setup.mjs';
import { printed } from '../../support/verdicts.mjs';
import { config } from '../../workers/jest/support.mjs';
import { bareJest, price, typedPrice, withFiles } from './fixtures.mjs';

const FEATURES = {
  'src/features.test.js': `jest.mock('./clock');
jest.mock('os');
test.concurrent('runs beside', async () => {});
test.concurrent.each([1, 2])('runs beside %i', async (n) => expect(n).toBeTruthy());
test('takes manual mocks', () => {
  expect([require('./clock'), require('os'), require('./data.json')]).toEqual(['mock', 'os', [1]]);
});
test('has no snapshot yet', () => expect(1).toMatchSnapshot());
test('prints', () => console.warn('careful'));`,
  'src/clock.js': `module.exports = 'real';`,
  'src/data.json': [1],
  'src/__mocks__/clock.js': `module.exports = 'mock';`,
  '__mocks__/os.js': `module.exports = 'os';`,
  'src/retry.test.js': `jest.retryTimes(2);
let tries = 0;
test('passes at last', () => expect(++tries).toBe(3));
test('was set up', () => expect(process.env.SET_UP).toBe('yes'));`,
  // Outside jsdom, the fake timers of Jest 28 fail on Node 20.
  'src/dom.test.js': `/** @jest-environment jsdom */
test('skips time', () => {
  jest.useFakeTimers();
  const ring = jest.fn();
  setTimeout(ring, 60000);
  jest.advanceTimersByTime(60000);
  jest.useRealTimers();
  expect(ring).toHaveBeenCalled();
});
test('has a document', () => expect(document.body.tagName).toBe('BODY'));`,
  'setup.ts': `export default async (): Promise<void> => void (process.env.SET_UP = 'yes');`,
  ...config({ globalSetup: './setup.ts' }),
};

const TS_JEST = {
  ...config({ preset: 'ts-jest' }),
  'tsconfig.json': {
    compilerOptions: { strict: true, esModuleInterop: true, skipLibCheck: true, types: ['jest'] },
  },
};

const ESM = {
  files: {
    ...config({ transform: {} }),
    'price.js': 'export const price = (count) => {\n  return count * 3;\n};',
    'tax.cjs': 'exports.tax = (sum) => sum + 1;',
    'price.test.js': `import { tax } from './tax.cjs';
const { price } = await import('./price.js');
test('multiplies', () => expect(tax(price(2))).toBe(7));`,
  },
  manifest: { type: 'module' },
  edit: { ...price.edit, path: 'price.js' },
  fails: ['price.test.js'],
};

for (const version of [27, 28, 29, 30]) {
  const toolbox = `jest${version}`;

  describe(`Jest ${version}`, () => {
    test('babel-jest, mocks, concurrent tests, retries and fake timers', async (t) => {
      const runner = { ...jest30, toolbox };
      const project = await checkSetup(t, { ...withFiles(typedPrice, FEATURES), runner });
      const { tests } = await project.result('src/price.test.ts');
      assert.deepEqual([tests[0].errors[0].actual, tests[0].errors[0].frames[0].line], ['8', 3]);
      const features = await project.result('src/features.test.js');
      assert.deepEqual(printed(features.tests.at(-1)), [{ level: 'warn', text: 'careful' }]);
      assert.equal((await project.ltrctl('verify')).code, 0);
    });

    test('ts-jest', async (t) => {
      const runner = bareJest(toolbox);
      const project = await checkSetup(t, { ...withFiles(typedPrice, TS_JEST), runner });
      project.edit('src/price.ts', '  count: number', '  count: 1');
      await project.settle();
      assert.match(errorsOf(await project.result('src/price.test.ts')), /TS2345/);
    });

    test('ES modules, by a flag in the script', async (t) => {
      const script = 'node --experimental-vm-modules node_modules/jest/bin/jest.js';
      await checkSetup(t, { ...ESM, runner: bareJest(toolbox), script });
    });
  });
}

test('ES modules, by .npmrc', async (t) => {
  const files = { '.npmrc': 'node-options=--experimental-vm-modules\n' };
  await checkSetup(t, { ...withFiles(ESM, files), runner: bareJest() });
});

test('Jest 27 with jasmine2', async (t) => {
  const files = {
    ...config({ testRunner: 'jest-jasmine2' }),
    'jasmine.test.js': `it('has spies', () => expect(jasmine.createSpy()).toBeDefined());
it('has no snapshot yet', () => expect(1).toMatchSnapshot());`,
  };
  await checkSetup(t, { ...withFiles(price, files), runner: bareJest('jest27') });
});
