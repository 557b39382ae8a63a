// In a worker: Node's loaders find, read and transform each module as in a plain run. At the last
// moment its text gives way to the same text with probes. Whatever does not go that way counts by
// its bytes.
import type * as wire from '#schema';
import type { Job } from '../runtime/adapter';
import { stripProbes } from '../runtime/probes';
import { type Route, claimModules } from '../runtime/trace/claims';
import { isInPackage, outsideSource, urlToPath } from '../runtime/trace/paths';
import { record } from '../runtime/trace/recorder';
import { splitTrailer } from './compile';
import type { ModuleQuestion } from './messages';

const CODE = /\.[cm]?[jt]sx?$/;
const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;

interface Answer {
  reply: Omit<wire.Reply, 'type'>;
  route?: Route;
  compiled?: boolean;
}

/** A module that runs with probes. */
export class Probed {
  #lines?: string[];

  constructor(
    readonly path: string,
    private readonly code: string,
  ) {}

  /** Where that column would be without the probes. Lines count from 1, and columns from 0. */
  plainColumn(line: number, column: number): number {
    this.#lines ??= this.code.split(LINE_BREAK);
    return stripProbes((this.#lines[line - 1] ?? '').slice(0, column)).length;
  }
}

export class Modules {
  readonly #answers = new Map<string, Answer[]>();
  /** By the name that stacks give them. */
  readonly probed = new Map<string, Probed>();

  constructor(
    private readonly job: Job,
    private readonly byRoute: boolean,
  ) {
    claimModules((path, route) => this.#claim(path, this.byRoute ? route : undefined));
  }

  /** The text that V8 is to compile in place of this one. */
  withProbes(name: string, text: string): string {
    const path = urlToPath(name) ?? name;
    const answers = this.#answers.get(path);
    if (answers === undefined) {
      // A hook may have resolved it by itself.
      if (name.startsWith('file:')) record('file', path);
      return text;
    }
    const { code, trailer } = splitTrailer(text);
    const same = answers.filter(
      ({ reply }) => reply.module && stripProbes(reply.module.code) === code,
    );
    // After a byte-order mark, V8 refuses a shebang.
    if (same.length === 0 || text.startsWith('\uFEFF#!')) {
      record('file', path);
      this.probed.delete(name);
      return text;
    }
    for (const answer of same) answer.compiled = true;
    const probed = same[0].reply.module!.code;
    this.probed.set(name, new Probed(path, probed));
    return `${probed}\n${trailer}`;
  }

  /** A module that was found and never came by here may have run without probes. */
  recordUncompiled(): void {
    for (const [path, answers] of this.#answers) {
      if (!answers.every((answer) => answer.compiled)) record('file', path);
    }
  }

  /** It asks before Node reads the file, so that a parked job waits here for the save. */
  #claim(path: string, route: Route | undefined): boolean {
    if (isInPackage(path) || !CODE.test(path) || outsideSource(path) !== path) return false;
    const answers = this.#answers.get(path) ?? [];
    let answer = answers.find((each) => each.route === route);
    if (answer === undefined) {
      const question: ModuleQuestion = { path, route };
      answer = { reply: this.job.ask(JSON.stringify(question)), route };
      this.#answers.set(path, [...answers, answer]);
    }
    return answer.reply.module !== undefined;
  }
}
