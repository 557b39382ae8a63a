// Traces the ways to touch the outside: sockets, and code whose reads cannot be seen.
import { subscribe } from 'node:diagnostics_channel';
import { createRequire, isBuiltin } from 'node:module';
import { basename } from 'node:path';
import { callers, isRunnerFile, principals } from './callers';
import { around, before, beforeNew, binding } from './intercept';
import { isIgnored, toPath } from './paths';
import { type Origin, recordEffect, recordLoaded } from './recorder';

interface SocketHandle {
  getsockname(address: { port?: number }): number;
}

const LOOPBACK = /^(localhost|127\.[\d.]+|::ffff:127\.[\d.]+|::1?|0\.0\.0\.0)$/;

/** This process's bound sockets, to tell a connection to itself from one to the outside. */
const boundSockets = new Set<SocketHandle>();
const boundPipes = new Set<unknown>();

function portOf(socket: SocketHandle): number | undefined {
  const address: { port?: number } = {};
  socket.getsockname(address);
  return address.port;
}

function connect(address: unknown, port: unknown): void {
  const local = LOOPBACK.test(String(address));
  if (local && [...boundSockets].some((socket) => portOf(socket) === port)) return;
  recordEffect('connect', `${String(address)}:${String(port)}`);
}

function traceBind(prototype: object, name: string): void {
  around(prototype, name, (call, [address, port], socket) => {
    recordEffect('listen', `${String(address)}:${String(port)}`);
    boundSockets.add(socket as SocketHandle);
    return call();
  });
}

function traceSockets(): void {
  const tcp = binding('tcp_wrap').TCP.prototype;
  const udp = binding('udp_wrap').UDP.prototype;
  for (const family of ['', '6']) {
    traceBind(tcp, `bind${family}`);
    traceBind(udp, `bind${family}`);
    before(tcp, `connect${family}`, (_request, address, port) => connect(address, port));
    before(udp, `connect${family}`, connect);
    before(udp, `send${family}`, (_request, _chunks, _count, port, address) => {
      if (typeof address === 'string') connect(address, port);
    });
  }
  const pipe = binding('pipe_wrap').Pipe.prototype;
  before(pipe, 'bind', (path) => {
    recordEffect('listen', String(path));
    boundPipes.add(path);
  });
  before(pipe, 'connect', (_request, path) => {
    if (!boundPipes.has(path) && !isIgnored(String(path))) recordEffect('connect', String(path));
  });
}

/** A name that does not resolve leads to no socket, yet the outcome was the network's. */
function traceLookups(): void {
  const dns = binding('cares_wrap');
  const lookUp = (_request: unknown, name: unknown): void => {
    if (!LOOPBACK.test(String(name))) recordEffect('connect', String(name));
  };
  before(dns, 'getaddrinfo', lookUp);
  const resolver = dns.ChannelWrap.prototype;
  for (const name of Object.getOwnPropertyNames(resolver)) {
    if (name.startsWith('query')) before(resolver, name, lookUp);
  }
}

/** The runner's own helpers, such as esbuild's process, read only what its adapter declares. */
export function startsUnseenCode(detail: string, command?: Origin): void {
  const sites = callers();
  // A transformer that `require` has called acts on its own account.
  const loader = sites.findIndex(
    (site) => site.getFileName() === 'node:internal/modules/cjs/loader',
  );
  const files = principals(loader < 0 ? sites : sites.slice(0, loader));
  if (files.length === 0 || !files.every(isRunnerFile))
    recordEffect('opaque', detail, { ...command, file: files[0] });
}

function spawn(options: unknown, positionalArgs: unknown, positionalFolder: unknown): void {
  const { args = positionalArgs, cwd = positionalFolder } = options as Record<string, unknown>;
  const words = Array.isArray(args) ? (args as string[]) : [];
  // Only the program's name is kept, since its arguments may hold secrets.
  const [program, flag, script] = words;
  const called = flag === '-c' ? /^\s*([\w./-]+)(?:\s|$)/.exec(script)?.[1] : undefined;
  startsUnseenCode(basename(called ?? program ?? 'a child process'), {
    line: (flag === '-c' ? String(script) : words.join(' ')).trim(),
    folder: toPath(cwd),
  });
}

const lateHooks = new Map<string, (exports: object) => void>([
  [
    'sqlite',
    (exports) =>
      beforeNew(exports, 'DatabaseSync', (path) => {
        if (path !== ':memory:' && path !== '') recordEffect('opaque', `SQLite on ${String(path)}`);
      }),
  ],
  ['ffi', () => recordEffect('opaque', 'node:ffi')],
  ['wasi', (exports) => beforeNew(exports, 'WASI', () => startsUnseenCode('WASI'))],
]);

/** Some built-ins warn when they are loaded, so they get their hooks at their first use. */
export function traceBuiltin(specifier: string): void {
  const name = specifier.replace(/^node:/, '');
  const hook = lateHooks.get(name);
  if (hook === undefined || !isBuiltin(specifier)) return;
  lateHooks.delete(name);
  hook(createRequire(__filename)(specifier) as object);
}

export function traceEffects(): void {
  traceSockets();
  traceLookups();
  before(binding('process_wrap').Process.prototype, 'spawn', spawn);
  before(binding('spawn_sync'), 'spawn', spawn);
  subscribe('worker_threads', () => startsUnseenCode('a Worker thread'));
  before(process, 'getBuiltinModule', (specifier) => traceBuiltin(String(specifier)));
  before(process, 'dlopen', (_module, file) => {
    const path = toPath(file);
    if (path === undefined) return;
    recordLoaded({ kind: 'file', key: path });
    if (!isRunnerFile(path)) recordEffect('opaque', path, { file: path });
  });
}
