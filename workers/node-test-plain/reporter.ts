// A reporter that writes the JSON of Jest and Vitest, and passes the tests' output on.
import { writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { inspect } from 'node:util';

interface Event {
  type: string;
  data: {
    name: string;
    nesting: number;
    file?: string;
    line?: number;
    column?: number;
    message?: string;
    skip?: unknown;
    todo?: unknown;
    success?: boolean;
    details?: { type?: string; duration_ms: number; error?: Error };
  };
}

function textOf(error: Error | undefined): string {
  const cause = error?.cause ?? error;
  return typeof cause === 'string'
    ? cause
    : ((cause as Error | undefined)?.stack ?? inspect(cause));
}

function standsForFile({ name, nesting, file }: Event['data']): boolean {
  return nesting === 0 && file === resolve(name);
}

class FileReport {
  readonly #titles: string[] = [];
  readonly #tests: object[] = [];
  readonly #messages: string[] = [];
  #broken = false;
  #anyFailure = false;
  /** Where Node sums up each file, it lets some failures pass. */
  #success?: boolean;

  constructor(private readonly path: string) {}

  take({ type, data }: Event): void {
    if (type === 'test:start') this.#titles.splice(data.nesting, Infinity, data.name);
    if (type === 'test:summary' && data.file !== undefined) this.#success = data.success;
    if (type === 'test:pass' || type === 'test:fail') this.#takeVerdict(data, type === 'test:pass');
  }

  toJSON(): object {
    const failed = this.#broken || !(this.#success ?? !this.#anyFailure);
    return {
      name: this.path,
      status: failed ? 'failed' : 'passed',
      message: this.#messages.join('\n'),
      assertionResults: this.#tests,
    };
  }

  #takeVerdict(data: Event['data'], passed: boolean): void {
    const { name, nesting, skip, todo, details } = data;
    const failureMessages = passed ? [] : [textOf(details?.error)];
    this.#anyFailure ||= !passed && todo === undefined;
    // A failing `after` of the file has the name of the file that holds it.
    const isOwn = standsForFile(data) || (nesting === 0 && name === data.file);
    this.#broken ||= isOwn && !passed;
    if (details?.type === 'suite' || (isOwn && !passed)) {
      this.#messages.push(...failureMessages);
      return;
    }
    const verdict = passed ? 'passed' : 'failed';
    this.#tests.push({
      ancestorTitles: this.#titles.slice(0, nesting),
      title: isOwn ? basename(this.path) : name,
      status: skip !== undefined ? 'skipped' : todo !== undefined ? 'todo' : verdict,
      duration: details?.duration_ms,
      failureMessages,
    });
  }
}

export function jsonReporter(destination: string) {
  return async function* (events: AsyncIterable<Event>) {
    const testResults: FileReport[] = [];
    for await (const event of events) {
      const { type, data } = event;
      if (type === 'test:stdout' || type === 'test:stderr') yield data.message;
      else if (type === 'test:dequeue' && standsForFile(data))
        testResults.push(new FileReport(data.file!));
      else testResults.at(-1)?.take(event);
    }
    writeFileSync(destination, JSON.stringify({ testResults }));
  };
}
