import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createOther, pytest } from '../../support/other-runners.mjs';
import { serve } from './support.mjs';

test('a broken conftest.py, a crash and a subprocess each count where they belong', async (t) => {
  const project = await createOther(t, pytest, {
    files: {
      'app.py': 'READY = True\n',
      'conftest.py': 'import app\n',
      'tool.py': 'print(1)\n',
      'test_a.py': 'def test_a():\n    pass\n',
      'test_child.py': `import subprocess, sys\ndef test_child():\n    assert subprocess.check_output([sys.executable, "-c", "import tool"]) == b"1\\n"\n`,
    },
  });
  const after = await serve(project);
  assert.match((await project.ltrctl('why', 'test_child.py')).stdout, /opaque \(python/);
  assert.deepEqual(await after(() => project.edit('tool.py', '1', '2')), [
    ['test_child.py'],
    'failed',
  ]);
  assert.equal(project.exists('__pycache__'), false);
  project.remove('test_child.py');

  assert.deepEqual(await after(() => project.write('app.py', 'READY =\n')), [
    ['test_a.py'],
    'failed',
  ]);
  assert.match((await project.result('test_a.py')).errors[0].message, /SyntaxError/);
  await after(() => {
    project.write('test_exit.py', 'import os\nos._exit(0)\n');
    project.write('app.py', 'READY = 1\n');
  });
  assert.deepEqual(await project.verdicts(), {
    'test_a.py': { failed: false, tests: ['test_a: passed'] },
    'test_exit.py': { failed: true, tests: [] },
  });
});

test('a conftest.py that makes a file at each start does not keep the service busy', async (t) => {
  const project = await createOther(t, pytest, {
    files: {
      'conftest.py': 'import os\nopen(f"{os.getpid()}.log", "w").close()\n',
      'test_a.py': 'def test_a():\n    pass\n',
    },
  });
  await serve(project);
  project.write('pytest.ini', '[pytest]\naddopts = --unknown\n');
  const { status, projects } = await project.settle();
  assert.equal(status, 'errored');
  assert.match(projects[0].error, /unrecognized arguments: --unknown/);
});

test('a threshold of pytest-cov fails the workspace until it is met', async (t) => {
  const project = await createOther(t, pytest, {
    files: {
      'pytest.ini': '[pytest]\naddopts = --cov=app\n  --cov-report=html --cov-fail-under=100\n',
      'app.py': 'def one():\n    return 1\n',
      'test_a.py': 'import app\ndef test_a():\n    assert app.one\n',
    },
  });
  const { code, json } = await project.ltrctl('run', '--json');
  assert.deepEqual([code, json.totals.passed, json.workspace], [1, 1, 'failed']);
  assert.match(json.failures[0].message, /Required test coverage of 100% not reached/);
  project.edit('test_a.py', 'app.one', 'app.one()');
  assert.equal((await project.ltrctl('run', '--json')).json.workspace, 'passed');
  assert.deepEqual([project.exists('htmlcov'), project.exists('.coverage')], [false, false]);
});
