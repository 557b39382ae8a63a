// Reports in JUnit XML or TRX, which a program of ours parses.
import { join } from 'node:path';
import type * as wire from '#schema';
import { toFailure } from '../failure';
import { runCommand } from '../plain/command';
import { unseen } from '../trace/recorder';
import type { FileReport } from './cli';

export async function readXmlReport(path: string): Promise<wire.XmlReport> {
  const program = join(__dirname, 'ltr-xml');
  const { green, stdout, tail } = await unseen(() => runCommand([program, path]));
  if (!green) throw new Error(tail);
  return JSON.parse(stdout) as wire.XmlReport;
}

export function testOf(test: wire.XmlCase, titles: string[]): FileReport['tests'][number] {
  const { status, durationMs, line, output } = test;
  const errors = status === 'failed' ? [toFailure(test.message || 'It failed.')] : [];
  return { titles, line, status, durationMs, errors, output };
}
