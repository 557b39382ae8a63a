// One large Jest project. Each test file has ten tests and five sources of its own, in plain
// CommonJS, so that the service's own work is not lost among that of the tests.
import fs from 'node:fs';
import path from 'node:path';
import { installRunner, writeFiles } from '../monorepo/generate.mjs';

const TESTS = 10;
const PARTS = ['north', 'east', 'south', 'west'];
const UNITS_IN_FOLDER = 20;

/** @param {number} number */
const unitPath = (number) => `src/area${Math.floor(number / UNITS_IN_FOLDER)}/unit${number}`;

/** @param {number} number */
export const editedFile = (number) => `${unitPath(number)}-${PARTS[0]}.js`;

/**
 * @param {number} number
 * @param {string} statement Runs first in the module's function.
 */
export const partWith = (number, statement) => `exports.add = function (count) {
  ${statement}
  return count + ${number};
};
`;

/** @param {number} number */
function unit(number) {
  const parts = PARTS.map((part) => `require('./unit${number}-${part}')`);
  const tests = Array.from(
    { length: TESTS },
    (_, count) =>
      `test('adds to ${count}', () => expect(total(${count})).toBe(${count + number * PARTS.length}));\n`,
  );
  return {
    [`${unitPath(number)}.js`]: `const parts = [${parts.join(', ')}];
exports.total = (count) => parts.reduce((sum, part) => part.add(sum), count);
`,
    [`${unitPath(number)}.test.js`]: `const { total } = require('./unit${number}');\n${tests.join('')}`,
    ...Object.fromEntries(
      PARTS.map((part) => [`${unitPath(number)}-${part}.js`, partWith(number, '')]),
    ),
  };
}

/**
 * Returns the root of the workspace with this many test files. One that is there is reused, and so
 * is its store. All share the packages in `folder`.
 * @param {string} folder
 * @param {number} files
 */
export async function workspaceOf(folder, files) {
  if (!fs.existsSync(path.join(folder, 'node_modules', 'jest')))
    await installRunner(folder, 'jest');
  const root = path.join(fs.realpathSync(folder), `files-${files}`);
  if (fs.existsSync(path.join(root, 'package.json'))) return root;
  for (let number = 1; number <= files; number++) writeFiles(root, unit(number));
  writeFiles(root, { 'package.json': { scripts: { test: 'jest' }, jest: { transform: {} } } });
  return root;
}
