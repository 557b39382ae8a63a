// A generated project as plain data: the files that it is written as, and what its tests must give.
//
// world:  { modules: { path: Module }, tests: { path: [Call] }, fixtures: { name: n }, env }
// Module: { constant, functions: [[Term]], steps: [n], early, needs, remark, broken }
// Call:   { module, index, argument }
//
// A function returns the sum of its terms. A test prints that sum, and passes if it is even, so a
// stale result shows even where the verdict happens to be the same.

export const MODULE_COUNT = 6;
export const FUNCTION_COUNT = 3;

/** Where a module's file may be. In both runners, an import takes the first that exists. */
export const placesOf = (module) => [`m${module}.js`, `m${module}.ts`, `m${module}/index.js`];

const resolve = (world, module) => placesOf(module).find((path) => path in world.modules);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

class Thrown extends Error {}

/** Each kind of term: its code, and its value in a scope of `{ world, self, x }`. */
const TERMS = {
  literal: { code: ({ value }) => `${value}`, value: ({ value }) => value },
  constant: { code: () => 'CONSTANT', value: (_, { self }) => self.constant },
  early: { code: () => 'EARLY', value: (_, scope) => earlyValue(scope) },
  step: {
    code: ({ index }) => `steps[${index}](x)`,
    value: ({ index }, { self, x }) => x + self.steps[index],
  },
  own: {
    code: ({ index }) => `f${index}(x)`,
    value: ({ index }, scope) => valueOfSum(scope.self.functions[index], scope),
  },
  call: {
    code: ({ module, index }) => `m${module}.f${index}(x)`,
    value: (term, { world, x }) => valueOfCall(world, { ...term, argument: x }),
  },
  branch: {
    code: ({ then, otherwise }) => `(x > 0 ? ${codeOf(then)} : ${codeOf(otherwise)})`,
    value: ({ then, otherwise }, scope) => valueOf(scope.x > 0 ? then : otherwise, scope),
  },
  fixture: {
    code: ({ name }) => `Number(fs.readFileSync('fixtures/${name}', 'utf8'))`,
    value: ({ name }, { world }) => {
      if (!(name in world.fixtures)) throw new Thrown();
      return world.fixtures[name];
    },
  },
  exists: {
    code: ({ name }) => `Number(fs.existsSync('fixtures/${name}'))`,
    value: ({ name }, { world }) => Number(name in world.fixtures),
  },
  listing: {
    code: () => `fs.readdirSync('fixtures').length`,
    value: (_, { world }) => Object.keys(world.fixtures).length,
  },
  variable: {
    code: ({ name }) => `Number(process.env.${name} ?? 0)`,
    value: ({ name }, { world }) => Number(world.env[name] ?? 0),
  },
};

const codeOf = (term) => TERMS[term.kind].code(term);
const valueOf = (term, scope) => TERMS[term.kind].value(term, scope);
const valueOfSum = (terms, scope) => sum(terms.map((term) => valueOf(term, scope)));
const earlyValue = (scope) => valueOf(scope.self.early, { ...scope, x: 1 });

function valueOfCall(world, { module, index, argument }) {
  const self = world.modules[resolve(world, module)];
  return valueOfSum(self.functions[index], { world, self, x: argument });
}

function modulesCalledBy(terms) {
  const called = terms.flatMap((term) =>
    term.kind === 'branch' ? modulesCalledBy([term.then, term.otherwise]) : (term.module ?? []),
  );
  return [...new Set(called)].sort();
}

const calledBy = (module) => modulesCalledBy([module.early, ...module.functions.flat()]);

function load(world, module) {
  const self = world.modules[resolve(world, module)];
  if (self === undefined || self.broken) throw new Thrown();
  for (const other of [...calledBy(self), ...self.needs]) load(world, other);
  earlyValue({ world, self });
}

function unlessThrown(action) {
  try {
    return action();
  } catch (error) {
    if (error instanceof Thrown) return undefined;
    throw error;
  }
}

const titleOf = ({ module, index, argument }, position) =>
  `${position}: m${module}.f${index}(${argument})`;

function outcomeOfFile(world, calls) {
  const loads = unlessThrown(() => modulesCalledBy(calls).map((module) => load(world, module)));
  const tests = (loads ? calls : []).map((call, position) => {
    const value = unlessThrown(() => valueOfCall(world, call));
    const status = value % 2 === 0 ? 'passed' : 'failed';
    return { title: titleOf(call, position), status, printed: String(value ?? '') };
  });
  const passed = loads && tests.every((test) => test.status === 'passed');
  return { status: passed ? 'passed' : 'failed', fresh: true, tests };
}

/** What each test file must give, by the path that it is written to. */
export function expectedOutcomes(world, pathOf = (path) => path) {
  const files = Object.entries(world.tests);
  return Object.fromEntries(
    files.map(([path, calls]) => [pathOf(path), outcomeOfFile(world, calls)]),
  );
}

/** The same, from the `files` of `ltrctl results --json`. */
export function storedOutcomes(files) {
  const outcomeOf = ({ titles, status, output }) => {
    const printed = output.map(({ text }) => text.trim()).join();
    return { title: titles[0], status, printed };
  };
  return Object.fromEntries(
    files.map(({ path, status, fresh, tests }) => [
      path,
      { status, fresh, tests: tests.map(outcomeOf) },
    ]),
  );
}

const importOf = (module, folder) => `import * as m${module} from '${folder}/m${module}';`;

function moduleText(path, module) {
  const folder = path.includes('/') ? '..' : '.';
  const type = path.endsWith('.ts') ? `: number | ${module.remark}` : '';
  const functions = module.functions.map(
    (terms, index) =>
      `export function f${index}(x${type}) {\n  return ${terms.map(codeOf).join(' + ')};\n}`,
  );
  return [
    '// A remark.\n'.repeat(module.remark) + `import fs from 'node:fs';`,
    ...calledBy(module).map((other) => importOf(other, folder)),
    ...module.needs.map((other) => `import '${folder}/m${other}';`),
    `const CONSTANT = ${module.constant};`,
    `const steps = [${module.steps.map((step) => `(x) => x + ${step}`).join(', ')}];`,
    `const EARLY = ((x) => ${codeOf(module.early)})(1);`,
    ...functions,
    module.broken ? 'const = ;\n' : '',
  ].join('\n');
}

function testText(calls) {
  const tests = calls.map(
    (call, position) => `test('${titleOf(call, position)}', () => {
  const value = m${call.module}.f${call.index}(${call.argument});
  console.log(String(value));
  expect(value % 2).toBe(0);
});\n`,
  );
  return [...modulesCalledBy(calls).map((module) => importOf(module, '.')), ...tests].join('\n');
}

/** The text of each file, by its path. */
export function filesOf(world) {
  return Object.fromEntries([
    ...Object.entries(world.modules).map(([path, module]) => [path, moduleText(path, module)]),
    ...Object.entries(world.tests).map(([path, calls]) => [path, testText(calls)]),
    ...Object.entries(world.fixtures).map(([name, value]) => [`fixtures/${name}`, `${value}`]),
  ]);
}
