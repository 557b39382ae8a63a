// Each test of node:test gets the verdict, the output and the error that Node gives it.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { errorsOf } from '../../e2e/common.mjs';
import { createProject, nodeTest } from '../../support/project.mjs';
import { commonJs, esm } from './fixture.mjs';

const files = {
  'kinds.test.mjs': esm(`describe('suite', () => {
  const calls = [];
  before(() => calls.push('before'));
  beforeEach(() => calls.push('each'));
  it('has its hooks', () => assert.deepEqual(calls, ['before', 'each']));
  it('differs', () => assert.deepEqual({ a: 1, b: 2 }, { a: 1, b: 3 }));
  it.skip('is skipped', () => assert.fail());
  it.todo('is to do', () => assert.fail());
});
test('parent', async (t) => {
  await t.test('passes', () => console.log('from the child'));
  await t.test('fails', () => { const a = 1, b = 0; if (a) assert.ok(a && b); });
});
test('skips itself', (t) => t.skip());
test('calls back', (t, done) => setImmediate(done));
test('mocks', (t) => {
  t.mock.method(console, 'log', () => {});
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const late = t.mock.fn();
  setTimeout(late, 1e6);
  t.mock.timers.tick(1e6);
  assert.equal(late.mock.callCount(), 1);
});`),
  'together.test.mjs': esm(`describe('together', { concurrency: true }, () => {
  const open = {};
  const gate = (name) => new Promise((resolve) => (open[name] = resolve));
  const [first, second] = [gate('first'), gate('second')];
  it('first', async () => { await first; console.log('one'); open.second(); });
  it('second', async () => { open.first(); await second; console.error('two'); });
});`),
  'main.test.cjs': commonJs(`function probed(a) { if (a) { return new Error('here').stack; } }
test('is the main module', () => {
  assert.equal(require.main, module);
  assert.deepEqual(process.argv.slice(1), [__filename]);
});
test('sees no probes', () => {
  assert.match(probed(1), /main.test.cjs:2:38\\)/);
  assert.equal(String(probed), "function probed(a) { if (a) { return new Error('here').stack; } }");
});`),
  'test/script.js': `require('node:assert').ok(true);`,
  'hook.test.mjs': esm(`describe('suite', () => {
  before(() => { throw new Error('no database'); });
  it('needs it', () => {});
});`),
  'after.test.mjs': esm(
    `after(() => { throw new Error('no cleanup'); });\ntest('passes', () => {});`,
  ),
  'late.test.mjs': esm(
    `test('passes', () => void setTimeout(() => { throw new Error('late'); }, 5));`,
  ),
  'code.test.mjs': esm(
    `test('passes', () => {});\nprocess.on('exit', () => (process.exitCode = 3));`,
  ),
  'exit.test.cjs': commonJs(`test('exits', () => process.exit(2));`),
  'await.test.mjs': `await new Promise(() => {});`,
  'syntax.test.mjs': `import './broken.mjs';`,
  'broken.mjs': `\nconst = 1;`,
  'node_modules/dependency/index.test.js': 'throw new Error();',
};

describe('node:test', () => {
  let project;
  let results;
  const testOf = (path, ...titles) =>
    results[path].tests.find((each) => `${each.titles}` === `${titles}`);
  const printed = ({ output }) => output.map(({ level, text }) => `${level}: ${text}`);

  before(async () => {
    project = await createProject(null, { runner: nodeTest, files });
    await project.start();
    await project.settle();
    results = Object.fromEntries((await project.results()).map((file) => [file.path, file]));
  });
  after(() => project.dispose());

  test('gives the verdicts of a plain run, and `verify` agrees', async () => {
    const plain = await project.plainVerdicts();
    // Node reports nothing of the test in which its process ends.
    plain['exit.test.cjs'].tests.push('exits: skipped');
    assert.deepEqual(await project.verdicts(), plain);
    const green = Object.keys(results).filter((path) => results[path].status === 'passed');
    assert.deepEqual(green, ['main.test.cjs', 'test/script.js', 'together.test.mjs']);
    const { json } = await project.ltrctl('verify', '--json');
    assert.deepEqual([json.status, json.differences], ['equal', []]);
  });

  test('output belongs to the test that printed it, also among concurrent ones', () => {
    assert.deepEqual(printed(testOf('kinds.test.mjs', 'parent', 'passes')), [
      'stdout: from the child\n',
    ]);
    assert.deepEqual(printed(testOf('together.test.mjs', 'together', 'first')), ['stdout: one\n']);
    assert.deepEqual(printed(testOf('together.test.mjs', 'together', 'second')), ['stderr: two\n']);
  });

  test('a failure has its diff, its place and its code, without probes', () => {
    const { line, errors } = testOf('kinds.test.mjs', 'suite', 'differs');
    assert.equal(line, 7);
    assert.match(errors[0].diff, /^\+ +b: 2\n- +b: 3$/m);
    const [falsy] = testOf('kinds.test.mjs', 'parent', 'fails').errors;
    assert.match(falsy.message, /assert\.ok\(a && b\)/);
    assert.deepEqual([falsy.frames[0].line, falsy.frames[0].column], [13, 67]);
  });

  test('a file that fails outside its tests says why', () => {
    const causes = {
      'hook.test.mjs': /before hook: Error: no database/,
      'after.test.mjs': /no cleanup/,
      'late.test.mjs': /asynchronous activity.*late/,
      'code.test.mjs': /exited with code 3/,
      'exit.test.cjs': /process\.exit\(2\)/,
      'await.test.mjs': /top-level await never settled/,
      'syntax.test.mjs': /SyntaxError/,
    };
    for (const [path, cause] of Object.entries(causes))
      assert.match(errorsOf(results[path]), cause);
    const { path, line } = results['syntax.test.mjs'].errors[0].frames[0];
    assert.deepEqual([path, line], ['broken.mjs', 2]);
  });

  test('`list` has the subtests, and `run` takes one with its parent', async () => {
    const [outline] = (await project.ltrctl('list', 'kinds.test.mjs', '--json')).json.files;
    const { id } = outline.children.find(({ title }) => title === 'parent').children[1];
    assert.equal(id, testOf('kinds.test.mjs', 'parent', 'fails').id);
    const { failures } = (await project.ltrctl('run', id, '--json')).json;
    assert.deepEqual(failures.map(({ titles }) => `${titles}`).sort(), ['parent', 'parent,fails']);
  });

  test('`doctor` names the command, and finds nothing amiss', async () => {
    const { code, stdout } = await project.ltrctl('doctor');
    assert.equal(code, 0, stdout);
    assert.match(stdout, /node:test \d+.*, with 11 test file/);
  });
});

test("the script's patterns, filters, preloads and variables hold", async (t) => {
  const project = await createProject(t, {
    runner: nodeTest,
    script: `NODE_OPTIONS='-r ./first.cjs' node --env-file .env --import ./setup.mjs --test --test-only checks/*.mjs`,
    files: {
      '.env': 'UNIT=kg',
      'first.cjs': `globalThis.order = ['require'];`,
      'setup.mjs': esm(`order.push('import');\nbeforeEach(() => order.push('hook'));`),
      'checks/a.mjs': esm(`test.only('is set up', () => {
  assert.deepEqual([order, process.env.UNIT], [['require', 'import', 'hook'], 'kg']);
});
test('is left out', () => assert.fail());`),
      'other.test.mjs': 'throw new Error();',
    },
  });
  const { status, ran, timing } = (await project.ltrctl('run', '--json')).json;
  assert.deepEqual([status, ran, timing.rung], ['passed', ['checks/a.mjs'], 'fork']);
  assert.equal((await project.ltrctl('verify', '--json')).json.status, 'equal');
  project.write('.env', 'UNIT=lb');
  await project.start({ env: { UNIT: 'kg' } });
  assert.equal((await project.settle()).status, 'passed');
  assert.match((await project.ltrctl('run')).stdout, /\+ +'lb'/);
});
