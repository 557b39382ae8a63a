import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { repository } from '../../../support/environment.mjs';

const { outputFiles } = buildSync({
  entryPoints: [join(repository, 'supervisor/clients/vscode/platform.ts')],
  format: 'esm',
  write: false,
});
const { platformProblem } = await import(
  `data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`
);

test('the extension says why it cannot run on another system or processor', () => {
  const problem = (platform, arch) => platformProblem({ cpu: ['x64'] }, { platform, arch });
  assert.equal(problem('linux', 'x64'), undefined);
  assert.match(problem('win32', 'x64'), /only on Linux.*WSL/);
  assert.match(problem('linux', 'arm64'), /for x64, and this machine is arm64/);
});
