// A monorepo of small packages that share one node_modules, and a library that all of them use.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { run } from '../processes.mjs';

export const RUNNERS = {
  vitest: { toolbox: 'vitest4', script: 'vitest run --globals', babel: undefined },
  jest: {
    toolbox: 'jest30',
    script: 'jest',
    babel: { presets: [['@babel/preset-env', { targets: { node: 'current' } }]] },
  },
};

/** @typedef {keyof typeof RUNNERS} RunnerName */

const MODULES = ['cart', 'price', 'stock'];

/** @param {number} number */
export const packageFolder = (number) => `packages/p${String(number).padStart(3, '0')}`;

/** @param {number} number */
export const editedFile = (number) => `${packageFolder(number)}/src/${MODULES[0]}.js`;

/** @param {string} statement Runs first in the module's function. */
export const sourceWith = (statement) => `import { base } from '@bench/library';
export function add(count) {
  ${statement}
  return base() + count;
}
`;

/** @param {string} module */
const testOf = (module) => `import { add } from './${module}';
test('adds', () => expect(add(1)).toBe(3));
test('adds nothing', () => expect(add(0)).toBe(2));
`;

/**
 * @param {string} folder
 * @param {Record<string, string | object | undefined>} files
 */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    if (content === undefined) continue;
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
  }
}

/**
 * @param {string} folder
 * @param {string[]} argv
 */
async function runIn(folder, argv) {
  const { code, stderr } = await run({ root: folder, env: process.env }, argv);
  if (code !== 0) throw new Error(`${argv.join(' ')} failed:\n${stderr}`);
}

/**
 * Returns the node_modules that it made there.
 * @param {string} folder
 * @param {RunnerName} runner
 */
export async function installRunner(folder, runner) {
  const toolbox = new URL(
    `../../tests/support/toolboxes/${RUNNERS[runner].toolbox}`,
    import.meta.url,
  );
  fs.cpSync(fileURLToPath(toolbox), folder, { recursive: true });
  await runIn(folder, ['npm', 'ci', '--include=dev', '--ignore-scripts', '--prefer-offline']);
  return path.join(folder, 'node_modules');
}

/**
 * @param {string} root
 * @param {{ runner: RunnerName, modules: string, packages: number, budgetMb: number }} plan
 */
export async function generate(root, { runner, modules, packages, budgetMb }) {
  writeFiles(root, {
    'package.json': { private: true, workspaces: ['packages/*'] },
    'livetest.config.json': { memoryBudgetMb: budgetMb },
    'packages/library/package.json': { name: '@bench/library', main: 'index.js' },
    'packages/library/index.js': 'export const base = () => 2;\n',
  });
  await runIn(root, ['cp', '-al', modules, '.']);
  fs.mkdirSync(path.join(root, 'node_modules/@bench'));
  fs.symlinkSync('../../packages/library', path.join(root, 'node_modules/@bench/library'));

  const { script, babel } = RUNNERS[runner];
  for (let number = 1; number <= packages; number++) {
    const folder = path.join(root, packageFolder(number));
    const manifest = { name: path.basename(folder), scripts: { test: script } };
    writeFiles(folder, { 'package.json': manifest, 'babel.config.json': babel });
    for (const module of MODULES) {
      writeFiles(folder, {
        [`src/${module}.js`]: sourceWith(''),
        [`src/${module}.test.js`]: testOf(module),
      });
    }
  }
}
