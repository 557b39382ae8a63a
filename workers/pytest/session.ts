// A Python process with our plugin. It loads pytest, and then waits for its one request.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type * as wire from '#schema';
import { plainText } from '../runtime/failure';
import { passKillOn } from '../runtime/plain/killed';
import { unseen } from '../runtime/trace/recorder';
import type { Interpreter } from './interpreter';

export const PLUGIN = 'livetest_pytest';

export interface Request {
  args: string[];
  files?: string[];
  filtered?: boolean;
  /** Leave pytest-cov on. */
  withCoverage?: boolean;
}

export type FileEvent = { file: string } & (
  | { type: 'collected'; tests: wire.CollectedTest[] }
  | {
      type: 'saw';
      inputs: wire.Input[];
      spoiled: wire.Input[];
      leaves: string[];
      effects: Record<wire.Effect, string>;
    }
  | { type: 'began'; test: number }
  | (Omit<wire.TestEnded, 'type'> & { type: 'ended'; sections: [title: string, text: string][] })
  | { type: 'done'; errors: wire.Failure[] }
);

export type Event =
  | FileEvent
  | { type: 'alive' | 'outdated' }
  | { type: 'write'; path: string }
  | { type: 'shared'; inputs: wire.Input[] }
  | { type: 'aborted'; code: number; isGeneral: boolean }
  | { type: 'listed'; files: string[]; inputs: wire.Input[]; isComplete: boolean };

const TAIL_SIZE = 4000;
/** For what tests have left to `atexit`. */
const EXIT_WAIT_MS = 2000;

/** As `activate` would leave it. */
function environmentOf({ environment }: Interpreter): NodeJS.ProcessEnv {
  const env = { ...process.env };
  if (environment === undefined) return env;
  return {
    ...env,
    VIRTUAL_ENV: environment,
    PATH: join(environment, 'bin') + delimiter + env.PATH,
  };
}

export class Session {
  readonly #child: ChildProcess;
  readonly #channel: Socket;
  readonly #events: AsyncIterator<string>;
  readonly #exited: Promise<void>;
  readonly #env: string;
  #scratch?: string;
  #tail = '';

  constructor(
    private readonly interpreter: Interpreter,
    private readonly cacheDir: string,
    mode: 'list' | 'run' | 'plain',
  ) {
    const [program, ...flags] = interpreter.argv;
    const args = [
      ...flags,
      join(__dirname, PLUGIN, '__main__.py'),
      cacheDir,
      mode,
      interpreter.style,
    ];
    const env = unseen(() => environmentOf(interpreter));
    this.#env = JSON.stringify(env);
    this.#child = unseen(() =>
      spawn(program, args, { env, stdio: ['ignore', 'pipe', 'pipe', 'pipe'] }),
    );
    const keep = (text: string): void => {
      this.#tail = (this.#tail + text).slice(-TAIL_SIZE);
    };
    for (const stream of [this.#child.stdout!, this.#child.stderr!])
      stream.setEncoding('utf8').on('data', keep);
    this.#channel = (this.#child.stdio[3] as Socket).on('error', () => {});
    const lines = createInterface({ input: this.#channel });
    this.#events = lines[Symbol.asyncIterator]();
    this.#exited = new Promise((resolve) => {
      this.#child.on('exit', () => resolve()).on('error', ({ message }) => resolve(keep(message)));
    });
    // A child of a test may hold the channel open.
    void this.#exited.then(() => this.#channel.setTimeout(EXIT_WAIT_MS, () => lines.close()));
    this.#channel.on('close', () => lines.close());
  }

  /** Whether it has the environment that a new one would get. */
  get fits(): boolean {
    return this.#env === JSON.stringify(unseen(() => environmentOf(this.interpreter)));
  }

  /** The end of what it has printed. */
  get tail(): string {
    return plainText(this.#tail).trim();
  }

  begin(request: Request, waited = false): void {
    // pytest makes it only near its end, so a session that is killed leaves none.
    this.#scratch = join(this.cacheDir, `run-${randomUUID()}`);
    this.send({ ...request, filtered: !!request.filtered, waited, scratch: this.#scratch });
  }

  send(message: object): void {
    this.#channel.write(`${JSON.stringify(message)}\n`);
  }

  /** Nothing once the process is gone. */
  async next(): Promise<Event | undefined> {
    const line = await this.#events.next().catch(() => undefined);
    return line === undefined || line.done ? undefined : (JSON.parse(line.value) as Event);
  }

  /** pytest then tears down its fixtures. */
  interrupt(): void {
    this.#child.kill('SIGINT');
  }

  /** Returns how it ended, as in "exited with code 1". */
  async close(): Promise<string> {
    this.#channel.end();
    await Promise.race([this.#exited, sleep(EXIT_WAIT_MS, undefined, { ref: false })]);
    this.#child.kill('SIGKILL');
    if (this.#scratch) rmSync(this.#scratch, { recursive: true, force: true });
    const { signalCode, exitCode } = this.#child;
    const end = signalCode ? `was killed by ${signalCode}` : `exited with code ${exitCode}`;
    await passKillOn(this.#child, `Python ${end}.\n${this.tail}`);
    return end;
  }
}
