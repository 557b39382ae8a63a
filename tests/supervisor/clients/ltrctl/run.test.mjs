import assert from 'node:assert/strict';
import { test } from 'node:test';
import { breakSum, createSumProject, launchInPipe, mendSum } from './fixture.mjs';

test('run, list and results work without a service', async (t) => {
  const project = await createSumProject(t);

  await t.test('list shows the tree before anything ran', async () => {
    const { stdout } = await project.ltrctl('list', 'sum.test.js');
    assert.match(
      stdout,
      /^ sum.test.js\n {3}sum :2\n {5}adds :3\n {5}keeps :7\n\n2 tests in 1 file/,
    );
    assert.equal((await project.ltrctl('list', '--json')).json.files.length, 2);
  });

  await t.test('a green run ends with its timing and verdict, and leaves no process', async () => {
    const { code, stdout } = await project.ltrctl('run');
    assert.equal(code, 0);
    assert.match(stdout, /^ ✓ sum.test.js \(2 tests\)/m);
    const [timing, verdict] = stdout.trimEnd().split('\n').slice(-2);
    assert.match(timing, /^timing: rung=\w+.* transform=\d+ms start=\d+ms tests=\d+ms total=\d+ms/);
    assert.match(
      verdict,
      /^LIVETEST batch=batch-\d+ status=passed files=2 tests=3 passed=3 failed=0 skipped=0 duration=\d+\.\ds workspace=passed$/,
    );
    assert.deepEqual(project.processes(), []);
  });

  await t.test('--json gives the batch alone', async () => {
    const { code, json } = await project.ltrctl('run', '--json');
    assert.deepEqual([code, json.ran, json.reused, json.workspace], [0, [], 2, 'passed']);
  });

  await t.test('a failure comes with its diff, code frame and output, in plain text', async () => {
    breakSum(project);
    const { code, stdout } = await project.ltrctl('run', 'sum.js');
    assert.equal(code, 1);
    assert.match(stdout, /^ FAIL {2}sum.test.js:3 > sum > adds/m);
    assert.match(stdout, /^ +- +"total": 3,\n +\+ +"total": -1,$/m);
    assert.match(stdout, /^ +5\| +expect\(.*\n +\| {34}\^$/m);
    assert.match(stdout, /│ adding\n +│ LIVETEST forged \\x1b\[2J/);
    assert.equal(stdout.match(/^LIVETEST/gm).length, 1);
    assert.ok(!stdout.includes('\x1b'));
  });

  await t.test('status and results read the store, and exit 0', async () => {
    const status = await project.ltrctl('status', '--json');
    assert.deepEqual([status.code, status.json.source, status.json.status], [0, 'store', 'failed']);
    const results = await project.ltrctl('results', '--failed');
    assert.equal(results.code, 0);
    assert.match(results.stdout, /FAIL {2}sum.test.js:3 > sum > adds/);
    assert.doesNotMatch(results.stdout, /other.test.js/);
  });

  await t.test('a run is judged on its scope', async () => {
    const named = await project.ltrctl('run', '-t', 'sum keeps', '--quiet');
    assert.equal(named.code, 0);
    assert.match(named.stdout, /^LIVETEST \S+ status=passed .* workspace=failed\n$/);
    assert.equal((await project.ltrctl('run', 'sum.test.js:4')).code, 1);
    const outside = await project.ltrctl('run', '--root', project.root, 'other.test.js', {
      cwd: '..',
    });
    assert.equal(outside.code, 0, outside.stderr);
  });

  await t.test('an unknown path or name exits 2', async () => {
    assert.equal((await project.ltrctl('run', 'nowhere.js')).code, 2);
    assert.equal((await project.ltrctl('results', 'nowhere.js')).code, 2);
    assert.equal((await project.ltrctl('run', '-t', 'no such test')).code, 2);
  });

  await t.test('start --once runs everything, and says what was fixed', async () => {
    mendSum(project);
    const { code, stdout } = await project.ltrctl('start', '--once');
    assert.equal(code, 0);
    assert.match(stdout, /✓ other.test.js/);
    assert.match(stdout, /Fixed {2}✓ sum.test.js:\d > sum > adds/);
  });
});

test('a snapshot is written only with -u, and is missed under CI', async (t) => {
  const project = await createSumProject(t, {
    'snap.test.js': `test('looks', () => expect('a').toMatchSnapshot());\n`,
  });
  const run = (...args) => project.ltrctl('run', 'snap.test.js', ...args);
  assert.match((await run()).stdout, /1 not written; `ltrctl run -u` writes it/);
  assert.equal((await run({ env: { CI: 'true' } })).code, 1);
  assert.ok(!project.exists('__snapshots__'));
  assert.match((await run('-u')).stdout, /1 written/);
  assert.ok(project.exists('__snapshots__/snap.test.js.snap'));
});

test('a failure shows while its file still runs, and Ctrl+C leaves', async (t) => {
  const project = await createSumProject(t, {
    'slow.test.js': `test('fails', () => expect(1).toBe(2));
test('never ends', () => new Promise(() => {}), 600_000);\n`,
  });
  const run = launchInPipe(t, project, 'run', 'slow.test.js');
  await run.shows(/FAIL {2}slow.test.js:1 > fails/);
  run.child.kill('SIGINT');
  assert.deepEqual(await run.closed, [null, 'SIGINT']);
  await project.stop();
  assert.deepEqual(project.processes(), []);
});
