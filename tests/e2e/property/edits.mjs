// Makes a random world, and random edits to it. A module imports only those after it, and a
// function calls only those after it, so every world's tests come to an end.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { FUNCTION_COUNT, MODULE_COUNT, filesOf, placesOf } from './model.mjs';

const FIXTURES = ['a.txt', 'b.txt', 'é c.txt'];
const VARIABLES = ['SHOP_A', 'SHOP_B'];
const TEST_FILES = ['a.test.js', 'b.test.js', 'c.test.js', 'd.test.js', 'e.test.ts', 'f.spec.js'];

const range = (count) => [...Array(count).keys()];
const numberOf = (path) => Number(/\d+/.exec(path)[0]);

/** The same seed gives the same draws on every machine. */
export class Dice {
  #seed;
  #draws = 0;

  constructor(seed) {
    this.#seed = seed;
  }

  below(limit) {
    return (
      createHash('sha256').update(`${this.#seed} ${this.#draws++}`).digest().readUInt32BE() % limit
    );
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  /** From rows that start with their weight. Returns the rest of the row. */
  weighted(rows) {
    return this.pick(rows.flatMap(([weight, ...rest]) => Array(weight).fill(rest)));
  }
}

/** `index` is the function that the term is for, or -1 for code that runs as the module loads. */
function newTerm(dice, module, index) {
  const inner = () => newTerm(dice, module, index);
  const after = (position, count) => position + 1 + dice.below(count - position - 1);
  const [kind, fields] = dice.weighted([
    [3, 'literal', () => ({ value: dice.below(100) })],
    [2, 'constant'],
    [index >= 0 ? 1 : 0, 'early'],
    [2, 'step', () => ({ index: dice.below(2) })],
    [
      index >= 0 && index < FUNCTION_COUNT - 1 ? 2 : 0,
      'own',
      () => ({ index: after(index, FUNCTION_COUNT) }),
    ],
    [
      module < MODULE_COUNT - 1 ? 5 : 0,
      'call',
      () => ({ module: after(module, MODULE_COUNT), index: dice.below(FUNCTION_COUNT) }),
    ],
    [2, 'branch', () => ({ then: inner(), otherwise: inner() })],
    [1, 'fixture', () => ({ name: dice.pick(FIXTURES) })],
    [1, 'exists', () => ({ name: dice.pick(FIXTURES) })],
    [1, 'listing'],
    [1, 'variable', () => ({ name: dice.pick(VARIABLES) })],
  ]);
  return { kind, ...fields?.() };
}

const newBody = (dice, module, index) => range(2).map(() => newTerm(dice, module, index));

function newModule(dice, module) {
  return {
    constant: dice.below(100),
    functions: range(FUNCTION_COUNT).map((index) => newBody(dice, module, index)),
    steps: [dice.below(50), 50 + dice.below(50)],
    early: newTerm(dice, module, -1),
    needs: [],
    remark: 0,
    broken: false,
  };
}

function newCall(dice) {
  return {
    module: dice.below(MODULE_COUNT),
    index: dice.below(FUNCTION_COUNT),
    argument: dice.below(2),
  };
}

const newCalls = (dice) => range(1 + dice.below(3)).map(() => newCall(dice));

export function newWorld(dice) {
  const modules = range(MODULE_COUNT).map((module) => [
    dice.pick(placesOf(module)),
    newModule(dice, module),
  ]);
  return {
    modules: Object.fromEntries(modules),
    tests: Object.fromEntries(TEST_FILES.slice(0, 4).map((path) => [path, newCalls(dice)])),
    fixtures: Object.fromEntries(FIXTURES.map((name) => [name, dice.below(100)])),
    env: {},
  };
}

/** An edit of one module's text. `change` gets the module, the dice and the module's number. */
function ofModule(change) {
  return (world, dice) => {
    const path = dice.pick(Object.keys(world.modules));
    change(world.modules[path], dice, numberOf(path));
    return path;
  };
}

function editBody(self, dice, module) {
  const index = dice.below(FUNCTION_COUNT);
  self.functions[index][dice.below(2)] = newTerm(dice, module, index);
}

function editImports(self, dice, module) {
  self.needs = range(MODULE_COUNT).filter((other) => other > module && dice.below(4) === 0);
}

function addModule(world, dice) {
  const module = dice.below(MODULE_COUNT);
  const path = dice.pick(placesOf(module));
  world.modules[path] = newModule(dice, module);
  return path;
}

function move(files, from, to) {
  const content = files[from];
  delete files[from];
  files[to] = content;
  return `${from} to ${to}`;
}

function moveModule({ modules }, dice) {
  const from = dice.pick(Object.keys(modules));
  return move(modules, from, dice.pick(placesOf(numberOf(from))));
}

/** Keeps the last one. */
function removeOne(files, dice) {
  const path = dice.pick(Object.keys(files));
  if (Object.keys(files).length > 1) delete files[path];
  return path;
}

function setOne(files, path, content) {
  files[path] = content;
  return path;
}

function editTest({ tests }, dice) {
  const path = dice.pick(Object.keys(tests));
  tests[path][dice.below(tests[path].length)] = newCall(dice);
  return path;
}

/** Without it, few files would still load after a while. */
function mend(world, dice) {
  for (const module of Object.values(world.modules)) module.broken = false;
  for (const name of FIXTURES) world.fixtures[name] ??= dice.below(100);
  for (const module of range(MODULE_COUNT)) {
    if (!placesOf(module).some((path) => path in world.modules))
      world.modules[dice.pick(placesOf(module))] = newModule(dice, module);
  }
  return 'all that is broken or missing';
}

/** Each changes the world that it is given, and says where. */
const EDITS = [
  [24, 'body', ofModule(editBody)],
  [6, 'constant', ofModule((self, dice) => (self.constant = dice.below(100)))],
  [3, 'load-time code', ofModule((self, dice, module) => (self.early = newTerm(dice, module, -1)))],
  [
    4,
    'anonymous function',
    ofModule((self, dice) => (self.steps[dice.below(2)] = dice.below(100))),
  ],
  [3, 'swap of anonymous functions', ofModule((self) => self.steps.reverse())],
  [4, 'comments and types', ofModule((self, dice) => (self.remark = dice.below(4)))],
  [3, 'imports', ofModule(editImports)],
  [2, 'syntax error', ofModule((self) => (self.broken = true))],
  [5, 'new module', addModule],
  [4, 'moved module', moveModule],
  [4, 'deleted module', ({ modules }, dice) => removeOne(modules, dice)],
  [5, 'test', editTest],
  [2, 'new test file', ({ tests }, dice) => setOne(tests, dice.pick(TEST_FILES), newCalls(dice))],
  [
    1,
    'moved test file',
    ({ tests }, dice) => move(tests, dice.pick(Object.keys(tests)), dice.pick(TEST_FILES)),
  ],
  [1, 'deleted test file', ({ tests }, dice) => removeOne(tests, dice)],
  [5, 'fixture', ({ fixtures }, dice) => setOne(fixtures, dice.pick(FIXTURES), dice.below(100))],
  [2, 'deleted fixture', ({ fixtures }, dice) => removeOne(fixtures, dice)],
  [
    2,
    'variable',
    ({ env }, dice) => setOne(env, dice.pick(VARIABLES), dice.pick([undefined, '1', '2'])),
  ],
  [14, 'mend', mend],
];

/** The next world, and what was done. `history` ends with the present world. */
export function edit(history, dice) {
  const present = history.at(-1);
  if (history.length > 1 && dice.below(8) === 0) {
    const steps = 1 + dice.below(Math.min(history.length - 1, 5));
    const world = { ...history.at(-1 - steps), env: present.env };
    return { world, description: `undo: ${steps} back` };
  }
  for (;;) {
    const world = structuredClone(present);
    const [name, change] = dice.weighted(EDITS);
    const description = `${name}: ${change(world, dice)}`;
    if (!isDeepStrictEqual(world, present)) return { world, description };
  }
}

/** Writes what differs, and says whether any file did. `overwrite` may replace each that exists. */
export function writeWorld(project, dice, present, next, overwrite, textsOf = filesOf) {
  const [before, after] = [textsOf(present), textsOf(next)];
  const paths = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  for (const path of paths) {
    const inPlace = path in before && (overwrite || dice.below(2) === 0);
    if (!(path in after)) project.remove(path);
    else if (inPlace) (overwrite ?? fs.writeFileSync)(project.path(path), after[path]);
    else project.write(path, after[path]);
  }
  return paths.length > 0;
}
