// Follows a command that prints one JSON event a line.
import { once } from 'node:events';
import { createInterface } from 'node:readline';

export const PATIENCE_MS = 60_000;

function readLines(input, take) {
  createInterface({ input }).on('line', (line) => take(JSON.parse(line)));
}

export class Follower {
  /** Every event so far. */
  events = [];
  stderr = '';
  #child;
  #ended = false;
  #waiters = new Set();

  /** `read` turns its standard output into events. */
  constructor(child, read = readLines) {
    this.#child = child;
    child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    read(child.stdout, (event) => {
      this.events.push(event);
      this.#wake();
    });
    /** Resolves to the exit code, once all events are in. */
    this.closed = once(child, 'close').then(([code]) => {
      this.#ended = true;
      this.#wake();
      return code;
    });
  }

  /** A position for `waitFor` and `since`, after all that has arrived. */
  mark() {
    return this.events.length;
  }

  since(mark, type) {
    return this.events.slice(mark).filter((event) => type === undefined || event.type === type);
  }

  /**
   * The first event from `mark` on that fits, whether it is here already or still to come.
   * `wanted` is a predicate, a type, or an object of fields and their values.
   */
  waitFor(wanted, mark = 0) {
    const fits = toPredicate(wanted);
    return new Promise((resolve, reject) => {
      const settle = (action, value) => {
        clearTimeout(timer);
        this.#waiters.delete(check);
        action(value);
      };
      const giveUp = (why) => settle(reject, new Error(this.#describe(why, wanted)));
      const timer = setTimeout(giveUp, PATIENCE_MS, 'time ran out');
      const check = () => {
        const event = this.since(mark).find(fits);
        if (event) settle(resolve, event);
        else if (this.#ended) giveUp('the command ended');
      };
      this.#waiters.add(check);
      check();
    });
  }

  stop(signal = 'SIGTERM') {
    this.#child.kill(signal);
    return this.closed;
  }

  #wake() {
    for (const check of this.#waiters) check();
  }

  #describe(why, wanted) {
    const what = typeof wanted === 'object' ? JSON.stringify(wanted) : wanted;
    const last = this.events.slice(-12).map((event) => JSON.stringify(event).slice(0, 300));
    return [`${why} before the event ${what}. The last ones:`, ...last, this.stderr].join('\n');
  }
}

function toPredicate(wanted) {
  if (typeof wanted === 'function') return wanted;
  const fields = Object.entries(typeof wanted === 'string' ? { type: wanted } : wanted);
  return (event) => fields.every(([name, value]) => event[name] === value);
}
