// The runners that tests drive. A project of any of them takes ES modules, TypeScript, and `test`
// and `expect` as globals, so that one fixture serves all.

const [major, minor] = process.versions.node.split('.').map(Number);

function jestOf(version) {
  const presets = [
    ['@babel/preset-env', { targets: { node: 'current' } }],
    '@babel/preset-typescript',
  ];
  return {
    name: 'jest',
    version,
    title: `Jest ${version}`,
    toolbox: `jest${version}`,
    script: 'jest',
    files: { 'babel.config.json': JSON.stringify({ presets }) },
    configFile: 'jest.config.cjs',
    mocks: 'jest',
    coldReportArgs: ['--no-cache', '--json'],
  };
}

export function vitestOf(version) {
  return {
    name: 'vitest',
    version,
    title: `Vitest ${version}`,
    toolbox: `vitest${version}`,
    script: 'vitest run --globals',
    files: {},
    configFile: 'vitest.config.mjs',
    mocks: 'vi',
    coldReportArgs: ['--no-cache', '--reporter=json'],
  };
}

export const jest29 = jestOf(29);
export const jest30 = jestOf(30);
export const vitest4 = vitestOf(4);

const newestVitest = major > 22 || (major === 22 && minor >= 12) ? 5 : 4;
const chosenVitest = Number(process.env.LTR_VITEST ?? newestVitest);

/** The version in `LTR_VITEST`, or else the newest that this Node can run. */
export const vitest = chosenVitest === 4 ? vitest4 : vitestOf(chosenVitest);

/** Its fixtures are its own, since Node gives them no globals and no `expect`. */
export const nodeTest = {
  name: 'node:test',
  title: 'node:test',
  script: 'node --test',
  files: {},
  /** Flags after the script's patterns would be taken for patterns. */
  reportEnv: (path) => ({
    NODE_OPTIONS: `--test-reporter=${new URL('node-reporter.mjs', import.meta.url)} --test-reporter-destination=${path}`,
  }),
};

export const nodeTestTsx = {
  ...nodeTest,
  title: 'node:test with tsx',
  toolbox: 'tsx',
  script: 'node --import tsx --test *.test.ts',
};

/** One of each kind. */
export const runners = [jest30, vitest];
