import assert from 'node:assert/strict';
import { test } from 'node:test';
import { brokenBy } from './compiles.mjs';

test('a script may name a variable await or yield, also when it is recorded', () => {
  const programs = ['await-run', 'await\nx', 'f(yield)', 'function f() { return await(x) }'];
  assert.deepEqual(brokenBy('fuzz-steps_driver', programs), []);
});
