// Times a whole run of pytest through ltrctl, beside plain pytest, on generated projects.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { ltrctlJson, withService } from './ltrctl.mjs';
import { positive } from './options.mjs';
import { run, scratchFolder } from './processes.mjs';
import { formatFigures, progress, summarize } from './report.mjs';

const TESTS_IN_A_FILE = 10;

const { values } = parseArgs({
  options: {
    files: { type: 'string', default: '200' },
    runs: { type: 'string', default: '3' },
    python: { type: 'string', default: '/usr/bin/python3' },
  },
});
const fileCount = positive('files', values.files);

/**
 * @param {number} files
 * @param {number} steps The work of one test.
 */
function generate(files, steps) {
  const root = scratchFolder();
  /** @type {(name: string, text: string) => void} */
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  };
  write('livetest.config.json', JSON.stringify({ pythonPath: values.python }));
  write('pytest.ini', '[pytest]\n');
  write('app/__init__.py', '');
  write(
    'app/shared.py',
    'import json\n\ndef copy(value):\n    return json.loads(json.dumps(value))\n',
  );
  write(
    'tests/conftest.py',
    `import pytest\n\n@pytest.fixture\ndef steps():\n    return ${steps}\n`,
  );
  for (let file = 0; file < files; file++) {
    const body = 'sum(copy({"n": n})["n"] for _ in range(steps))';
    write(
      `app/part${file}.py`,
      `from .shared import copy\n\ndef total(n, steps):\n    return ${body}\n`,
    );
    const tests = Array.from(
      { length: TESTS_IN_A_FILE },
      (_, n) => `\ndef test_${n}(steps):\n    assert total(${n}, steps) == ${n} * steps\n`,
    );
    write(`tests/test_part${file}.py`, `from app.part${file} import total\n${tests.join('')}`);
  }
  const env = { ...process.env, PYTHONDONTWRITEBYTECODE: undefined };
  return { root, env, workers: os.availableParallelism(), files };
}

/**
 * The two take turns, after one round that fills their caches.
 * @param {ReturnType<typeof generate>} project
 * @param {string} label
 */
async function compare(project, label) {
  progress(label);
  /** @type {Record<'ours' | 'peer', number[]>} */
  const samples = { ours: [], peer: [] };
  for (let round = 0; round <= positive('runs', values.runs); round++) {
    const plain = await run(project, [values.python, '-m', 'pytest', '-q']);
    if (plain.code !== 0) throw new Error(`pytest failed:\n${plain.stdout}${plain.stderr}`);
    const start = performance.now();
    const { status, ran } = await ltrctlJson(project, 'run', '--all');
    const ms = performance.now() - start;
    if (status !== 'passed' || ran.length !== project.files)
      throw new Error(`ltrctl ran ${ran.length} files, with the status ${status}`);
    if (round === 0) continue;
    samples.ours.push(ms);
    samples.peer.push(plain.ms);
  }
  return summarize({ id: 'pytest', label, unit: 'ms', ...samples });
}

const figures = [];
for (const [title, project] of /** @type {const} */ ([
  [`${fileCount} small files`, generate(fileCount, 1)],
  [`${Math.ceil(fileCount / 5)} files that compute`, generate(Math.ceil(fileCount / 5), 1500)],
])) {
  figures.push(await compare(project, `${title}, from no service`));
  figures.push(await withService(project, () => compare(project, `${title}, with a service`)));
}
console.log(formatFigures(figures, ['ltrctl', 'pytest']).join('\n'));
