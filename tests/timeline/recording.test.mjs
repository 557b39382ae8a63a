// The steps and values of recordings, under each runner.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { createProject, runners } from '../support/project.mjs';
import { files } from './fixtures.mjs';
import { ask, readRaw, record } from './support.mjs';

const presets = [
  ['@babel/preset-env', { targets: { node: 'current' } }],
  '@babel/preset-typescript',
  '@babel/preset-react',
];
const statuses = ({ result }) => result.tests.map(({ status }) => status);

for (const runner of runners) {
  describe(runner.title, () => {
    let project;
    before(async () => {
      project = await createProject(null, {
        runner,
        files: { ...files, 'babel.config.json': { presets } },
      });
      await project.start();
      await project.settle();
    });
    after(() => project.dispose());

    const inspect = async (place, expression) => {
      const { inspection, message } = await ask(project, 'inspect', place, { expression });
      const passes = ({ titles, values }) => [titles.join(), ...values.map(({ text }) => text)];
      return message ?? inspection.tests.map(passes);
    };

    test('TypeScript: lines, scopes, the stack, output and the failure', async () => {
      const stored = await project.results();
      const events = await project.watch();
      const paths = ['items[1].price', 'items.length', 'item.size', 'total(items)'];
      const recording = await record(project, 'src/cart.test.ts:6', { paths });
      const { steps, first, all } = recording;
      assert.deepEqual(
        [statuses(recording), recording.end, recording.notes],
        [['failed'], 'finished', []],
      );
      assert.ok(steps.every(({ hasSource, test }) => hasSource && test === 0));

      const lines = steps
        .filter(({ kind }) => kind === 'statement')
        .map(({ at }) => at.replace(/.*\//, ''));
      const inCart = (...numbers) => numbers.map((line) => `cart.ts:${line}`);
      assert.deepEqual(lines.slice(0, 14), [
        ...[4, 7, 8].map((line) => `cart.test.ts:${line}`),
        ...inCart(5, 6, 6, 7, 8, 6, 7, 8, 10, 11),
        'cart.test.ts:9',
      ]);

      const [tea, jam] = ['{ name: "tea", price: 3 }', '{ name: "jam", price: 4 }'];
      assert.deepEqual(first('src/cart.test.ts:7').scopes.Module, { items: `[${tea}]` });
      assert.deepEqual(first('src/cart.test.ts:7').values, { items: `[${tea}, ${jam}]` });
      assert.deepEqual(first('src/cart.ts:5').scopes.Local, { items: `[${tea}, ${jam}]` });
      const adding = all('src/cart.ts:8')[1];
      assert.deepEqual(adding.scopes, {
        Local: { price: '4', item: jam, items: `[${tea}, ${jam}]`, sum: '3' },
        Module: {
          calls: '0',
          total: '[Function total]',
          Cart: '[Function Cart]',
          twice: '[Function twice]',
        },
        Imports: { tax: '2' },
      });
      assert.deepEqual(adding.values, { sum: '7', price: '4' });
      assert.deepEqual(adding.stack, ['total:8', 'test callback:8']);
      assert.deepEqual(Object.values(adding.found).slice(0, 3), [
        '4',
        '2',
        'item.size is not among its own properties',
      ]);
      assert.match(adding.found['total(items)'], /can only look up a path/);
      assert.deepEqual(first('src/cart.ts:11', 'return').values, { '(returned)': '14' });
      assert.equal(first('src/cart.ts:17').scopes.Local['this.#items'], `[${tea}]`);

      const printing = steps.filter(({ output }) => output.length > 0);
      assert.deepEqual(
        printing.map(({ at, output }) => [at, output]),
        [['src/cart.test.ts:8', ['total 14']]],
      );
      const failure = steps.find(({ failed }) => failed);
      assert.deepEqual([failure.at, failure.kind], ['src/cart.test.ts:10', 'throw']);

      await project.settle();
      assert.deepEqual(await project.results(), stored);
      await events.stop();
      assert.deepEqual(
        events.since(1).filter(({ type }) => type !== 'run.parked'),
        [],
      );
    });

    test('calls keep their identity and their stack across await and yield', async () => {
      const recording = await record(project, 'src/later.test.js');
      const at = (line, kind) => recording.all(`src/later.test.js:${line}`, kind);
      assert.deepEqual(statuses(recording), ['passed']);
      const calls = (steps) => steps.map(({ call, scopes }) => [call, scopes.Local.id]);
      const checks = at(3).filter(({ values }) => 'id' in values);
      assert.deepEqual(calls(checks), calls(at(2, 'resume')));
      assert.deepEqual(
        checks.map(({ stack }) => stack.join()),
        [11, 11, 13, 17, 19].map((line) => `load:3,test callback:${line}`),
      );
      assert.deepEqual(at(11)[0].values, { both: '[{ id: 1 }, { id: 2 }]' });
      assert.deepEqual(at(3, 'throw')[0].values, { '(thrown)': 'RangeError: no such id' });
      assert.deepEqual(at(14)[0].values, { error: 'RangeError: no such id' });
      assert.deepEqual(at(7).at(-1).stack, ['count:7', 'count:7', 'test callback:18']);
      const notes = at(9).map(({ stack, values }) => `${stack[1]} ${values.value}`);
      assert.deepEqual(notes, [
        'test callback:15 RangeError: no such id',
        'test callback:17 { id: 3 }',
        'test callback:18 1',
        'test callback:19 { id: 4 }',
      ]);
    });

    test('values read well, within their limits, and run none of the test’s code', async () => {
      const paths = ['map.get("k").deep[2]', 'many[99]', 'many[100]', 'long.length'];
      const recording = await record(project, 'src/values.test.js', { paths });
      assert.deepEqual(statuses(recording), ['passed']);
      const { scopes, found } = recording.first('src/values.test.js:20');
      const expected = {
        proxy: 'Proxy(Object) { a: 1 }',
        heir: '{}',
        lazy: '{ a: [Getter], toString: [Function trap], hidden: 1 }',
        sparse: '[1, <empty>, [Getter]]',
        cycle: '{ name: "a", self: [Circular] }',
        map: 'Map(1) { "k" => { deep: [1.5, -0, 10n] } }',
        set: 'Set(2) { "é\\n", Symbol(s) }',
        error: 'TypeError: bad { code: 7 }',
        more: '[1970-01-01T00:00:00.000Z, /a/gi, Uint8Array(2) [0, 0], [Function Shop], null]',
      };
      for (const [name, text] of Object.entries(expected)) assert.equal(scopes.Local[name], text);
      assert.match(scopes.Local.many, /^Array\(500\) \[0, 1, .*, …\]$/);
      assert.equal(
        recording.first('src/values.test.js:17').values.deep,
        '{ a: { b: { c: { d: { e: { f: {…} } } } } } }',
      );
      assert.deepEqual(Object.values(found), ['10n', '99', 'many[100] was not recorded', '5000']);
    });

    test('JSX and DOM nodes read as markup', async () => {
      const { first } = await record(project, 'src/view.test.jsx');
      assert.deepEqual(first('src/view.test.jsx:6').values, { label: '"many"', count: '12' });
      assert.deepEqual(first('src/view.test.jsx:13').scopes.Local, {
        badge: '<b title="count">many</b>',
        box: '<div><button class="go">Save</button><br /></div>',
      });
    });

    test('a file that fails to load is recorded from its first line', async () => {
      const { steps } = await record(project, 'src/broken.test.js');
      const failure = steps.find(({ failed }) => failed);
      assert.deepEqual(
        [failure.at, failure.scopes.Module],
        ['src/broken.test.js:2', { settings: '{ port: 1 }' }],
      );
    });

    test('an expression has a value for each pass of each covering test', async () => {
      assert.deepEqual(await inspect('src/cart.ts:7', '[price * tax, item.name]'), [
        ['totals', '[6, "tea"]', '[8, "jam"]', '[6, "tea"]', '[8, "jam"]'],
      ]);
      assert.deepEqual(await inspect('src/cart.test.ts:15', 'twice(n).x.y'), [
        [
          'doubles',
          ...Array(2).fill("TypeError: Cannot read properties of undefined (reading 'y')"),
        ],
      ]);
      assert.match(await inspect('src/cart.ts:7', 'a); (b'), /no JavaScript expression/);
      assert.match(await inspect('src/cart.ts:2', '1'), /no code on line 2/);
    });

    if (runner !== runners[0]) return;

    test('what names no single test file is refused', async () => {
      const refusal = async (...request) => (await ask(project, 'record', ...request)).message;
      assert.match(await refusal('src'), /is of one test file, and this names 5/);
      assert.match(await refusal('src/cart.ts'), /is no test file/);
      assert.match(await refusal('src/cart.test.ts', { name: 'absent' }), /no test matches/);
      assert.deepEqual(statuses(await record(project, 'src', { name: 'doubles' })), ['passed']);
    });

    test('the reader is safe on a damaged file, and the oldest files are evicted', async () => {
      const old = project.path('.livetest/recordings/old.steps');
      fs.writeFileSync(old, '');
      fs.truncateSync(old, 500 * 2 ** 20);
      fs.utimesSync(old, 1, 1);
      const { file } = await record(project, 'src/values.test.js');
      assert.ok(!fs.existsSync(old));

      const whole = fs.readFileSync(file);
      const words = new Uint32Array(whole.buffer, whole.byteOffset, whole.length >> 2);
      const used = [...words.keys()].filter((index) => words[index] !== 0);
      let seed = 1;
      const pick = () => used[(seed = (seed * 48271) % 0x7fffffff) % used.length];
      for (let round = 0; round < 40; round++) {
        const damaged = words.slice();
        for (let i = 0; i < 30; i++) damaged[pick()] = i % 2 ? words[pick()] : pick();
        const tail = whole.subarray(used.at(-1) * 4 - 3000);
        const bytes = Buffer.from(damaged.buffer).subarray(0, whole.length - tail.length);
        fs.writeFileSync(file, Buffer.concat([bytes, tail]));
        const { status, stderr } = readRaw(file, { from: -30, paths: ['map.get("k").deep[2]'] });
        assert.deepEqual([status, stderr], [0, '']);
      }
      fs.truncateSync(file, 1000);
      assert.match(readRaw(file).stderr, /cannot read the recording .* damaged/);
    });
  });
}
