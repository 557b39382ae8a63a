// Starts Node's own `--test`, with a reporter that writes the JSON of Jest and Vitest.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NODE_MAJOR, type Script } from '../node-test/script';

/** A program for Node, and a reporter for `node --test`. */
export const PLAIN_PROGRAM = join(__dirname, 'node-test-plain.cjs');

/** Where Node takes each argument for a glob. */
function literal(path: string): string {
  return NODE_MAJOR > 20 ? path.replace(/[*?[(]/g, '[$&]') : path;
}

/** For the reporter, where the files share a process and no event marks the start of one. */
export function fileListBeside(report: string): string {
  return `${report}.files`;
}

/** Without `files`, it runs those of the script. False if it failed for a cause outside its report. */
export function runPlain(script: Script, report: string, files: string[], update = false): boolean {
  const flags = [
    ...script.flags,
    ...(update && NODE_MAJOR > 20 ? ['--test-update-snapshots'] : []),
    // The events of a test do not name its file, so the files must come in turn.
    ...(files.length === 1 ? [] : ['--test-concurrency=1']),
    ...['--test', `--test-reporter=${PLAIN_PROGRAM}`],
  ];
  if (!script.isolatesFiles) writeFileSync(fileListBeside(report), JSON.stringify(files));
  const { status, error } = spawnSync(
    process.execPath,
    [...flags, '--', ...(files.length > 0 ? files.map(literal) : script.patterns)],
    {
      env: { ...process.env, LTR_NODE_TEST: report, NODE_TEST_CONTEXT: undefined },
      stdio: 'inherit',
    },
  );
  if (error) throw error;
  if (status === 0 || !existsSync(report)) return status === 0;
  const { testResults } = JSON.parse(readFileSync(report, 'utf8')) as {
    testResults: { status: string }[];
  };
  return testResults.some((file) => file.status === 'failed');
}
