// Whatever V8 compiles must still compile with its probes. It checks a fuzzer's corpus, and splices
// of its valid programs, since few inputs that a fuzzer keeps are valid.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import vm from 'node:vm';
import { Dice } from '../e2e/property/edits.mjs';
import { build } from '../support/environment.mjs';

const SPLICES = 100_000;
const COMPILERS = [(code) => vm.compileFunction(code), (code) => new vm.SourceTextModule(code)];

function accepts(compile, code) {
  try {
    compile(code);
    return true;
  } catch {
    return false;
  }
}

const isValid = (code) => COMPILERS.some((compile) => accepts(compile, code));

function withSplices(programs) {
  const dice = new Dice(programs.length);
  const all = programs.map((code) => code.match(/[\w$]+|\s+|[^]/g) ?? []);
  const found = new Set(programs);
  for (let i = 0; i < SPLICES; i++) {
    const [host, donor] = [dice.pick(all), dice.pick(all)];
    const from = dice.below(donor.length + 1);
    const piece = dice.below(4) === 0 ? ['\n'] : donor.slice(from, from + dice.below(8));
    const tokens = host.toSpliced(dice.below(host.length + 1), dice.below(4), ...piece);
    const code = tokens.join('');
    if (found.has(code) || !isValid(code)) continue;
    found.add(code);
    all.push(tokens);
  }
  return [...found];
}

/** Those of the programs that a driver's probes break. */
export function brokenBy(driver, programs) {
  const input = JSON.stringify(programs.map((code) => ({ path: '/a.js', code })));
  const output = execFileSync(join(build, 'tests', driver), { input, maxBuffer: Infinity });
  const lines = String(output).trimEnd().split('\n');
  return programs.filter((code, index) => {
    const probed = JSON.parse(lines[index]).reply.module.code;
    return COMPILERS.some((compile) => accepts(compile, code) && !accepts(compile, probed));
  });
}

/** Many of the tests' texts, such as paths, are valid too, and lead nowhere. */
const isPromising = (code) => code.length < 1000 && /[({]/.test(code) && !code.includes('\0');

export function checkCorpus(folder, driver) {
  const texts = fs.readdirSync(folder).map((name) => fs.readFileSync(join(folder, name), 'utf8'));
  const valid = withSplices(texts.filter((code) => isPromising(code) && isValid(code)));
  const programs = valid.filter((code) => code.isWellFormed());
  return { valid: programs.length, broken: brokenBy(driver, programs) };
}
