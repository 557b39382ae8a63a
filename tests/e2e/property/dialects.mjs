// How a world's files are written for a runner. The model's own text is for Jest and Vitest. Node
// gives node:test no globals, finds no module without its extension by `import`, and may know no types.
import { nodeTest } from '../../support/project.mjs';
import { filesOf, placesOf } from './model.mjs';

const TEST_FILE = /\.(test|spec)\.[jt]s$/;
const TEST_IMPORTS = `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n`;

/** Each becomes a name that Node takes for the same kind of file. */
const pathOf = (path) => path.replace('.spec.', '_test.').replace('.test.ts', '.test.mjs');

function forNode(path, text) {
  if (!TEST_FILE.test(path)) return text.replace(/: number \| \d+/g, '');
  return TEST_IMPORTS + text.replaceAll(/expect\((.*)\)\.toBe\(0\)/g, 'assert.equal($1, 0)');
}

/** An import names the file that would have won it, so a new module edits its importers. */
function asModule(world, text) {
  return text.replaceAll(/(\.\.?)\/m(\d+)'/g, (_, folder, module) => {
    const place = placesOf(module).find((path) => path in world.modules) ?? `m${module}.js`;
    return `${folder}/${place.replace('.ts', '.mjs')}'`;
  });
}

function asCommonJs(text) {
  const names = [...text.matchAll(/^export function (\w+)/gm)].map(([, name]) => name);
  const code = text
    .replaceAll(/^import (?:\* as )?(.*) from (.*);/gm, 'const $1 = require($2);')
    .replaceAll(/^import (.*);/gm, 'require($1);')
    .replaceAll(/^export /gm, '');
  return `${code}\nmodule.exports = { ${names} };\n`;
}

function dialectOf(name, { script, files, pathOf, textOf }) {
  const translate = (world) =>
    Object.entries(filesOf(world)).map(([path, text]) =>
      path.startsWith('fixtures/')
        ? [path, text]
        : [pathOf(path), textOf(world, forNode(path, text))],
    );
  const runner = { ...nodeTest, title: `node:test, ${name}`, script, files };
  return { name, runner, pathOf, filesOf: (world) => Object.fromEntries(translate(world)) };
}

export const nodeDialects = [
  dialectOf('node-esm', {
    script: 'node --test',
    files: { 'package.json': { type: 'module', scripts: { test: 'node --test' } } },
    pathOf: (path) => pathOf(path).replace('.ts', '.mjs'),
    textOf: asModule,
  }),
  // `require` tries `m.js`, `m.cjs` and `m/index.js` in the model's order.
  dialectOf('node-commonjs', {
    script: 'node --require ./extensions.js --test *test.*js',
    files: { 'extensions.js': `require.extensions['.cjs'] = require.extensions['.js'];` },
    pathOf: (path) => pathOf(path).replace(/\.(ts|mjs)$/, '.cjs'),
    textOf: (_, text) => asCommonJs(text),
  }),
];

export const sharedDialect = (runner) => ({
  name: runner.toolbox,
  runner,
  filesOf,
});
