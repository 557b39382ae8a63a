// Where tsx keeps its output, by content.
import { tmpdir } from 'node:os';
import { join } from './paths';
import { unseen } from './recorder';

export function tsxCacheFolder(): string {
  return join(unseen(tmpdir), `tsx-${process.geteuid!()}`);
}
