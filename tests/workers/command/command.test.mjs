import assert from 'node:assert/strict';
import { test } from 'node:test';
import { python } from '../../support/other-runners.mjs';
import { createProject } from '../../support/project.mjs';

const command = (settings) => ({ adapter: 'command', ...settings });

const TRX = `\ufeff<?xml version="1.0" encoding="utf-8"?>\r
<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">\r
  <Results>
    <UnitTestResult testId="1" testName="Shop.Cart.Adds" outcome="Passed" duration="00:00:01.5" />
    <UnitTestResult testId="2" testName="Shop.Cart.Sums" outcome="Failed">
      <Output><ErrorInfo><Message>1 &lt; 2</Message></ErrorInfo></Output>
    </UnitTestResult>
    <UnitTestResult testId="3" testName="Later" outcome="NotExecuted" />
  </Results>
  <TestDefinitions>
    ${[1, 2, 3].map((id) => `<UnitTest id="${id}"><TestMethod className="Shop.Cart" /></UnitTest>`).join('')}
  </TestDefinitions>
  <ResultSummary outcome="Failed" />
</TestRun>`;

test('a command is judged by its exit code, and reruns only for its inputs', async (t) => {
  const project = await createProject(t, {
    files: { 'src/a.txt': 'good', 'other/b.txt': '' },
    config: { runners: { grep: command({ command: 'grep good src/a.txt', inputs: ['src'] }) } },
  });
  await project.start();
  assert.equal((await project.settle()).status, 'passed');
  const { batch } = await project.result('grep.command');
  project.write('other/b.txt', 'x');
  await project.settle();
  assert.equal((await project.result('grep.command')).batch, batch);
  assert.match(
    (await project.ltrctl('why', 'src/a.txt')).stdout,
    /opaque.*these files reruns it: src/,
  );
  assert.match((await project.ltrctl('doctor')).stdout, /opaque: any change in src/);

  project.write('src/a.txt', 'bad');
  assert.match((await project.settle()).failures[0].message, /exited with code 1/);
  assert.equal((await project.ltrctl('verify', '--json')).json.status, 'equal');
});

test('test files reach a command as arguments, whatever their names', async (t) => {
  const odd = 't/a $(touch made); b.sh';
  const settings = {
    command: 'sh',
    args: ['-e'],
    match: ['t/**'],
    testMatch: ['t/*.sh'],
    testPatterns: [],
  };
  const project = await createProject(t, {
    files: { [odd]: 'true', 't/-c.sh': 'false; true' },
    config: { runners: { shell: command(settings) } },
  });
  assert.equal((await project.ltrctl('run')).code, 1);
  assert.deepEqual(await project.verdicts(), {
    't/-c.sh': { failed: true, tests: ['shell: failed'] },
    [odd]: { failed: false, tests: ['shell: passed'] },
  });
  assert.equal(project.exists('made'), false);
});

test('JUnit XML and TRX give a verdict for each test', async (t) => {
  const pytest = `${python} -B -m pytest -p no:cacheprovider check.py --junitxml={report}`;
  const project = await createProject(t, {
    files: {
      'check.py': 'def test_a():\n    pass\ndef test_b():\n    assert 1 == 2\n',
      'cs/made.txt': TRX,
    },
    config: {
      runners: {
        junit: command({ command: pytest, inputs: ['*.py'] }),
        trx: command({
          root: 'cs',
          command: 'mkdir -p out && cp made.txt out/$$.trx',
          report: 'out',
        }),
      },
    },
  });
  assert.equal((await project.ltrctl('run')).code, 1);
  assert.deepEqual(await project.verdicts(), {
    'cs/trx.command': {
      failed: true,
      tests: ['Shop.Cart > Adds: passed', 'Shop.Cart > Later: skipped', 'Shop.Cart > Sums: failed'],
    },
    'junit.command': { failed: true, tests: ['check > test_a: passed', 'check > test_b: failed'] },
  });
  const [trx, junit] = await project.results();
  assert.deepEqual(
    [trx.fresh, trx.tests[0].durationMs, trx.tests[1].errors[0].message],
    [true, 1500, '1 < 2'],
  );
  assert.match(junit.tests[1].errors[0].message, /assert 1 == 2/);
});

test('a missing program and a report of no use are errors, and the other projects go on', async (t) => {
  const green = '<testsuite><testcase name="a"/></testsuite>';
  const copies = (name) => command({ command: `cp ${name}.xml {report}` });
  const project = await createProject(t, {
    files: {
      'green.xml': green,
      'cut.xml': green.slice(0, -5),
      'other.xml': '<html/>',
      'none.xml': '<testsuites/>',
      'secret.txt': 'hidden text',
      'entity.xml': `<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]>${green.replace('/>', '><failure>&e;</failure></testcase>')}`,
    },
    config: {
      runners: {
        ...Object.fromEntries(
          ['green', 'cut', 'other', 'none', 'entity'].map((name) => [name, copies(name)]),
        ),
        missing: command({ command: 'true', report: 'missing.xml' }),
        old: command({ command: 'true', report: 'green.xml' }),
        exit: command({ command: 'cp green.xml {report}; exit 3' }),
        gone: command({ command: 'no-such-program test' }),
      },
    },
  });
  const { code, json } = await project.ltrctl('run', '--json');
  assert.deepEqual([code, json.status, json.workspace], [1, 'errored', 'errored']);
  const files = Object.fromEntries((await project.results()).map((file) => [file.project, file]));
  const check = (name, status, message) => {
    assert.equal(files[name].status, status, name);
    assert.match(files[name].errors[0].message, message);
  };
  assert.equal(files.green.status, 'passed');
  check('cut', 'errored', /not well-formed/);
  check('other', 'errored', /neither JUnit XML nor TRX/);
  check('none', 'errored', /holds no test/);
  check('entity', 'errored', /DOCTYPE/);
  check('missing', 'errored', /wrote none/);
  check('old', 'errored', /from an earlier run/);
  check('exit', 'failed', /code 3, though no test failed/);
  const gone = (await project.status()).projects.find(({ name }) => name === 'gone');
  assert.match(gone.error, /cannot find the program "no-such-program".*"runners.gone.command"/);
});
