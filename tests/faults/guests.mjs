// Test files that misbehave. Each must get its own verdict, and leave the others' alone.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { errorsOf } from '../e2e/common.mjs';
import { GUEST } from './scene.mjs';

const IMPORTS = ['child_process', 'fs', 'net']
  .map((name) => `import ${name} from 'node:${name}';`)
  .join('\n');

/** Gives the result of a file with one test, beside an edit elsewhere. */
async function visit(scene, body, status) {
  const { project } = scene;
  project.write(GUEST, `${IMPORTS}\ntest('${scene.dice.below(1e6)}', () => { ${body} }, 60000);`);
  await project.settle();
  const result = await project.result(GUEST);
  assert.deepEqual([result.status, result.fresh], [status, true], errorsOf(result).slice(0, 999));
  project.remove(GUEST);
  scene.save();
  return result;
}

function peakMemoryMb({ pid }) {
  return Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
}

export async function testHangs(scene) {
  scene.project.write('livetest.config.json', { hangLimitMs: 4000 });
  const body = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);';
  assert.match(errorsOf(await visit(scene, body, 'failed')), /hangLimitMs/);
  scene.project.remove('livetest.config.json');
}

export async function testLeaks(scene) {
  const body = `setInterval(() => {}, 1000);
    net.createServer().listen(0, '127.0.0.1');
    for (let i = 0; i < 100; i++) fs.openSync('package.json');
    const kept = Buffer.alloc(64 << 20, 1);
    globalThis.keep = () => kept;`;
  await visit(scene, body, 'passed');
}

export async function testCrashesNode(scene) {
  const signal = scene.dice.pick(['SIGBUS', 'SIGKILL', 'SIGTERM']);
  const body = `process.kill(process.pid, '${signal}'); return new Promise(() => {});`;
  assert.match(errorsOf(await visit(scene, body, 'failed')), /crashed/);
}

export async function testLeavesChildren(scene) {
  const body = `for (const detached of [false, true])
    child_process.spawn('sh', ['-c', 'sleep 600 & sleep 600'], { detached, stdio: 'inherit' }).unref();`;
  await visit(scene, body, 'passed');
}

export async function testPrintsGigabyte(scene) {
  const print = scene.dice.pick([
    'console.log(text)',
    'process.stdout.write(text)',
    `child_process.execSync('head -c 1G /dev/zero', { stdio: 'inherit' }); break`,
  ]);
  const body = `const text = 'x'.repeat(1 << 20); for (let i = 0; i < 1024; i++) { ${print}; }`;
  const result = await visit(scene, body, 'passed');
  assert.ok(JSON.stringify(result).length < 20 << 20);
  assert.ok(peakMemoryMb(scene) < 500);
}

export async function testThrowsHugeError(scene) {
  const result = await visit(scene, `throw new Error('x '.repeat(10 << 20));`, 'failed');
  assert.match(errorsOf(result), /The rest was cut/);
}

export async function testWritesIntoProject(scene) {
  const body = `fs.mkdirSync('out/deep', { recursive: true });
    fs.writeFileSync('out/deep/' + Math.random() + '.json', '{}');
    fs.appendFileSync('out/log.txt', fs.readdirSync('out/deep').join());`;
  await visit(scene, body, 'passed');
  scene.project.remove('out');
}

export const faults = [
  testHangs,
  testLeaks,
  testCrashesNode,
  testLeavesChildren,
  testPrintsGigabyte,
  testThrowsHugeError,
  testWritesIntoProject,
];
