import { readFileSync } from 'node:fs';
import type * as wire from '#schema';
import { runPlain } from '../node-test-plain/run';
import { serve } from '../runtime/serve';
import { load } from './host';
import { listFiles } from './plain';
import { Script } from './script';
import { prepare } from './zygote';

/** `verify ROOT SCRATCH REPORT COMMAND FILE…`, where COMMAND is a file with a PlainCommand as JSON. */
function verify([, , report, command, ...named]: string[]): boolean {
  const script = new Script((JSON.parse(readFileSync(command, 'utf8')) as wire.PlainCommand).args);
  return runPlain(script, report, script.isolatesFiles ? named : listFiles(script).files);
}

if (process.argv[2] === 'verify') process.exitCode = verify(process.argv.slice(3)) ? 0 : 1;
else serve({ load, prepare });
