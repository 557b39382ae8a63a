// Bun's report has no messages, no output, and no error outside a test. Its console has.
import { resolve } from 'node:path';
import type * as wire from '#schema';
import { toFailure } from '../runtime/failure';
import { type FileReport, type Reports, reportOf } from '../runtime/foreign/cli';

const FILE = /^(?:::group::)?(.+):$/;
const VERDICT = /^(?:\((?:pass|fail|skip|todo)\)|[✓✗»✎]) (.*?)(?: \[[\d.]+m?s\])?$/;
const UNHANDLED = /^# Unhandled error between tests\n-+\n([^]*?)\n-{20,}$/gm;
/** The lines of source that it quotes before an error. */
const QUOTE = /^(?: *\d+ \| .*\n)+ *\^\n/m;

function failureIn(text: string): wire.Failure {
  const failure = toFailure(text.replace(QUOTE, '').trim());
  if (failure.message.includes('Snapshot creation is disabled'))
    failure.message = 'This snapshot is missing; `ltrctl run -u` writes it.';
  return failure;
}

/** Returns what is left of the text. */
function takeUnhandled(text: string, report: () => FileReport): string {
  return text.replace(UNHANDLED, (_, error: string) => {
    report().errors.push(failureIn(error));
    return '';
  });
}

function addToTest(test: FileReport['tests'][number], text: string): void {
  const start = test.status === 'failed' ? text.search(/^(?: *\d+ \| |\w*[eE]rror: )/m) : -1;
  const printed = start < 0 ? text : text.slice(0, start);
  if (start >= 0) test.errors = [failureIn(text.slice(start))];
  if (printed.trim() !== '') test.output = [{ level: 'log', text: printed.trim() }];
}

export function addConsole(reports: Reports, output: string, files: string[]): void {
  const known = new Set([...files, ...reports.keys()]);
  let [path] = files;
  let text = '';
  const flush = (): string => {
    const rest = takeUnhandled(text, () => reportOf(reports, path));
    text = '';
    return rest;
  };
  const told = new Set<object>();
  for (const line of output.split('\n')) {
    const file = FILE.exec(line)?.[1];
    const name = VERDICT.exec(line)?.[1];
    const test = reports
      .get(path)
      ?.tests.find(
        (test) => name !== undefined && !told.has(test) && test.titles.join(' > ') === name,
      );
    if (file !== undefined && known.has(resolve(file))) {
      flush();
      path = resolve(file);
    } else if (test !== undefined) {
      told.add(test);
      addToTest(test, flush());
    } else if (!line.startsWith('::')) {
      text += `${line}\n`;
    }
  }
  flush();
}
