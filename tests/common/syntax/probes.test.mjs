// Instrumented code, run in V8 beside the code that it came from.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { createRequire, SourceMap } from 'node:module';
import { test } from 'node:test';
import vm from 'node:vm';
import { buildSync, transformSync } from 'esbuild';
import { build, repository } from '../../support/environment.mjs';

const bundle = buildSync({
  stdin: {
    contents: `export * from './probes'; export * from './recording/calls';`,
    resolveDir: `${repository}/workers/runtime`,
  },
  bundle: true,
  format: 'cjs',
  write: false,
});
const loaded = { exports: {} };
vm.compileFunction(bundle.outputFiles[0].text, ['module'])(loaded);
const { installProbes, registerModule, takeHits, withoutProbes } = loaded.exports;
const { Call, Scope, SteppedModule, setStepBinder } = loaded.exports;

/** Takes a recording's steps only to read each of their variables. */
const taker = {
  isTaking: true,
  take(kind, innermost) {
    for (let scope = innermost; scope; scope = scope.parent) {
      scope.module.plan.scopes[scope.index].variables.forEach(({ name, after = 0 }, index) => {
        if (after <= scope.reached && name !== 'this') scope.read(index);
      });
    }
  },
};
let steppedModule;
setStepBinder(() => new Scope(steppedModule, 0, undefined, new Call()));

let modulesMade = 0;

function instrument(code, map, original) {
  const path = `/project/module-${modulesMade++}.js`;
  const output = execFileSync(`${build}/tests/common-syntax-probes_driver`, {
    input: JSON.stringify([{ path, code, map, original }]),
    maxBuffer: Infinity,
  });
  const { reply, shape, items, stepped, plan } = JSON.parse(output);
  reply.digest = createHash('md5').update(path).digest();
  registerModule(reply);
  return { reply, shape, items, stepped, plan, code: reply.module.code };
}

function newRealm() {
  const context = vm.createContext();
  installProbes(vm.runInContext('globalThis', context));
  return context;
}

/** Runs code as the body of a function, as the runners do. */
const run = (code, context = newRealm()) =>
  vm.compileFunction(code, [], { parsingContext: context, filename: 'module.js' })();

/** Tells which probes of a module were set, and clears them. */
function takeProbes({ reply }) {
  const bits = takeHits().find((hits) => reply.digest.equals(hits.module))?.probes ?? [];
  return (index) => (bits[index >> 3] >> (index & 7)) & 1;
}

/** The names of the regions whose `probe` was set. */
function taken(module, probe) {
  const isSet = takeProbes(module);
  return module.shape.regions.filter((region) => isSet(region[probe])).map(({ name }) => name);
}

const messagesOf = (...statements) =>
  `const a = 5, b = {}, none = undefined; return [${statements.map((text) => `() => { ${text} }`)}]
     .map((attempt) => { try { attempt() } catch (error) { return error.message } })`;

const PROGRAMS = {
  directives: `'use strict'\n"other"\nfunction f() { return this }\nreturn f() === undefined`,
  'directives of functions': `function f() { 'use strict' // why\n return this } return typeof f()`,
  'inferred names': `const a = () => {}; let b; b ||= function () {};
    function f(c = () => {}, { d = class {}, e: g = (function () {}), __proto__ = () => {} } = { __proto__: null }) {
      return [c.name, d.name, g.name, __proto__.name] }
    class K { h = () => {}; static é = async () => {}; #i = () => {}; ['j'] = () => {}; i = this.#i }
    const k = new K(); return [a.name, b.name, f(), k.h.name, K.é.name, k.i.name, k.j.name, (a ? () => {} : 0).name]`,
  'this of calls': `const o = { m() { return this === o } };
    return [o.m(), (o.m)(), (0 || o.m)(), (o?.m)(), (() => o.m())(), 1 && o.m()]`,
  labels: `const seen = []; a: b: for (const i of [1, 2]) for (;;) { seen.push(i); if (i == 1) continue a; else break b }
    c: { if (seen) break c; seen.push(0) } return seen`,
  'omitted semicolons': `let a = 1, b = 2\nconst f = () => a\n++b\nif (a) b++\nelse b--\ndo a++\nwhile (a < 3) a++
    const g = () => { return\n1 }\nreturn [f(), b, g()]`,
  'omitted semicolons in classes': `let n = 0; class A { a = n++\n b = () => {}\n static c = n || 4\n d() {} }
    return [new A().a, A.c]`,
  'dangling else': `const f = (a, b) => { if (a) if (b) return 1; else return 2; return 3 };
    return [f(1, 1), f(1, 0), f(0, 0)]`,
  'arrow bodies': `const f = (a) => (b) => ({ a, b }), g = async (x) => /x/, h = (x) => x ? 1 : 2;
    return [f(1)(2), h(0), String(f), String(f(1)), String(g), String(h)]`,
  generators: `function* f(a) { const b = a ? yield : yield* [1]; yield b ?? 3 } return [...f(0), ...f(1)]`,
  classes: `class A { constructor(x = 1) { this.x = x } get y() { return this.x } set y(v) { this.x = v } }
    class B extends A { z = this.x || 7; static { B.w = 2 } constructor() { super(0) } }
    const b = new B(); b.y = 4; return [b.y, b.z, B.w, B.length, String(B), String(class {})]`,
  switches: `const f = (x) => { const out = []; switch (x) { case 1: case x ? 2 : 3: out.push('a')
    default: out.push('b'); break; case 4: } return out }; return [1, 2, 3, 4, 5].map(f)`,
  'functions in blocks': `if (true) function f() { return 1 }\n{ function g() {} } return [f(), typeof g]`,
  'direct eval': `const x = 1; return [(() => eval('x'))(), x && eval('var y = 2; y'), y]`,
  'functions made from text': `function f(a = 1) { /* kept */ if (a) return a || 2 }
    return [new Function('return ' + f)()(), f.toString(), '/*$' + 'ltr*/']`,
  templates: 'const t = (s) => s.raw[0]; return [`a ${1 ? `b${0 || 2}` : 3} // c`, t`\\n${1}`]',
  'names that are declared twice': `function f(a, b) { function a() { return 1 } var b; return [a(), b] }
    function g() { 'use strict'; function h() {} function h() { return 2 } var h; return h() } return [f(0, 3), g()]`,
  'scopes of loops and cases': `const all = []; for (let i = 0, f = () => i; i < 2; i++) { const j = i; all.push(() => j + f()) }
    for (var k in [1]) for (const { a = k, ...r } of [{}]) { let k = a; all.push(() => k) }
    switch (1) { case 0: let z; function early() { return 4 } case 1: const y = early(); all.push(() => y) }
    try { throw [5] } catch ([e]) { all.push(() => e) } finally { let e } return all.map((f) => f())`,
  'private names': `class A { #a = 1; b = this.#a; get #c() { return 2 } static { let d = 1 }
    m(e = this.#a) { return [this.#a, this.#c, (() => this.#a)(), e] } } return [new A().m(), String(A)]`,
  'values that are sent to a generator': `function* f() { try { return 6/(yield) + (yield 1, yield
    ) } finally { yield 2 } } const g = f(); return [g.next(), g.next(2), g.next(), g.next(1), g.next()]`,
  'texts of errors': messagesOf(
    '(a || b).map()',
    '(none ?? a)()',
    'new (a && b)()',
    '(a ? b : a).c()',
    'const { c } = none || none',
    'const [c] = a || b',
    'for (const c of a || b);',
    '[...(a || b)]',
    'b[none || a]()',
    '`${a || b}`.c()',
    '[a || b].c()',
    '(({ c } = none) => c)()',
    '[...(function* () { yield* a || b })()]',
  ),
  'a byte-order mark and CRLF': '\uFEFFconst é = "😀"\r\nif (é)\r\n  return é\r\n',
  'no code': '// nothing',
};

for (const [name, code] of Object.entries(PROGRAMS)) {
  test(`probes leave alone: ${name}`, () => {
    const module = instrument(code);
    assert.equal(module.reply.data, '');
    const expected = JSON.stringify(run(code, vm.createContext()));
    assert.equal(JSON.stringify(run(module.code)), expected);
    assert.equal(withoutProbes(module.reply), code);

    registerModule({ ...module.stepped, digest: module.reply.digest });
    steppedModule = new SteppedModule(taker, Buffer.from(module.plan, 'base64'));
    assert.equal(JSON.stringify(run(module.stepped.module.code)), expected);
    assert.equal(withoutProbes(module.stepped), code);
    takeHits();
  });
}

test('code that the parser could misread gets no probes', () => {
  for (const code of [
    'const = 1',
    'with (a) b',
    'export\nconst a = 1',
    'const $ltr = 1',
    'if (a) return\n(b)',
    'x = a ? b : () => {}\n(c)',
    'x = a || b++\n[c]',
    `x = ${'['.repeat(5000)}${']'.repeat(5000)}`,
  ]) {
    const module = instrument(code);
    assert.match(module.reply.data, /counts as one region/, code.slice(0, 40));
    assert.equal(module.code, code);
    assert.equal(withoutProbes(module.reply), code);
  }
});

test('a shebang stays first', () => {
  assert.equal(run(instrument('#!/usr/bin/env node\nreturn 1').code), 1);
});

test('hits name the functions that ran since the last call, in any realm', () => {
  const module = instrument('function a() {} function* b() {} return { a, b, c: () => 1 }');
  const first = run(module.code);
  assert.deepEqual(taken(module, 'entryProbe'), ['']);
  registerModule(module.reply);
  first.a();
  first.b();
  run(module.code).c();
  assert.deepEqual(taken(module, 'entryProbe'), ['', 'a', 'c']);
  assert.deepEqual(takeHits(), []);
});

test('turning code into text sets its text probe', () => {
  const module = instrument('class A { m() {} } return { A, f() {}, g() {} }');
  const { A, f } = run(module.code);
  assert.equal(Function.prototype.toString.call(f), 'f() {}');
  assert.deepEqual(taken(module, 'textProbe'), ['f']);
  assert.equal(String(A), 'class A { m() {} }');
  assert.deepEqual(taken(module, 'textProbe'), ['A', 'A.m']);
  withoutProbes(module.reply);
  assert.equal(taken(module, 'textProbe').length, module.shape.regions.length);
});

test('a realm looks untouched', () => {
  const code = `const { toString } = Function.prototype; let refusal;
    try { toString.call({}) } catch (error) { refusal = error instanceof TypeError }
    return JSON.stringify([Object.keys(globalThis), String(toString), Reflect.ownKeys(toString), refusal,
      toString instanceof Function, Object.getOwnPropertyDescriptor(Function.prototype, 'toString'),
      String(() => '/*$ltr*/ text /*$*/')])`;
  assert.equal(run(code), run(code, vm.createContext()));
});

test('probes outlive a cleaned global object and stubbed prototypes', (t) => {
  const realm = newRealm();
  run('for (const name of Object.getOwnPropertyNames(this)) delete this[name]', realm);
  const module = instrument('return function f() {}');
  const stubs = [
    t.mock.method(String.prototype, 'indexOf', () => assert.fail()),
    t.mock.method(Buffer.prototype, 'indexOf', () => assert.fail()),
    t.mock.method(WeakSet.prototype, 'has', () => assert.fail()),
  ];
  const text = run(module.code, realm).toString();
  const hits = takeHits();
  for (const stub of stubs) stub.mock.restore();
  assert.equal(text, 'function f() {}');
  assert.ok(hits.some((hit) => module.reply.digest.equals(hit.module)));
});

test('a hoisted function runs before the first line of its module', async () => {
  installProbes(globalThis);
  const module = instrument('export function f(a = () => 1) { return a() }');
  // As in an import cycle: the declarations are there, and no statement has run.
  assert.equal(run(`return f(); ${module.code.replace('export', '')}`), 1);
  assert.deepEqual(taken(module, 'entryProbe'), ['a', 'f']);
  const { f } = await import(`data:text/javascript,${encodeURIComponent(module.code)}`);
  assert.equal(f(), 1);
});

function mappedStack(code, map) {
  const positions = [...run(code).matchAll(/at (.*)module\.js:(\d+):(\d+)/g)];
  return positions.map(([, name, line, column]) => {
    const entry = map && new SourceMap(JSON.parse(map)).findEntry(line - 1, column - 1);
    return entry
      ? [name, entry.originalLine + 1, entry.originalColumn + 1]
      : [name, +line, +column];
  });
}

const THROWER = `const o = { é: '😀', m(a = 1) { if (a) return a && [0].map((x) => x ? 0 : new Error().stack)[0] } };
  let pending; pending = [function () { return o.m() }, 0 || 1]; const f = () => pending[0].call(); return f()`;

test('stack positions of untransformed code map back to themselves', () => {
  const { module } = instrument(THROWER).reply;
  assert.equal(mappedStack(THROWER).length, 5);
  assert.deepEqual(mappedStack(module.code, module.map), mappedStack(THROWER));
});

test('stack positions map as they did without probes', () => {
  const { code, map } = transformSync(THROWER, { sourcemap: true, minifyWhitespace: true });
  const { module } = instrument(code, map).reply;
  assert.deepEqual(mappedStack(module.code, module.map), mappedStack(code, map));
});

test('a real library works with probes', () => {
  const require = createRequire(import.meta.url);
  const [{ text }] = buildSync({
    entryPoints: [require.resolve('@msgpack/msgpack')],
    bundle: true,
    globalName: 'library',
    write: false,
  }).outputFiles;
  installProbes(globalThis);
  const module = instrument(`${text}; return library`);
  assert.equal(module.reply.data, '');
  const { encode, decode } = vm.compileFunction(module.code)();
  const value = { list: [1, -2.5, 'é'.repeat(300), null], date: new Date(1e12) };
  assert.deepEqual(decode(encode(value)), value);
});

const TYPED = `interface Cart { items?: number[] }
class Till { opened = 1; close = (): void => {} }
function total(cart: Cart, tax = 2, onDone = () => {}) {
  if (cart.items) return cart.items.length;
  // Nothing in it.
  switch (tax) { case 1: case 2: onDone(); break; default: throw new Error() }
  const label = cart?.items ?? (tax > 1 ? 'high' : 'low');
  return label || tax;
}
total({});`;

for (const target of ['esnext', 'es2019']) {
  test(`coverage items are tied to the probes of code for ${target}`, () => {
    const { code, map } = transformSync(TYPED, { loader: 'ts', sourcemap: true, target });
    const module = instrument(code, map, TYPED);
    run(module.code);
    const isSet = takeProbes(module);
    const missed = module.items
      .filter((item) => !isSet(item[3]))
      .map(([kind, line, column]) => {
        const [word] = TYPED.split('\n')[line - 1].slice(column).split(/[ ;]/);
        return `${['statement', 'function', 'arm'][kind]} ${word}`;
      });
    assert.deepEqual(missed, [
      'statement 1',
      'statement ():',
      'function ():',
      'arm return',
      'statement return',
      'arm case',
      'arm default:',
      'statement throw',
      "arm 'low')",
      'arm tax',
    ]);
  });
}
