// The command of the plain way: `node-test-plain.cjs SCRIPT'S-ARGUMENTS --outputFile=REPORT
// [--update] FILE…`. Node loads this same file as a reporter, which `LTR_NODE_TEST` tells what to do.
import { Script } from '../node-test/script';
import { lister } from './lister';
import { jsonReporter } from './reporter';
import { runPlain } from './run';

const OUTPUT = '--outputFile=';

function main(args: string[]): boolean {
  const at = args.findLastIndex((word) => word.startsWith(OUTPUT));
  const update = args[at + 1] === '--update';
  const files = args.slice(at + (update ? 2 : 1));
  return runPlain(new Script(args.slice(0, at)), args[at].slice(OUTPUT.length), files, update);
}

const task = process.env.LTR_NODE_TEST;
delete process.env.LTR_NODE_TEST;
if (task === undefined) process.exitCode = main(process.argv.slice(2)) ? 0 : 1;
else module.exports = task === 'list' ? lister() : jsonReporter(task);
