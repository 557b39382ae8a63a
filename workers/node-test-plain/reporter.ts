// A reporter that writes the JSON of Jest and Vitest, and passes the tests' output on.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { inspect } from 'node:util';
import { fileListBeside } from './run';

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

/** Early releases of Node 20 give it no place. */
function standsForFile({ name, nesting, file }: Event['data']): boolean {
  return nesting === 0 && (file === undefined ? existsSync(name) : file === resolve(name));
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
    if (type === 'test:summary') this.#success = data.success;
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
  const list = fileListBeside(destination);
  const sharing = existsSync(list)
    ? (JSON.parse(readFileSync(list, 'utf8')) as string[])
    : undefined;
  const files = new Map(sharing?.map((path) => [path, new FileReport(path)]));
  let [current]: (FileReport | undefined)[] = [...files.values()];

  /** In one process, a test that a helper defines goes to the file of the test before it. */
  const follow = ({ type, data }: Event): void => {
    if (sharing && type === 'test:start' && data.nesting === 0) {
      current = files.get(data.file ?? resolve(data.name)) ?? current;
    } else if (!sharing && type === 'test:dequeue' && standsForFile(data)) {
      current = new FileReport(resolve(data.name));
      files.set(resolve(data.name), current);
    }
  };
  return async function* (events: AsyncIterable<Event>) {
    for await (const event of events) {
      const { type, data } = event;
      follow(event);
      if (type === 'test:stdout' || type === 'test:stderr') yield data.message;
      else if (type !== 'test:summary' || data.file !== undefined) current?.take(event);
      else if (data.success) files.forEach((file) => file.take(event));
    }
    writeFileSync(destination, JSON.stringify({ testResults: [...files.values()] }));
  };
}
