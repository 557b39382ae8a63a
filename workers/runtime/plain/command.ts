// Runs a runner's own command line, without a shell.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { plainText } from '../failure';
import { passKillOn } from './killed';

export interface Finished {
  green: boolean;
  stdout: string;
  /** The end of both streams, for an error message. */
  tail: string;
  /** As in "exited with code 1". */
  end: string;
}

const TAIL_SIZE = 4000;

/** Variables under which a runner judges snapshots as in a plain run, and writes none. */
export function drySnapshots(): { NODE_OPTIONS: string } {
  const preload = JSON.stringify(join(__dirname, 'dry-snapshots.cjs'));
  return { NODE_OPTIONS: `--require ${preload} ${process.env.NODE_OPTIONS ?? ''}` };
}

export async function runCommand(
  [program, ...args]: string[],
  print?: (level: 'stdout' | 'stderr', text: string) => void,
  variables?: Record<string, string>,
): Promise<Finished> {
  const env = variables && { ...process.env, ...variables };
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], env });
  let stdout = '';
  let tail = '';
  for (const level of ['stdout', 'stderr'] as const) {
    child[level].setEncoding('utf8').on('data', (text: string) => {
      tail = (tail + text).slice(-TAIL_SIZE);
      if (print) print(level, text);
      else if (level === 'stdout') stdout += text;
    });
  }
  const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
  // A process that it left behind may hold the pipes open. All that the command itself wrote is
  // in them by now, and the event loop reads them between two turns.
  await nextTurn();
  await nextTurn();
  child.stdout.destroy();
  child.stderr.destroy();
  const end = signal ? `was killed by ${signal}` : `exited with code ${code}`;
  tail = plainText(tail).trim();
  await passKillOn(child, `The runner ${end}.\n${tail}`);
  return { green: code === 0, stdout, tail, end };
}

/** The standard output of a command that must succeed. `name` is how the error calls it. */
export async function outputOf(name: string, argv: string[]): Promise<string> {
  const { green, stdout, tail, end } = await runCommand(argv);
  if (!green) throw new Error(`\`${name}\` ${end}:\n${tail}`);
  return stdout;
}

/** Runs all tests with coverage, and throws the lines of their output that match `shortfall`. */
export async function throwShortfalls(argv: string[], shortfall: RegExp): Promise<void> {
  let output = '';
  await runCommand(argv, (_, text) => (output += text), drySnapshots());
  const shortfalls = plainText(output).match(shortfall);
  if (shortfalls) throw new Error(shortfalls.join('\n'));
}

/** The script's arguments without those that we set ourselves. `options` take a value. */
export function withoutFlags(args: string[], switches: string[], options: string[]): string[] {
  const kept: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const [name, value] = args[index].split('=');
    const isOption = options.includes(name);
    if (!isOption && !switches.includes(name)) kept.push(args[index]);
    else if (value === undefined && (isOption || /^(?:true|false)$/.test(args[index + 1]))) index++;
  }
  return kept;
}
