// Reads that no hook sees by itself, of preloads, processes and addons; and writes without an event.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createRepository } from '../ci/support.mjs';
import { createProject, jest30, vitest } from '../support/project.mjs';
import { PASSING, ranAfter, serveGreen, settleAs } from './common.mjs';

const EXEC = `const { execSync } = require('node:child_process');\n`;
const WORD = `test('word', () => expect(process.env.WORD).toBe('good'));`;
const SET_WORD = `fs.appendFileSync('../cache', 'x'); fs.readFileSync('../cache');
  process.env.WORD = process.env.OTHER ?? fs.readFileSync('word.txt', 'utf8');`;

async function run(project, env) {
  const { status, ran } = (await project.ltrctl('run', '--json', { env })).json;
  return [status, ran.length];
}

for (const [runner, script] of [
  [jest30, 'node -r ./first.cjs node_modules/.bin/jest'],
  [vitest, `NODE_OPTIONS='--import ./first.mjs' ${vitest.script}`],
]) {
  test(`${runner.title}: the files and variables that a preload reads are inputs`, async (t) => {
    const options = runner === vitest ? '--import ./first.mjs' : undefined;
    const files = {
      'first.cjs': `const fs = require('node:fs'); ${SET_WORD}`,
      'first.mjs': `import fs from 'node:fs'; await fs.promises.access('.'); ${SET_WORD}`,
      'word.txt': 'good',
      'a.test.js': `${WORD}
        test('options', () => expect(process.env.NODE_OPTIONS).toBe(${JSON.stringify(options)}));`,
    };
    const project = await createProject(t, { runner, script, files });
    assert.deepEqual(await run(project), ['passed', 1]);
    assert.deepEqual(await run(project, { UNREAD: '1' }), ['skipped', 0]);
    assert.deepEqual(await run(project, { OTHER: 'bad' }), ['failed', 1]);
    project.write('word.txt', 'bad');
    assert.deepEqual(await run(project), ['failed', 1]);
  });
}

test("a config's process may read anything, and write each time", async (t) => {
  const config = `${EXEC}execSync('date +%N >> config.log; echo 1 > made.js');
    process.env.WORD = String(execSync('cat word.txt more.txt'));`;
  const files = {
    'jest.config.cjs': config,
    'config.log': '',
    'word.txt': 'good',
    'a.test.js': `const fs = require('node:fs'); fs.writeFileSync('out.txt', String(Math.random()));
      require('./made.js'); ${WORD}`,
  };
  const project = await createProject(t, { runner: jest30, files });
  const more = join(project.outside, 'more.txt');
  fs.writeFileSync(more, '');
  fs.symlinkSync(more, project.path('more.txt'));
  await project.start();
  await settleAs(project, 'passed');
  project.write('word.txt', 'bad');
  await settleAs(project, 'failed');
  project.write('word.txt', 'good');
  await settleAs(project, 'passed');
  fs.writeFileSync(more, ' and more');
  assert.equal((await run(project))[0], 'failed');
});

test("a transformer's process may read anything, and only another outcome reruns tests", async (t) => {
  const config = `import { execSync } from 'node:child_process';
    let word;
    const transform = (code, id) =>
      id.endsWith('word.js') ? code.replace('WORD', (word ??= execSync('cat word.txt'))) : null;
    export default { plugins: [{ name: 'word', transform }] };`;
  const files = {
    'vitest.config.mjs': config,
    'word.txt': 'good',
    'word.js': `export const word = 'WORD';`,
    'a.test.js': `import { word } from './word.js'; test('word', () => expect(word).toBe('good'));`,
    'b.test.js': PASSING,
  };
  const project = await serveGreen(t, { runner: vitest, files, config: { ignore: ['*.txt'] } });
  const edit = () => project.write('word.txt', 'bad');
  assert.deepEqual(await ranAfter(project, 'failed', edit), ['a.test.js']);
});

test('a config that asks git about the history depends on that, and not on the files', async (t) => {
  const config = `${EXEC}process.env.WORD = String(execSync('git log -1 --format=%s')).trim();`;
  const files = {
    'jest.config.cjs': config,
    'a.test.js': `test('subject', () => expect(process.env.WORD).toBe('a change'));`,
  };
  const project = await createRepository(t, { runner: jest30, script: 'jest a.test', files });
  await project.start();
  await settleAs(project, 'passed');
  assert.deepEqual(await ranAfter(project, 'passed', () => project.write('notes.md', '')), []);
  project.git('commit', '--allow-empty', '-m', 'another');
  await settleAs(project, 'failed');
});

test('the processes and threads of known tools leave a config as it is', async (t) => {
  const files = {
    'vitest.config.mjs': `import '@tailwindcss/node'; import 'some-binding'; export default {};`,
    'a.test.js': PASSING,
  };
  const project = await createProject(t, { runner: vitest, files });
  const packages = {
    '@tailwindcss/node': `require('node:module').register('data:text/javascript,');`,
    'some-binding': `${EXEC}execSync('ldd --version');`,
  };
  for (const [name, code] of Object.entries(packages)) {
    project.write(`node_modules/${name}/package.json`, { name });
    project.write(`node_modules/${name}/index.js`, code);
  }
  assert.deepEqual(await run(project), ['passed', 1]);
  project.write('notes.md', '');
  assert.deepEqual(await run(project), ['skipped', 0]);
});

test("a config's addon may read anything", async (t) => {
  const addon = `#include <stdio.h>
    #include <stdlib.h>
    void *napi_register_module_v1(void *env, void *exports) {
      char word[9];
      setenv("WORD", fgets(word, sizeof word, fopen("word.txt", "r")), 1);
      return exports;
    }`;
  const files = { 'jest.config.cjs': `require('./word.node');`, 'word.c': addon };
  const project = await createProject(t, {
    runner: jest30,
    files: { ...files, 'word.txt': 'good', 'a.test.js': WORD },
  });
  execFileSync('cc', ['-shared', '-fPIC', 'word.c', '-o', 'word.node'], { cwd: project.root });
  assert.deepEqual(await run(project), ['passed', 1]);
  assert.equal((await project.status()).status, 'passed');
  project.write('word.txt', 'bad');
  assert.equal((await project.status()).status, 'stale');
  assert.deepEqual(await run(project), ['failed', 1]);
});

test('an install outdates a test whose child loads a package', async (t) => {
  const files = {
    'a.test.js': `${EXEC}test('word', () => expect(String(execSync('cat node_modules/word'))).toBe('good'));`,
  };
  const project = await createProject(t, { runner: jest30, files });
  project.write('node_modules/word', 'good');
  await project.start();
  await settleAs(project, 'passed');
  project.write('node_modules/word', 'bad');
  project.write('node_modules/.package-lock.json', '{}');
  await settleAs(project, 'failed');
});

test('`status --wait` finds writes through a hard link and through an open map', async (t) => {
  const files = {
    'word.txt': 'good',
    'a.test.js': `test('word', () => expect(require('node:fs').readFileSync('word.txt', 'utf8')).toBe('good'));`,
  };
  const project = await serveGreen(t, { runner: jest30, files });
  const link = join(project.outside, 'link.txt');
  fs.linkSync(project.path('word.txt'), link);
  fs.writeFileSync(link, 'evil');
  await settleAs(project, 'failed');

  const code = `import mmap; file = open('word.txt', 'r+b'); map = mmap.mmap(file.fileno(), 0)
map[:] = b'good'; print(flush=True); input()`;
  const mapper = spawn('/usr/bin/python3', ['-c', code], { cwd: project.root });
  t.after(() => mapper.kill());
  await once(mapper.stdout, 'data');
  await settleAs(project, 'passed');
});

for (const pool of ['forks', 'threads']) {
  test(`Vitest's ${pool} get of the script's Node flags what they do in a plain run`, async (t) => {
    const flags = '--expose-gc --env-file vars.env -r ./first.cjs';
    const script = `node ${flags} node_modules/vitest/vitest.mjs run --globals --pool=${pool}`;
    const files = {
      'vars.env': 'LISTED=yes',
      'first.cjs': `process.env.SET = 'yes'; globalThis.preloaded = true;`,
      'a.test.js': `test('variables', () => expect(process.env.LISTED + process.env.SET).toBe('yesyes'));
        test('preload', () => expect(globalThis.preloaded).toBe(undefined));
        test('gc', () => expect('gc' in globalThis).toBe(${pool === 'threads'}));`,
    };
    const project = await createProject(t, { runner: vitest, script, files });
    assert.deepEqual(await run(project), ['passed', 1]);
    assert.deepEqual(await project.verdicts(), await project.plainVerdicts());
    project.write('vars.env', 'LISTED=no');
    assert.deepEqual(await run(project), ['failed', 1]);
  });
}
