// A reporter under which `node --test` runs nothing. Its last line lists the files that it would.
import { ChildProcess } from 'node:child_process';
import { resolve } from 'node:path';

export function lister() {
  const files: string[] = [];
  Object.assign(ChildProcess.prototype, {
    spawn({ args }: { args: string[] }): never {
      files.push(resolve(args.at(-1)!));
      throw new Error('This file is only listed.');
    },
  });
  return async function* (events: AsyncIterable<unknown>) {
    for await (const event of events) void event;
    yield `\n${JSON.stringify(files)}`;
  };
}
