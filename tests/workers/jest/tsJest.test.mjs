import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { until } from '../../e2e/common.mjs';
import { createProject } from '../../support/project.mjs';
import { config, jests, observer } from './support.mjs';

const FILES = {
  ...config({ preset: 'ts-jest' }),
  'tsconfig.json': {
    compilerOptions: { strict: true, esModuleInterop: true, types: [], lib: ['es5'] },
  },
  'globals.d.ts': 'declare function test(name: string, body: () => void): void;\n',
  'name.ts': 'export type Name = string;',
  'user.ts': `import type { Name } from './name';\nexport interface User { name: Name }`,
  'level/index.ts': 'export const enum Level { Low = 1 }',
  'shape.ts': 'export {};',
  'user.test.ts': `import type { User } from './user';
test('user', () => {
  const user: User = { name: 'x' };
  const error: Error = { name: user.name, message: '' };
});`,
  'level.test.ts': `import { Level } from './level';
test('level', () => { if (Level.Low + 0 !== 1) throw Level.Low; });`,
};

function hostOf(project) {
  const isHost = (pid) => fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('\0host\0');
  return project.processes().find(isHost);
}

for (const runner of jests) {
  test(`ts-jest on ${runner.title} follows types across files, in one host`, async (t) => {
    const project = await createProject(t, { runner, files: FILES });
    const observe = observer(project);
    await project.start();
    assert.deepEqual((await observe()).failing, []);
    const host = hostOf(project);
    assert.ok(host);

    project.edit('name.ts', 'string', 'number');
    assert.deepEqual(await observe(), { failing: ['user.test.ts'], ran: ['user.test.ts'] });
    const [error] = (await project.result('user.test.ts')).errors;
    assert.match(error.message, /TS2322/);
    assert.doesNotMatch(error.message, /~~~/);
    assert.equal(error.frames[0].line, 3);
    project.edit('name.ts', 'number', `'x'`);
    assert.deepEqual((await observe()).failing, []);

    project.edit('level/index.ts', '1', '2');
    assert.deepEqual(await observe(), { failing: ['level.test.ts'], ran: ['level.test.ts'] });
    project.write('level.ts', 'export const enum Level { Low = 1 }');
    assert.deepEqual(await observe(), { failing: [], ran: ['level.test.ts'] });

    // Nothing imports these two files.
    project.write('shape.ts', 'export {}; declare global { interface Error { code: 1 } }');
    assert.deepEqual((await observe()).failing, ['user.test.ts']);
    project.edit('shape.ts', 'code:', 'code?:');
    assert.deepEqual((await observe()).failing, []);
    project.write('more.d.ts', 'interface Error { more: 1 }');
    assert.deepEqual((await observe()).failing, ['user.test.ts']);

    assert.equal(hostOf(project), host);
    assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
  });
}

const STOCK = {
  ...config({
    transform: { '\\.ts$': ['ts-jest', { astTransformers: { before: ['./tell.js'] } }] },
  }),
  'tsconfig.json': FILES['tsconfig.json'],
  'globals.d.ts': FILES['globals.d.ts'],
  'tell.js': `exports.name = 'tell';
exports.version = 1;
exports.factory = () => () => (file) => {
  require('node:fs').appendFileSync('../compiled', require('node:path').basename(file.fileName) + ' ');
  return file;
};`,
  'stock.ts': `export class Stock {
  count() { return 1; }
  private spare() { return 2; }
}`,
  'shop.ts': `import { Stock } from './stock';\nexport const stock = new Stock();`,
  'shop.test.ts': `import { stock } from './shop';
test('counts', () => { if (stock.count() !== 1) throw 1; });
export const uncalled = (): number => stock['spare']();`,
};

test('ts-jest checks importers again only if the types that they see have changed', async (t) => {
  const project = await createProject(t, { runner: jests.at(-1), files: STOCK });
  const observe = observer(project);
  const save = async (from, to) => {
    project.write('../compiled', '');
    project.edit('stock.ts', from, to);
    const { failing } = await observe();
    return { failing, compiled: project.read('../compiled').trim().split(' ').sort() };
  };
  const failing = ['shop.test.ts'];
  await project.start();
  assert.deepEqual((await observe()).failing, []);

  assert.deepEqual(await save('return 1', 'return 3'), { failing, compiled: ['stock.ts'] });
  assert.deepEqual(await save('return 3', 'return +1'), { failing: [], compiled: ['stock.ts'] });
  for (const [from, to] of [
    ['return +1', `return '1'`],
    ['return 2', `return '2'`],
  ]) {
    assert.deepEqual((await save(from, to)).failing, failing);
    assert.match((await project.result('shop.test.ts')).errors[0].message, /TS2\d+/);
    project.edit('stock.ts', to, from);
    assert.deepEqual((await observe()).failing, []);
  }

  await project.stop();
  project.write('../compiled', '');
  await project.start();
  await until(
    () => project.read('../compiled') !== '',
    () => 'the new host never loaded its transformer',
  );
  assert.deepEqual(await save('return +1', 'return 4'), { failing, compiled: ['stock.ts'] });
});

test('ts-jest follows global types that only a test brings, and a patched package', async (t) => {
  const { compilerOptions } = FILES['tsconfig.json'];
  const files = {
    ...config({
      preset: 'ts-jest/presets/js-with-ts',
      transformIgnorePatterns: ['/node_modules/(?!dep/)'],
    }),
    'tsconfig.json': {
      compilerOptions: { ...compilerOptions, allowJs: true, outDir: 'out' },
      include: ['src'],
    },
    'src/globals.d.ts': `${FILES['globals.d.ts']}declare function require(name: string): any;`,
    'src/limit.ts': 'export const read = (): number => limit;',
    'test/augment.ts': 'export {}; declare global { var limit: number }',
    'test/limit.test.ts': `import './augment';
import { read } from '../src/limit';
test('limit', () => { if (!read || require('dep').one !== 1) throw 1; });`,
  };
  const project = await createProject(t, { runner: jests.at(-1), files });
  project.write('node_modules/dep/index.ts', 'export const one: number = 1;');
  const run = async () => (await project.ltrctl('run')).code;
  await project.start();
  assert.equal(await run(), 0);

  project.edit('node_modules/dep/index.ts', '1', '2');
  assert.equal(await run(), 1);
  project.edit('node_modules/dep/index.ts', '2', '1');
  assert.equal(await run(), 0);

  project.edit('test/augment.ts', 'number', 'string');
  assert.equal(await run(), 1);
  assert.match((await project.result('test/limit.test.ts')).errors[0].message, /TS2322/);
  project.edit('test/augment.ts', 'string', 'number');
  assert.equal(await run(), 0);
});

test("ts-jest lends a package's global types only to the test that imports it", async (t) => {
  const body = `import { read } from '../src/limit';\ntest('limit', () => { if (!read) throw 1; });`;
  const files = {
    ...config({ preset: 'ts-jest' }),
    'tsconfig.json': { ...FILES['tsconfig.json'], include: ['src'] },
    'src/globals.d.ts': FILES['globals.d.ts'],
    'src/limit.ts': 'export const read = (): number => limit;',
    'test/limit.test.ts': `import 'limits';\n${body}`,
    'test/other.test.ts': `export {};\ntest('other', () => {});`,
  };
  const project = await createProject(t, { runner: jests.at(-1), files });
  project.write('node_modules/limits/index.js', '');
  project.write('node_modules/limits/index.d.ts', 'export {}; declare global { var limit: 1 }');
  const observe = observer(project);
  await project.start();
  assert.deepEqual((await observe()).failing, []);

  project.edit('test/other.test.ts', 'other', 'another');
  await observe();
  project.edit('src/limit.ts', '=> limit', '=> limit + 1');
  assert.deepEqual((await observe()).failing, []);

  project.write('test/limit.test.ts', body);
  assert.deepEqual((await observe()).failing, ['test/limit.test.ts']);
  assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
});
