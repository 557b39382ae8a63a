import assert from 'node:assert/strict';
import { test } from 'node:test';
import { brokenBy } from './compiles.mjs';

test('a script may name a variable await or yield, also when it is recorded', () => {
  const programs = ['await-run', 'await\nx', 'f(yield)', 'function f() { return await(x) }'];
  assert.deepEqual(brokenBy('fuzz-steps_driver', programs), []);
});

test("an export's `from` may stand on a line of its own", () => {
  const programs = ["export { default }\nfrom\n'a';b", "export { a as b }\nfrom\n'a'\nc()"];
  for (const driver of ['common-syntax-probes_driver', 'fuzz-steps_driver'])
    assert.deepEqual(brokenBy(driver, programs), []);
});
