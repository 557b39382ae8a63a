// What the tests of node:test's adapter share.
import assert from 'node:assert/strict';
import { ranAfter } from '../../e2e/common.mjs';

export const MAJOR = parseInt(process.versions.node);

const NAMES = 'after, afterEach, before, beforeEach, describe, it, mock, test';

/** A test file whose first line imports all that it may need. */
export const esm = (body) =>
  `import assert from 'node:assert/strict'; import { ${NAMES} } from 'node:test';\n${body}\n`;

export const commonJs = (body) =>
  `const assert = require('node:assert/strict'); const { ${NAMES} } = require('node:test');\n${body}\n`;

export const money = {
  esm: `export function add(a, b) {\n  return a + b;\n}\nexport function half(a) {\n  return a / 2;\n}\n`,
  commonJs: `exports.add = (a, b) => {\n  return a + b;\n};\nexports.half = (a) => {\n  return a / 2;\n};\n`,
  typed: `export function add(a: number, b: number) {\n  return a + b;\n}\nexport function half(a: number) {\n  return a / 2;\n}\nexport function idle(): void {\n  console.log('idle');\n}\n`,
};

export const ADDS = `test('adds', () => assert.equal(add(1, 2), 3));`;
export const HALVES = `test('halves', () => assert.equal(half(4), 2));`;
export const BREAK_ADD = { from: 'a + b', to: 'a - b' };

export const importing = (specifier, extension) => ({
  [`add.test.${extension}`]: esm(`import { add } from '${specifier}';\n${ADDS}`),
  [`half.test.${extension}`]: esm(`import { half } from '${specifier}';\n${HALVES}`),
});

export const assertRuns = async (project, paths, status, action) =>
  assert.deepEqual(await ranAfter(project, status, action), paths);
