import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { createOther, pytest } from '../../support/other-runners.mjs';
import { serve } from './support.mjs';

const CALC = `
import pytest
from calc import add

class TestAdd:
    def test_small(self):
        print("adding")
        assert add(1, 2) == 3

@pytest.mark.parametrize("n", [1, 2])
def test_zero(n):
    assert add(n, 0) == n

@pytest.mark.skip
def test_later():
    pass
`;

test('pytest lists, runs and reports each test, and writes nothing into the tree', async (t) => {
  const project = await createOther(t, pytest, {
    files: {
      'pytest.ini': '[pytest]\naddopts = -x -s --junitxml=report.xml\n',
      'calc.py': 'def add(a, b):\n    return a - b\n',
      'tests/test_calc.py': CALC,
      'tests/test_broken.py': 'import missing\n',
      'tests/test_unit.py': `\ufeffimport unittest\r\nclass Case(unittest.TestCase):\r\n    def test_é(self):\r\n        pass\r\n`,
    },
  });
  const names = () =>
    fs
      .readdirSync(project.root, { recursive: true })
      .filter((name) => !/^\.(livetest|venv)/.test(name));
  const before = names();
  const outlines = (await project.ltrctl('list', '--json')).json.files;
  const titles = (node) => [node.title, node.children.map(titles)].flat(Infinity).filter(Boolean);
  assert.deepEqual(outlines.map(titles), [
    [],
    ['TestAdd', 'test_small', 'test_zero', 'test_later'],
    ['Case', 'test_é'],
  ]);

  assert.equal((await project.ltrctl('run')).code, 1);
  assert.deepEqual(await project.verdicts(), {
    'tests/test_broken.py': { failed: true, tests: [] },
    'tests/test_calc.py': {
      failed: true,
      tests: [
        'TestAdd > test_small: failed',
        'test_later: skipped',
        'test_zero[1]: passed',
        'test_zero[2]: passed',
      ],
    },
    'tests/test_unit.py': { failed: false, tests: ['Case > test_é: passed'] },
  });
  const [broken, calc] = await project.results();
  assert.match(broken.errors[0].message, /No module named 'missing'/);
  const [small] = calc.tests;
  assert.equal(small.id, outlines[1].children[0].children[0].id);
  assert.match(small.errors[0].message, /^assert -1 == 3/);
  assert.deepEqual([small.line, small.errors[0].frames[0].line], [6, 8]);
  assert.deepEqual(small.output, [{ level: 'stdout', text: 'adding\n' }]);

  const { code, json } = await project.ltrctl('run', 'tests/test_calc.py:11', '--json');
  assert.deepEqual([code, json.totals.tests], [0, 2]);
  assert.equal((await project.ltrctl('verify', '--json')).json.status, 'equal');
  assert.deepEqual(names(), before);
});

test('an edit reruns the pytest files that imported, read or looked for it', async (t) => {
  const project = await createOther(t, pytest, {
    files: {
      'one.py': 'ONE = 1\n',
      'two.py': 'from one import ONE\nTWO = ONE + 1\n',
      'settings.py':
        'import functools\n@functools.lru_cache()\ndef load():\n    return open("data.txt").read()\n',
      'data.txt': 'a',
      'tests/test_a.py':
        'import one, settings\ndef test_a():\n    assert (one.ONE, settings.load()) == (1, "a")\n',
      'tests/test_b.py': 'def test_b():\n    import two\n    assert two.TWO == 2\n',
      'tests/test_c.py': 'from settings import load\ndef test_c():\n    assert load() == "a"\n',
      'tests/test_d.py':
        'import os\ndef test_d():\n    assert not os.path.exists("flag") and "BAD" not in os.environ\n',
      'tests/deep/conftest.py': 'import pytest\n@pytest.fixture\ndef five():\n    return 5\n',
      'tests/deep/test_e.py':
        'def test_e(five, tmp_path):\n    (tmp_path / "x").write_text("")\n    assert five == 5\n',
    },
  });
  const [a, b, c, d] = [...'abcd'].map((name) => `tests/test_${name}.py`);
  const e = 'tests/deep/test_e.py';
  const after = await serve(project);
  const { mtime } = fs.statSync(project.path('one.py'));
  const editUnseenByPython = () => {
    fs.writeFileSync(project.path('one.py'), 'ONE = 2\n');
    fs.utimesSync(project.path('one.py'), mtime, mtime);
  };
  // The first file to call `load` leaves its cache for the other.
  assert.deepEqual(await after(editUnseenByPython), [[a, b, c], 'failed']);
  assert.deepEqual(await after(() => project.write('tests/one.py', 'ONE = 1\n')), [
    [a, b, c],
    'passed',
  ]);
  assert.deepEqual(await after(() => project.write('data.txt', 'b')), [[a, c], 'failed']);
  assert.deepEqual(await after(() => project.write('flag', '')), [[d], 'failed']);
  assert.deepEqual(await after(() => project.edit('tests/deep/conftest.py', '5', '6')), [
    [e],
    'failed',
  ]);
  assert.deepEqual(await after(() => project.write('README.md', '')), [[], 'failed']);
  project.remove('flag');
  assert.equal(
    (await project.ltrctl('run', '--dry-run', '--json', { env: { OTHER: '1' } })).stdout.includes(
      d,
    ),
    false,
  );
  assert.equal((await project.ltrctl('run', d, { env: { BAD: '1' } })).code, 1);
  const config = () => project.write('pytest.ini', '[pytest]\naddopts = -k test_b\n');
  assert.deepEqual(await after(config), [[e, a, b, c, d], 'passed']);
});

test('state that one pytest file leaves for another counts as in a whole run', async (t) => {
  const reader = (check) => `import os, time, store\ndef test_b(box):\n    assert ${check}\n`;
  const writer = (top, body) => `import os, time, store\n${top}\ndef test_a(box):\n    ${body}\n`;
  const CLEAN = 'not store.Shop.items and not box and "LEFT" not in os.environ and time.time()';
  const project = await createOther(t, pytest, {
    files: {
      'conftest.py': 'import pytest\n@pytest.fixture(scope="session")\ndef box():\n    return []\n',
      'store.py': 'class Shop:\n    items = {}\n',
      'plugin.py': 'import store\nstore.Shop.items["plugin"] = 1\n',
      'test_a.py': writer('', 'pass'),
      'test_b.py': reader(CLEAN),
      'test_c.py': 'def test_c(monkeypatch, tmp_path):\n    monkeypatch.setenv("LEFT", "1")\n',
    },
  });
  const [a, b, c] = [...'abc'].map((name) => `test_${name}.py`);
  const after = await serve(project);
  const save = (path, text) => after(() => project.write(path, text));

  const inModule = writer('', 'store.Shop.items["a"] = 1');
  assert.deepEqual(await save(a, inModule), [[a, b], 'failed']);
  assert.deepEqual(await save(b, reader('store.Shop.items')), [[a, b], 'passed']);
  assert.deepEqual(await after(() => project.edit(c, '"1"', '"2"')), [[c], 'passed']);
  assert.equal((await save(b, reader(CLEAN)))[1], 'failed');
  assert.equal((await save(a, writer('', 'pass')))[1], 'passed');
  assert.equal((await save(a, inModule))[1], 'failed');

  for (const [top, body] of [
    ['', 'box.append(1)'],
    ['', 'os.environ["LEFT"] = "1"'],
    ['', 'time.time = lambda: 0'],
    ['import plugin', 'pass'],
  ]) {
    assert.equal((await save(a, writer('', `assert ${top.length + body.length}`)))[1], 'passed');
    assert.equal((await save(a, writer(top, body)))[1], 'failed', top + body);
  }
});

test('a Python that is missing, or lacks pytest, is an error with its remedy', async (t) => {
  const project = await createOther(t, pytest, {
    files: { 'test_a.py': 'def test_a():\n    pass\n' },
    config: {
      pythonPath: 'gone/python',
      runners: { python: { adapter: 'pytest', match: ['**/*.py'] } },
    },
  });
  const error = async () => {
    assert.equal((await project.ltrctl('run')).code, 1);
    const { status, projects } = await project.status();
    assert.deepEqual([status, projects.map(({ name }) => name)], ['errored', ['python']]);
    return projects[0].error;
  };
  assert.match(await error(), /cannot find the Python .*gone\/python.*"pythonPath"/);
  project.edit('livetest.config.json', 'gone/python', '.venv/bin/python');
  project.edit('.venv/pyvenv.cfg', 'packages = true', 'packages = false');
  assert.match(
    await error(),
    /no module named pytest; run `.*\.venv\/bin\/python -m pip install pytest`/,
  );
});
