// Seeded random edits of functions that the tests really execute.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { atExit } from './cleanup.mjs';
import { trackedFiles } from './git.mjs';
import { runPlain } from './plain.mjs';
import { scratchFolder } from './processes.mjs';

/** @typedef {import("./project.mjs").Project} Project */

/**
 * The start of a function's body.
 * @typedef {{ file: string, line: number, offset: number }} Site
 */

const SOURCE = /(?<!\.d)\.[cm]?[jt]sx?$/;
const NOT_PRODUCT = /(^|\/)(__\w+__|tests?|node_modules)\/|\.(test|spec|config|setup)\.[^/]*$/;
const TRIES_PER_SITE = 40;

// No cache of either tool has seen the text of an edit, even from an earlier run with this seed.
const NONCE = randomUUID().slice(0, 8);

/** @param {Site} site */
export const nameOf = (site) => `${site.file}:${site.line}`;

/** Statements to insert. Each passes a type check, and the label makes its text new. */
export const STATEMENTS = {
  /** @param {string} label */
  breaking: (label) => `if ("${NONCE} ${label}".length > 0) throw new Error("${NONCE} ${label}");`,
  /** @param {string} label */
  harmless: (label) => `if ("${NONCE} ${label}".length < 0) throw new Error("${NONCE} ${label}");`,
};

/**
 * Nothing may stand before a directive, nor in some targets before `super()`.
 * @param {ts.Node} node
 */
function editableBody(node) {
  if (!ts.isFunctionLike(node) || ts.isConstructorDeclaration(node) || !('body' in node)) return;
  if (node.body === undefined || !ts.isBlock(node.body)) return;
  const first = node.body.statements.at(0);
  const directive =
    first && ts.isExpressionStatement(first) && ts.isStringLiteral(first.expression);
  return directive ? undefined : node.body;
}

/**
 * @param {string} file
 * @param {string} text
 */
export function sitesIn(file, text) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  /** @type {Site[]} */
  const sites = [];
  /** @param {ts.Node} node */
  const visit = (node) => {
    const body = editableBody(node);
    if (body !== undefined) {
      const offset = body.getStart(source) + 1;
      sites.push({ file, offset, line: source.getLineAndCharacterOfPosition(offset).line + 1 });
    }
    ts.forEachChild(node, visit);
  };
  visit(source);
  return sites;
}

/**
 * Every function of the project's own code, in an order that only the seed decides.
 * @param {Project} project
 * @param {string} seed
 */
async function shuffledSites(project, seed) {
  return (await trackedFiles(project))
    .filter((file) => SOURCE.test(file) && !NOT_PRODUCT.test(file))
    .flatMap((file) => sitesIn(file, fs.readFileSync(path.join(project.root, file), 'utf8')))
    .map((site) => {
      const rank = createHash('sha256').update(`${seed} ${site.file} ${site.offset}`).digest('hex');
      return { site, rank };
    })
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ site }) => site);
}

/**
 * @typedef {object} Editor
 * @property {(code: string) => () => void} saving Prepares the text, so that a timed call only writes.
 * @property {() => void} restore Also happens however the benchmark ends.
 */

/**
 * @param {{ root: string }} project
 * @param {Site} site
 * @returns {Editor}
 */
export function openEditor(project, site) {
  const file = path.join(project.root, site.file);
  const original = fs.readFileSync(file);
  const text = original.toString();
  return {
    saving(code) {
      const edited = `${text.slice(0, site.offset)} ${code}${text.slice(site.offset)}`;
      return () => fs.writeFileSync(file, edited);
    },
    restore: atExit(() => fs.writeFileSync(file, original)),
  };
}

/**
 * @param {Project} project
 * @param {Site} site
 */
async function runBroken(project, site) {
  const editor = openEditor(project, site);
  editor.saving(STATEMENTS.breaking('trial'))();
  const mode = project.runner.related(path.join(project.root, site.file));
  return runPlain(project, mode).finally(editor.restore);
}

/**
 * A statement that appends a number to a file, once in each realm. It passes a type check.
 * @param {string} log
 * @param {number} number
 */
function signature(log, number) {
  const key = `Symbol.for("${NONCE} ${number}")`;
  const files = 'Reflect.get(globalThis, "process").getBuiltinModule("fs")';
  const append = `${files}.appendFileSync(${JSON.stringify(log)}, "${number} ")`;
  return `if (!Reflect.has(globalThis, ${key})) { Reflect.set(globalThis, ${key}, 1); ${append}; }`;
}

/**
 * Those that one plain run calls. That spares a trial for each of the others, and one that a flaky
 * test would spoil.
 * @param {Project} project
 * @param {Site[]} sites
 */
async function calledSites(project, sites) {
  const log = path.join(scratchFolder(), 'called');
  fs.writeFileSync(log, '');
  const lastFirst = [...sites.entries()].sort(([, a], [, b]) => b.offset - a.offset);
  const restorers = [...new Set(sites.map(({ file }) => file))].map((file) => {
    const absolute = path.join(project.root, file);
    const original = fs.readFileSync(absolute);
    const restore = atExit(() => fs.writeFileSync(absolute, original));
    let text = original.toString();
    for (const [number, { offset }] of lastFirst.filter(([, site]) => site.file === file))
      text = text.slice(0, offset) + signature(log, number) + text.slice(offset);
    fs.writeFileSync(absolute, text);
    return restore;
  });
  await runPlain(project).finally(() => restorers.forEach((restore) => restore()));
  const called = new Set(fs.readFileSync(log, 'utf8').split(' '));
  return sites.filter((_, number) => called.has(String(number)));
}

/**
 * Yields functions for which the plain runner fails when they throw. ltrctl has no say
 * in the choice. The project's tests must pass.
 * @param {Project} project
 * @param {{ seed: string, oneAFile?: boolean, after?: Site }} choice
 * @returns {AsyncGenerator<Site>}
 */
export async function* executedSites(project, { seed, oneAFile = false, after }) {
  const sites = await calledSites(project, await shuffledSites(project, seed));
  const last = sites.findIndex(
    ({ file, offset }) => file === after?.file && offset === after.offset,
  );
  const spentFiles = new Set();
  let misses = 0;
  for (const site of sites.slice(last + 1)) {
    if (spentFiles.has(site.file)) continue;
    const { green, files } = await runBroken(project, site);
    if (green ? files.length === 0 : oneAFile) spentFiles.add(site.file);
    misses = green ? misses + 1 : 0;
    if (!green) yield site;
    if (misses === TRIES_PER_SITE) return;
  }
}
