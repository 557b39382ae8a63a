// The VSIX in a real VS Code. That is slow to start, so the files of cases/ share one window, in
// the order of their names. Each leaves the service running and the project green.
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { installVsCode } from '../../../support/vscode.mjs';
import { createShop } from './fixture.mjs';

test('the extension in VS Code', async (t) => {
  const project = await createShop(null);
  const code = await installVsCode(join(project.outside, 'code'), {
    env: { LTR_E2E_PROJECT: project.outside },
  }).catch(async (error) => {
    await project.dispose();
    throw error;
  });
  t.after(() => code.close().finally(() => project.dispose()));
  await code.open(project.root);

  // A case builds on those before it, so after a failure each would only run out of time.
  let failed = false;
  const steps = {
    test: (name, body) =>
      t.test(name, { skip: failed && 'an earlier case failed' }, async () => {
        failed = true;
        await body().catch(async (cause) => {
          const shown = await code.page.locator('body').innerText();
          throw new Error(`${cause.message}\nThe window shows: ${shown.replace(/\s+/g, ' ')}`, {
            cause,
          });
        });
        failed = false;
      }),
  };
  const cases = new URL('cases/', import.meta.url);
  for (const name of fs.readdirSync(cases).sort())
    await (await import(new URL(name, cases))).default(steps, { code, project });
});
