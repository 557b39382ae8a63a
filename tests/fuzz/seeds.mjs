// The fuzzers' first inputs: the texts in our own tests, and what a real run of one fixture leaves.
import { decode, encode } from '@msgpack/msgpack';
import { transformSync } from 'esbuild';
import fs from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { shop } from '../e2e/common.mjs';
import { HELLO, frame } from '../faults/wire.mjs';
import { repository } from '../support/environment.mjs';
import { createProject, jest30 } from '../support/project.mjs';
import { ask } from '../timeline/support.mjs';

const EXPORT_HEADER_SIZE = 32;

/** Each string in the tests of these folders. Those of C read nearly as JavaScript's do. */
function textsIn(...folders) {
  const texts = new Set();
  const visit = (node) => {
    if (ts.isStringLiteralLike(node) && node.text.length > 8) texts.add(node.text);
    ts.forEachChild(node, visit);
  };
  for (const folder of folders.map((name) => join(repository, 'tests', name))) {
    for (const name of fs.readdirSync(folder, { recursive: true })) {
      if (!/\.(mjs|c)$/.test(name)) continue;
      const text = fs.readFileSync(join(folder, name), 'utf8').replace(/"\n\s+"/g, '');
      visit(ts.createSourceFile('seed.js', text, ts.ScriptTarget.Latest));
    }
  }
  return [...texts];
}

function sourceMapsOf(sources) {
  const options = { loader: 'ts', format: 'cjs', sourcemap: true, sourcesContent: false };
  return sources.map((source) => transformSync(source, { ...options, sourcefile: 'a.ts' }).map);
}

function rpcStreams() {
  const messages = [
    { jsonrpc: '2.0', id: 1, method: 'initialize', params: { rootUri: 'file:///é' } },
    { jsonrpc: '2.0', method: 'exit' },
    { jsonrpc: '2.0', id: 'a', result: [null, 1.5] },
  ].map((message) => JSON.stringify(message));
  const framed = (body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
  return [messages.join('\n'), messages.map(framed).join(''), ...messages.map(framed)];
}

const VALUES = `test('values', async () => {
  class Box { size = 1n; get side() { return 1; } }
  const all = { list: ['text', 1.5, , null], map: new Map([['key', new Set([/a/, new Date(0)])]]), box: new Box() };
  all.self = all;
  const fail = async (error) => { await 0; console.log(error.message); throw error; };
  for (const item of all.list) all.last = Symbol(item);
  await fail(new Error('no'));
});`;

/** Cut as recordings_fuzz.c expects it. */
async function recordingOf(project, path) {
  const [head, records] = [2048, 64 + 24 * 2 ** 14];
  const file = fs.readFileSync((await ask(project, 'record', path)).summary.file);
  return Buffer.concat([file.subarray(0, head), file.subarray(records)]);
}

async function recordingsOf(project) {
  project.write('values.test.js', VALUES);
  await project.start();
  const recordings = [
    await recordingOf(project, 'values.test.js'),
    await recordingOf(project, 'src/cart.test.js:3'),
  ];
  await project.stop();
  project.remove('values.test.js');
  return recordings;
}

/** The project stays, as the targets' working folder, until its `dispose`. */
export async function gatherSeeds() {
  const project = await createProject(null, { runner: jest30, files: shop });
  project.edit('src/greet.js', 'Hello', 'Bye');
  await project.ltrctl('run');
  await project.ltrctl('export', '../seed.ltr');
  const file = fs.readFileSync(project.path('../seed.ltr'));
  const whole = decode(file.subarray(EXPORT_HEADER_SIZE));
  // Most of it is the traces of Jest's own files, which would make each try slow.
  const [trace] = whole.traces;
  const events = project.read('.livetest/run.log').trim().split('\n').map(JSON.parse);
  const code = textsIn('common/syntax', 'e2e', 'setups');
  const records = [
    ...whole.results.flatMap(({ result, hits }) => [result, hits]),
    ...whole.modules.map(({ shape }) => shape),
    ...whole.answers,
    { projects: whole.projects },
    trace,
  ];
  const seeds = {
    frames: [HELLO, { type: 'run', scope: { targets: ['a'] } }, ...events].map(frame),
    records: [
      ...records.map((record) => encode(record)),
      ...whole.modules.flatMap(({ items }) => items ?? []),
    ],
    exports: [file.subarray(0, 200), smallExport(whole)],
    source_maps: sourceMapsOf(Object.values(shop)),
    probes: code,
    steps: [...code, ...textsIn('timeline')],
    recordings: await recordingsOf(project),
    sources: [...code, ...textsIn('common/coverage')],
    rpc: rpcStreams(),
    scripts: textsIn('supervisor/project', 'common/config'),
  };
  return { project, seeds };
}

/** Everything stands on one small trace, whose digest a part of another gives away. */
function smallExport(whole) {
  const parent = whole.traces.find(({ parts }) => parts.length > 0);
  const leaves = whole.traces.slice(0, whole.traces.indexOf(parent));
  const { trace } = parent.parts[0];
  const mend = (value) => {
    for (const [key, inner] of Object.entries(value)) {
      if (/^(\w+T|t)race$|^held$/.test(key)) value[key] = trace;
      else if (typeof inner === 'object' && !ArrayBuffer.isView(inner)) mend(inner);
    }
    return value;
  };
  return encode({ ...mend({ ...whole, traces: [] }), traces: leaves });
}
