// A console like Vitest's, but one that hands over each call at once, with its level.
import { Console } from 'node:console';
import { Writable } from 'node:stream';
import type * as wire from '#schema';
import { plainText } from '../../runtime/failure';
import { logSite } from '../../runtime/logSites';

const LEVELS = ['log', 'info', 'debug', 'warn', 'error'] as const;

export function createConsole(print: (output: wire.Output) => void): Console {
  let level: wire.OutputLevel | undefined;
  const stream = (fallback: wire.OutputLevel): Writable =>
    new Writable({
      decodeStrings: false,
      write(text: string, _encoding, done) {
        const plain = plainText(String(text)).replace(/\n$/, '');
        print({ level: level ?? fallback, text: plain, at: logSite() });
        done();
      },
    });
  const console = new Console({ stdout: stream('log'), stderr: stream('error'), colorMode: false });
  for (const name of LEVELS) {
    const write = console[name].bind(console);
    console[name] = {
      [name](...values: unknown[]): void {
        level = name;
        try {
          write(...values);
        } finally {
          level = undefined;
        }
      },
    }[name];
  }
  return Object.assign(console, { Console });
}
