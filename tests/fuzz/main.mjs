// `npm run fuzz -- [--seconds N] [TARGET…]`: runs each target in turn. Corpora and findings stay in
// build-fuzz/, so that a later run goes on from there.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { repository } from '../support/environment.mjs';
import { checkCorpus } from './compiles.mjs';
import { gatherSeeds } from './seeds.mjs';

const home = join(repository, 'build-fuzz');
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: 'string', default: '600' } },
});

/** The instrumenters, each with the program that gives Node its output. */
const DRIVERS = { probes: 'common-syntax-probes_driver', steps: 'fuzz-steps_driver' };

// msgpack-c asks for the memory that a header claims, and copes with a refusal.
const env = {
  PATH: process.env.PATH,
  G_SLICE: 'always-malloc',
  G_DEBUG: 'fatal-criticals',
  ASAN_OPTIONS: 'allocator_may_return_null=1:max_allocation_size_mb=512',
};

function plant(corpus, seeds) {
  fs.mkdirSync(corpus, { recursive: true });
  for (const seed of seeds)
    fs.writeFileSync(join(corpus, createHash('sha1').update(seed).digest('hex')), seed);
}

function fuzz(target, corpus, cwd) {
  const flags = [
    `-max_total_time=${values.seconds}`,
    `-artifact_prefix=${home}/${target}-`,
    ...['-timeout=20', '-malloc_limit_mb=1000000', '-close_fd_mask=2', '-print_final_stats=1'],
  ];
  const program = join(home, `tests/fuzz/${target}_fuzz`);
  const options = { cwd, env, encoding: 'utf8', maxBuffer: Infinity };
  const { status, stderr, error } = spawnSync(program, [...flags, corpus], options);
  if (status === 0) console.log(`${target}: ${/^#\d+\s+DONE.*/m.exec(stderr)[0]}`);
  else
    console.log(`${target}: FOUND\n${error ?? stderr.replace(/^#\d+\s.*\n/gm, '').slice(-6000)}`);
  return status === 0;
}

function compiles(target, corpus) {
  const { valid, broken } = checkCorpus(corpus, DRIVERS[target]);
  console.log(`${target}: ${broken.length} of ${valid} valid programs no longer compile`);
  broken.sort((a, b) => a.length - b.length);
  for (const code of broken.slice(0, 20)) console.log(JSON.stringify(code));
  return broken.length === 0;
}

const { project, seeds } = await gatherSeeds();
try {
  for (const target of positionals.length > 0 ? positionals : Object.keys(seeds)) {
    if (!(target in seeds)) throw new Error(`The targets are: ${Object.keys(seeds).join(', ')}.`);
    const corpus = join(home, 'corpora', target);
    plant(corpus, seeds[target]);
    if (!fuzz(target, corpus, project.root)) process.exitCode = 1;
    if (target in DRIVERS && !compiles(target, corpus)) process.exitCode = 1;
  }
} finally {
  await project.dispose();
}
