// What a test hands to Vitest's main process. We keep none of it, but it fails as it would there.
import { accessSync } from 'node:fs';
import { resolve } from 'node:path';
import v8 from 'node:v8';
import type { Methods } from './driver';

// Tests may replace these.
const access = accessSync;
const { serialize } = v8;

interface Artifact {
  attachment?: { path?: string };
  attachments?: Artifact['attachment'][];
  annotation?: Artifact;
}

type TaskUpdate = [id: string, result: unknown, meta: unknown];

export function mainProcessMethods(root: string): Methods {
  /** Vitest copies each attached file. */
  const record = (_test: string, artifact: Artifact): Artifact => {
    const { attachment, attachments = [attachment] } = artifact.annotation ?? artifact;
    for (const { path } of attachments.filter((each) => each !== undefined)) {
      if (path && !/^https?:\/\//.test(path)) access(resolve(root, path));
    }
    return artifact;
  };
  return {
    onTaskAnnotate: record,
    onTaskArtifactRecord: record,
    // A task's `meta` must survive the way to another process.
    onTaskUpdate: (updates: TaskUpdate[]) => void serialize(updates.map(([, , meta]) => meta)),
  };
}
