// A temporary project with a real runner, driven through the real ltrctl.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { cleanEnvironment, ltrctlPath } from './environment.mjs';
import { Follower, PATIENCE_MS } from './follower.mjs';
import { linkToolbox } from './toolbox.mjs';
import { reportedVerdicts, storedVerdicts } from './verdicts.mjs';

export {
  jest29,
  jest30,
  nodeTest,
  nodeTestTsx,
  runners,
  vitest,
  vitest4,
  vitestOf,
} from './runners.mjs';

const OUR_OWN_BUG = /Sanitizer|runtime error:|CRITICAL \*\*|assertion failed/;

/**
 * Makes a project that is stopped and removed when the test `t` ends. A suite that shares one
 * passes null, and calls `dispose` from its `after` hook.
 *
 * Options: `runner`, `script`, `manifest` and `files` as for `addPackage`; `config`, the contents of
 * livetest.config.json; `env`, variables for every command.
 */
export async function createProject(t, { config, env, ...contents } = {}) {
  const project = new Project(env);
  t?.after(() => project.dispose());
  if (config) project.write('livetest.config.json', config);
  await project.addPackage('.', contents);
  return project;
}

class Project {
  /** A folder for the test's own files, outside the workspace. */
  outside = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'ltr-e2e-')));
  root = join(this.outside, 'my projèct');
  /** Variables for every later command. */
  env;
  /** The ltrctl of every later command. */
  program = ltrctlPath;
  #runners = new Map();

  constructor(env) {
    this.env = { ...env };
    fs.mkdirSync(this.root);
  }

  /** Writes a package.json with the runner's `test` script, or `script`, and installs the runner. */
  async addPackage(folder, { runner, script = runner?.script, manifest, files, install = true }) {
    const all = { 'package.json': { scripts: { test: script }, ...manifest }, ...runner?.files };
    for (const [path, content] of Object.entries({ ...all, ...files }))
      this.write(join(folder, path), content);
    if (runner) this.#runners.set(folder, runner);
    if (runner?.toolbox && install) await this.install(runner, folder);
  }

  install(runner, folder = '.') {
    return linkToolbox(runner.toolbox, this.path(folder));
  }

  path(path) {
    return join(this.root, path);
  }

  /** `content` is text, bytes, or an object to write as JSON. */
  write(path, content) {
    const raw = typeof content === 'string' || Buffer.isBuffer(content);
    fs.mkdirSync(dirname(this.path(path)), { recursive: true });
    // Saved by rename: nobody sees half a file, and a toolbox's hard links stay as they are.
    const draft = join(this.outside, 'draft');
    fs.writeFileSync(draft, raw ? content : JSON.stringify(content, null, 2));
    fs.renameSync(draft, this.path(path));
  }

  read(path) {
    return fs.readFileSync(this.path(path), 'utf8');
  }

  exists(path) {
    return fs.existsSync(this.path(path));
  }

  /** Replaces the first `from`, which must be there. */
  edit(path, from, to) {
    const before = this.read(path);
    assert.ok(before.includes(from), `${path} does not hold ${from}`);
    this.write(
      path,
      before.replace(from, () => to),
    );
  }

  remove(path, options) {
    fs.rmSync(this.path(path), { recursive: true, ...options });
  }

  /**
   * Runs ltrctl to its end: `{ code, stdout, stderr, json }`. The last argument may be
   * `{ env, cwd }`. Reading `json` parses the standard output.
   */
  async ltrctl(...args) {
    const result = await finish(this.#spawnLtrctl(args, PATIENCE_MS));
    assert.doesNotMatch(result.stderr, OUR_OWN_BUG);
    return result;
  }

  /** Starts the service in the background. */
  async start(...args) {
    const { code, stderr } = await this.ltrctl('start', '--detach', ...args);
    assert.equal(code, 0, stderr);
  }

  async stop() {
    const { code, stderr } = await this.ltrctl('stop');
    assert.equal(code, 0, stderr);
  }

  /** The status, once every write so far has its final verdicts. */
  async settle() {
    return (await this.ltrctl('status', '--wait', '--json')).json;
  }

  async status() {
    return (await this.ltrctl('status', '--json')).json;
  }

  /** The stored files, as in `results --json`. */
  async results(...args) {
    return (await this.ltrctl('results', '--json', ...args)).json.files;
  }

  async result(path) {
    return (await this.results(path))[0];
  }

  /** Follows the running service, from its snapshot on. */
  async watch() {
    const follower = this.follow('watch', '--json');
    await follower.waitFor('snapshot');
    return follower;
  }

  /** Follows any command that prints events, such as `start --json`. */
  follow(...args) {
    return new Follower(this.#spawnLtrctl(args));
  }

  /** Starts an editor, or the language server, with a home of its own and pipes for its streams. */
  spawnEditor(program, args) {
    const folders = ['CONFIG', 'DATA', 'STATE', 'CACHE'];
    const env = Object.fromEntries(
      folders.map((name) => [`XDG_${name}_HOME`, join(this.outside, name.toLowerCase())]),
    );
    return this.#spawn(program, args, { env, stdin: 'pipe' });
  }

  /** The stored verdicts, to compare with `plainVerdicts`. */
  async verdicts() {
    return storedVerdicts(await this.results());
  }

  /** Of a cold `npm test` in each package, which may write snapshots as any plain run does. */
  async plainVerdicts() {
    const verdicts = {};
    const report = join(this.outside, 'report.json');
    for (const [cwd, runner] of this.#runners) {
      fs.rmSync(report, { force: true });
      const env = runner.reportEnv?.(report);
      const args = [
        'test',
        '--',
        ...(env ? [] : [...runner.coldReportArgs, `--outputFile=${report}`]),
      ];
      const { stderr } = await finish(this.#spawn('npm', args, { cwd, env, timeout: PATIENCE_MS }));
      assert.ok(fs.existsSync(report), `the plain run wrote no report:\n${stderr}`);
      Object.assign(verdicts, reportedVerdicts(JSON.parse(fs.readFileSync(report)), this.root));
    }
    return verdicts;
  }

  /** The variables for a program of the test's own, which `processes` then finds. */
  environment(changes) {
    return cleanEnvironment({ ...this.env, ...changes, LTR_E2E_PROJECT: this.outside });
  }

  /** The ids of all living processes that descend from this project's commands. */
  processes() {
    const mark = `LTR_E2E_PROJECT=${this.outside}\0`;
    const pids = fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    return pids.filter((pid) => environmentOf(pid).includes(mark)).map(Number);
  }

  /** Also fails the test if the service logged a bug of its own. */
  async dispose() {
    const log = '.livetest/service.log';
    try {
      if (this.processes().length > 0) await this.ltrctl('stop', '--force', '--timeout', '10000');
      if (this.exists(log)) assert.doesNotMatch(this.read(log), OUR_OWN_BUG);
    } finally {
      // One that is being killed may still write.
      for (let left; (left = this.processes()).length > 0; await setImmediate()) left.forEach(kill);
      if (process.env.LTR_KEEP) console.log(`kept ${this.root}`);
      else execFileSync('rm', ['-rf', this.outside]);
    }
  }

  #spawnLtrctl(args, timeout) {
    const options = typeof args.at(-1) === 'object' ? args.pop() : {};
    return this.#spawn(this.program, args, { ...options, timeout });
  }

  #spawn(program, args, { cwd = '.', env, timeout, stdin = 'ignore' }) {
    return spawn(program, args, {
      cwd: this.path(cwd),
      env: this.environment(env),
      stdio: [stdin, 'pipe', 'pipe'],
      timeout,
      killSignal: 'SIGKILL',
    });
  }
}

async function finish(child) {
  const [stdout, stderr, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  const command = child.spawnargs.join(' ');
  assert.equal(signal, null, `${command} crashed or ran out of time:\n${stdout}${stderr}`);
  return {
    code,
    stdout,
    stderr,
    get json() {
      assert.notEqual(stdout, '', `${command} printed nothing and exited ${code}:\n${stderr}`);
      return JSON.parse(stdout);
    },
  };
}

function environmentOf(pid) {
  try {
    return fs.readFileSync(`/proc/${pid}/environ`, 'utf8');
  } catch {
    return ''; // It is gone, or another user's.
  }
}

export function parentOf(pid) {
  try {
    return Number(/\) \S (\d+)/.exec(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'))[1]);
  } catch {
    return undefined; // It is gone.
  }
}

export function kill(pid) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}
