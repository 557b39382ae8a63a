// Plays the supervisor towards the real runtime and addon. Functions that a test passes in are
// written to files and run in the other process, with `fs`, `path` and `assert` in scope.
import { decode, encode } from '@msgpack/msgpack';
import { buildSync } from 'esbuild';
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build, repository } from '../../support/environment.mjs';

const here = dirname(fileURLToPath(import.meta.url));
const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'ltr-runtime-')));
const libexec = join(scratch, 'libexec');
const bundle = join(libexec, 'script.cjs');
const courier = join(libexec, 'courier');
const started = [];

buildSync({
  entryPoints: [join(here, 'scriptAdapter.ts')],
  inject: [join(repository, 'workers/runtime/globals.ts')],
  outfile: bundle,
  bundle: true,
  platform: 'node',
  target: 'node20',
});
fs.copyFileSync(join(build, 'libexec/addon.node'), join(libexec, 'addon.node'));
execFileSync('cc', [join(here, 'courier.c'), '-o', courier]);

after(() => {
  for (const child of started) child.kill('SIGKILL');
  fs.rmSync(scratch, { recursive: true });
});

/** A new folder with these files. A value of `{ link }` makes a symbolic link. */
export function project(files = {}) {
  const root = fs.mkdtempSync(join(scratch, 'projèt '));
  for (const [name, content] of Object.entries({ 'package.json': '{}', ...files })) {
    const path = join(root, name);
    fs.mkdirSync(dirname(path), { recursive: true });
    if (content.link && typeof content !== 'string') fs.symlinkSync(content.link, path);
    else fs.writeFileSync(path, content);
  }
  return root;
}

let scripts = 0;
function writeScript(root, body) {
  const path = join(root, `script${scripts++}.cjs`);
  const prelude = ['fs', 'path', 'assert'].map(
    (name) => `const ${name} = require('node:${name}');`,
  );
  fs.writeFileSync(path, `${prelude.join('')} module.exports = ${body};`);
  return path;
}

async function* frames(socket) {
  let data = Buffer.alloc(0);
  for await (const chunk of socket) {
    data = Buffer.concat([data, chunk]);
    while (data.length >= 4 && data.length >= 4 + data.readUInt32BE()) {
      const end = 4 + data.readUInt32BE();
      yield decode(data.subarray(4, end));
      data = data.subarray(end);
    }
  }
}

class Peer {
  /** Every message received so far. */
  log = [];

  constructor(root, socket, output) {
    Object.assign(this, { root, socket, frames: frames(socket), output: '' });
    this.outputEnded = new Promise((resolve) => output.on('close', resolve));
    output.on('data', (chunk) => (this.output += chunk));
  }

  send(message) {
    const body = encode(message, { ignoreUndefined: true });
    const header = Buffer.alloc(4);
    header.writeUInt32BE(body.length);
    this.socket.write(Buffer.concat([header, body]));
  }

  /** The next message of that type. On the way, it lets a worker write. */
  async next(type) {
    for (;;) {
      const { value } = await this.frames.next();
      if (!value) throw new Error(`The channel ended before "${type}". Output:\n${this.output}`);
      this.log.push(value);
      if (value.type === type) return value;
      if (value.wait) this.send({ type: 'noted' });
    }
  }

  all(type) {
    return this.log.filter((message) => message.type === type);
  }

  /** The inputs in all messages of that type. */
  inputs(type) {
    return describe(
      this.root,
      this.all(type).flatMap((message) => message.inputs),
    );
  }

  start(body, fields) {
    const path = writeScript(this.root, body);
    this.send({ type: 'job', path, slot: 1, env: [], context: '', ...fields });
  }

  async finish() {
    const done = await this.next('done');
    const value = this.all('printed').find(({ output }) => output.level === 'debug')?.output.text;
    return {
      ...done,
      value: value && JSON.parse(value),
      inputs: this.inputs('saw'),
      writes: this.all('saw').flatMap(({ writes }) => writes.map((path) => local(this.root, path))),
      effects: this.all('touched').map(({ effect }) => effect),
    };
  }

  run(body, fields) {
    this.start(body, fields);
    return this.finish();
  }
}

function local(root, path) {
  return path === root ? '.' : path.replace(`${root}/`, '');
}

/** Inputs as "KIND KEY", with paths relative to the root. */
export function describe(root, inputs) {
  return inputs.map(({ kind, key }) => `${kind} ${local(root, key)}`);
}

function launch(root, role, { workers = 0, nodeArgs = [], env = {} }) {
  const command = [
    String(workers),
    process.execPath,
    ...nodeArgs,
    bundle,
    role,
    'info',
    join(root, 'scratch'),
  ];
  const child = spawn(courier, command, {
    cwd: root,
    env: { ...process.env, ...env },
    detached: true,
    stdio: ['ignore', ...Array(4 + 2 * workers).fill('pipe')],
  });
  started.push(child);
  const peer = new Peer(root, child.stdio[3], child.stderr);
  return Object.assign(peer, {
    child,
    exited: once(child, 'exit'),
    cacheDir: join(root, '.cache'),
  });
}

export async function startHost(root, runner, options = {}) {
  const host = launch(root, 'host', options);
  host.send({ type: 'load', root, args: [writeScript(root, runner)], cacheDir: host.cacheDir });
  return Object.assign(host, { loaded: await host.next('loaded') });
}

export async function startZygote(root, { runner, fork = true, workers = 1, ...options } = {}) {
  const zygote = launch(root, 'zygote', { workers, ...options });
  const setup = runner ? writeScript(root, runner) : '';
  zygote.send({ type: 'prepare', root, cacheDir: zygote.cacheDir, setup, fork });
  let forks = 0;
  return Object.assign(zygote, {
    prepared: await zygote.next('prepared'),
    async fork() {
      const [channel, output] = zygote.child.stdio.slice(5 + 2 * forks);
      forks++;
      zygote.send({ type: 'fork' });
      const { pid, error } = await zygote.next('forked');
      if (error) throw new Error(error);
      return Object.assign(new Peer(root, channel, output), { pid });
    },
  });
}

/** Runs `body` in a forked worker, in a new project with these files. */
export async function runInWorker(files, body, options) {
  const zygote = await startZygote(project(files), options);
  const result = await (await zygote.fork()).run(body);
  zygote.child.kill('SIGKILL');
  return result;
}

/**
 * A test for each case, each in a new project with these files. A case is a body and what its
 * worker must report: `has` and `lacks` are inputs, the other fields are compared whole.
 */
export function traceCases(files, cases) {
  for (const [name, [body, { has = [], lacks = [], skip, ...exact }]] of Object.entries(cases)) {
    test(name, { skip }, async () => {
      const result = await runInWorker(files, body);
      assert.deepEqual(result.errors, []);
      const missing = has.filter((input) => !result.inputs.includes(input));
      const unwanted = lacks.filter((input) => result.inputs.includes(input));
      assert.deepEqual({ missing, unwanted }, { missing: [], unwanted: [] });
      for (const [field, wanted] of Object.entries(exact)) assert.deepEqual(result[field], wanted);
    });
  }
}
