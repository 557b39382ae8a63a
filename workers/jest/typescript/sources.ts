// The texts that a language service sees. They change only when it takes an edit in.
import { createHash } from 'node:crypto';
import type { Tracer } from '../../runtime/adapter';
import { recordLoaded } from '../../runtime/trace/recorder';
import { isInPackage } from '../../runtime/trace/paths';
import type { TypeScript } from './api';

export interface Source {
  /** Absent for a missing file. */
  text?: string;
  version: string;
}

export function digestOf(parts: string[]): string {
  return createHash('sha1').update(parts.join('\0')).digest('hex');
}

/** The host holds these, so they last as long as it does. */
const packageSources = new Map<string, Source>();

export class Sources {
  /** Rises whenever a text changes. */
  generation = 0;
  private readonly own = new Map<string, Source>();
  private readonly doubted = new Set<string>();

  constructor(
    private readonly ts: TypeScript,
    private readonly tracer: Tracer,
  ) {}

  read(path: string): Source {
    const known = isInPackage(path) ? packageSources : this.own;
    const source = known.get(path) ?? this.fromDisk(path);
    known.set(path, source);
    return source;
  }

  doubt(paths: string[]): void {
    for (const path of paths) if (this.own.has(path)) this.doubted.add(path);
  }

  /** The doubted files that differ on disk, as they are there. `read` sees them after `replace`. */
  takeEdits(): Map<string, Source> {
    const now = [...this.doubted].map((path) => [path, this.fromDisk(path)] as const);
    this.doubted.clear();
    return new Map(now.filter(([path, { version }]) => version !== this.read(path).version));
  }

  replace(edits: Map<string, Source>): void {
    for (const [path, source] of edits) this.own.set(path, source);
    this.generation++;
  }

  private fromDisk(path: string): Source {
    // A capture would take the read of the very file that is being transformed.
    if (isInPackage(path)) recordLoaded({ kind: 'file', key: path });
    const read = () => this.ts.sys.readFile(path);
    const text = isInPackage(path) ? read() : this.tracer.unseen(read);
    return { text, version: text === undefined ? 'missing' : digestOf([text]) };
  }
}
