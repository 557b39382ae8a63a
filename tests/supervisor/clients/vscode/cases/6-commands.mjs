import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { GREEN, SUM } from '../fixture.mjs';

export default async (t, { code, project }) => {
  await t.test('Update Snapshots rewrites those of the test at the cursor', async () => {
    const snapshot = (name, value) =>
      `test('${name}', () => expect(3).toMatchInlineSnapshot(\`${value}\`));\n`;
    project.write('money/shot.test.ts', snapshot('one', 1) + snapshot('two', 2));
    await code.status(/2 failed, 6 passed/);
    await code.edit('shot.test.ts', 2);
    await code.command('Live Test Runner: Update Snapshots');
    await code.status(/1 failed, 7 passed/);
    assert.equal(project.read('money/shot.test.ts'), snapshot('one', 1) + snapshot('two', 3));
    await code.command('View: Close All Editors');
    project.remove('money/shot.test.ts');
    await code.status(GREEN);
  });

  await t.test('Run Affected saves, and runs what the uncommitted edits reach', async () => {
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@t', ...args], {
        cwd: project.root,
      });
    git('init', '-q');
    project.write('.git/info/exclude', 'node_modules');
    git('add', '.');
    git('commit', '-qm', 'first');
    await project.settle();
    await code.command('Live Test Runner: Pause');
    await code.status(/Tests paused/);

    const watch = await project.watch();
    await code.replaceLine('cart.js', 2, SUM.replace('0)', '1)'));
    await code.command('Run Affected Tests Now');
    const { result } = await watch.waitFor('batch.finished');
    assert.deepEqual(result.ran, ['cart/cart.test.js']);
    await code.status(/2 failed/);
    await watch.stop();

    project.edit('cart/cart.js', '1)', '0)');
    project.remove('.git');
    await code.command('Live Test Runner: Resume');
    await code.status(GREEN);
  });
};
