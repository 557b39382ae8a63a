// The tests of node:test's adapter on the other Nodes that it knows.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { cleanEnvironment } from '../../support/environment.mjs';
import { programs } from '../../support/programs.mjs';
import { MAJOR } from './fixture.mjs';

const files = fs
  .readdirSync(import.meta.dirname)
  .filter((name) => /\.(test|slow)\.mjs$/.test(name) && name !== basename(import.meta.filename))
  .map((name) => join(import.meta.dirname, name));

for (const major of [20, 22, 24, 26].filter((each) => each !== MAJOR)) {
  test(`Node ${major}`, async () => {
    const { status, stdout } = spawnSync(
      join(await programs(`nodejs=${major}`), 'node'),
      ['--test', '--test-concurrency=1', '--test-reporter=spec', ...files],
      { env: cleanEnvironment(), encoding: 'utf8' },
    );
    assert.equal(status, 0, stdout);
  });
}
