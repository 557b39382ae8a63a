import assert from 'node:assert/strict';
import { GREEN } from '../fixture.mjs';

export default async (t, { code, project }) => {
  await t.test('the selected project has the status bar, and stops alone', async () => {
    await code.command('Live Test Runner: Select Project');
    await code.pick('money');
    await code.status(/Tests live: 3 passed/);
    await code.command('Live Test Runner: Stop');
    await code.status(/Tests stopped/);
    const { projects } = await project.status();
    assert.deepEqual(
      projects.filter(({ state }) => state === 'stopped').map(({ name }) => name),
      ['money'],
    );
    await code.command('Live Test Runner: Select Project');
    await code.pick('All projects');
    await code.status(GREEN);
  });

  await t.test('the window attaches again after a restart', async () => {
    await project.stop();
    await code.status(/Tests stopped/);
    project.edit('money/money.ts', '100', '10');
    await project.start();
    await code.status(/Tests live: 1 failed, 5 passed/);
  });

  await t.test('the diagnostic report is copied', async () => {
    await code.command('Copy Diagnostic Report');
    await code.page.getByText('Copied.').first().waitFor();
    assert.match(await code.clipboard(), /money[^]*Editor: code-server/);
  });

  await t.test('folders of one monorepo share a root, and another has its own', async () => {
    project.write('../solo/package.json', { name: 'solo', scripts: { test: 'jest' } });
    project.write('../solo/solo.test.js', `test('alone', () => {});`);
    const folders = ['cart', 'money', '../solo'].map((path) => ({ path: project.path(path) }));
    project.write('all.code-workspace', { folders });
    code.configure({ 'security.workspace.trust.enabled': false });
    await code.open(project.path('all.code-workspace'));
    await code.status(/Tests live: 1 failed, 5 passed/);
    await code.command('Testing: Focus on Test Explorer View');
    await code.treeRow('solo', 'Not yet run').first().waitFor();
    await code.treeRow('vitest').first().waitFor();
    assert.equal(await code.treeRow('vitest').count(), 1);
  });

  await t.test('Stop All ends the service', async () => {
    const watch = await project.watch();
    await code.command('Live Test Runner: Stop All');
    await watch.waitFor('daemon.stopped');
    await code.status(/Tests stopped/);
  });

  await t.test('a pinned root is the only one', async () => {
    await code.command('Select Project Root');
    await code.pick('solo');
    await code.treeRow('vitest').waitFor({ state: 'detached' });
    await code.treeRow('solo').first().waitFor();
  });
};
