/* global fs, path */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInWorker } from '../support/runtime.mjs';

test("a failure keeps the message and the user's frames", async () => {
  const { value } = await runInWorker({}, ({ toFailure }) => {
    const stack = [
      'Error: \x1b[1mfirst\x1b[0m',
      '  at least two lines',
      '    at Cart.add [as put] (/my app (old)/cart.ts:3:7)',
      '    at /app/node_modules/lib/index.js:1:1',
      '    at new Promise (<anonymous>)',
      '    at run (node:internal/timers:5:5)',
      '    at async file:///app/%C3%A9.mjs:9:2',
      '    at /my app (old)/plain.ts:4:1',
    ].join('\r\n');
    const quoting = { name: 'Error', message: 'x\n    at /quoted.js:1:1' };
    quoting.stack = `Error: ${quoting.message}\n    at /own.js:2:2`;
    return [toFailure(stack), toFailure(quoting).frames, toFailure(null), toFailure({ code: 1 })];
  });
  assert.deepEqual(value, [
    {
      message: 'Error: first\r\n  at least two lines',
      frames: [
        { path: '/my app (old)/cart.ts', line: 3, column: 7, name: 'Cart.add [as put]' },
        { path: '/app/é.mjs', line: 9, column: 2 },
        { path: '/my app (old)/plain.ts', line: 4, column: 1 },
      ],
    },
    [{ path: '/own.js', line: 2, column: 2 }],
    { message: 'null', frames: [] },
    { message: '{ code: 1 }', frames: [] },
  ]);
});

test('code compiles only as its own kind', async () => {
  const body = ({ compiles }) =>
    ['with (a) return', 'return await a', 'export let a', 'let a, a', '}); (function () {'].map(
      (code) => ['commonjs', 'async', 'module'].filter((kind) => compiles(code, kind)),
    );
  const { value } = await runInWorker({}, body, { nodeArgs: ['--experimental-vm-modules'] });
  assert.deepEqual(value, [['commonjs'], ['async'], ['module'], [], []]);
});

test('the code cache gives back only whole data for the same source', async () => {
  const { value, effects } = await runInWorker({}, ({ CodeCache, cacheDir }) => {
    fs.mkdirSync(cacheDir);
    const cache = new CodeCache(cacheDir);
    const stored = (source) => String(cache.entry(source).data);
    cache.entry('a').save(Buffer.from('compiled'));
    const intact = [stored('a'), stored('b')];
    const file = fs.readdirSync(cacheDir, { recursive: true }).sort().at(-1);
    fs.truncateSync(path.join(cacheDir, file), 24);
    return [...intact, stored('a')];
  });
  assert.deepEqual(value, ['compiled', 'undefined', 'undefined']);
  assert.deepEqual(effects, []);
});
