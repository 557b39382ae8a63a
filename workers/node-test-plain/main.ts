// Node's own `--test` with a reporter of ours, for `ltrctl verify` and the plain way:
// `node-test-plain.cjs SCRIPT'S-ARGUMENTS --outputFile=REPORT [--update] [FILE…]`.
// Node loads this same file as that reporter, which `LTR_NODE_TEST` tells what to do.
import { spawnSync } from 'node:child_process';
import { NODE_MAJOR, Script } from '../node-test/script';
import { lister } from './lister';
import { jsonReporter } from './reporter';

const OUTPUT = '--outputFile=';

/** Where Node takes each argument for a glob. */
function literal(path: string): string {
  return NODE_MAJOR > 20 ? path.replace(/[*?[(]/g, '[$&]') : path;
}

function runPlain(args: string[]): number {
  const at = args.findLastIndex((word) => word.startsWith(OUTPUT));
  const script = new Script(args.slice(0, at));
  const updates = args[at + 1] === '--update';
  const files = args.slice(at + (updates ? 2 : 1)).map(literal);
  const flags = [
    ...script.flags,
    ...(updates && NODE_MAJOR > 20 ? ['--test-update-snapshots'] : []),
    // The events of a test do not name its file, so the files must come in turn.
    ...['--test', '--test-concurrency=1', `--test-reporter=${__filename}`],
  ];
  const LTR_NODE_TEST = args[at].slice(OUTPUT.length);
  const { status, error } = spawnSync(
    process.execPath,
    [...flags, '--', ...(files.length > 0 ? files : script.patterns)],
    { env: { ...process.env, LTR_NODE_TEST, NODE_TEST_CONTEXT: undefined }, stdio: 'inherit' },
  );
  if (error) throw error;
  return status ?? 1;
}

const task = process.env.LTR_NODE_TEST;
delete process.env.LTR_NODE_TEST;
if (task === undefined) process.exitCode = runPlain(process.argv.slice(2));
else module.exports = task === 'list' ? lister() : jsonReporter(task);
