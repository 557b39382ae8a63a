// Calls the config's `onConsoleLog`. This Vitest has run no test, so its third argument is made here.
import { relative } from 'node:path';
import type { Question } from '../messages';
import type { Project, Vitest } from './api';

type Printed = Extract<Question, { ask: 'showsOutput' }>;

function entityOf({ file, titles = [], isTest }: Printed, project: Project): object {
  const relativeModuleId = relative(project.config.root, file ?? '');
  const module = { type: 'module', moduleId: file, relativeModuleId, project };
  return titles.reduce<object>(
    (parent, name, depth) => ({
      type: isTest && depth === titles.length - 1 ? 'test' : 'suite',
      name,
      fullName: titles.slice(0, depth + 1).join(' > '),
      parent,
      module,
      project,
    }),
    module,
  );
}

export function showsOutput(vitest: Vitest, project: Project, printed: Printed): boolean {
  const entity = printed.file === undefined ? undefined : entityOf(printed, project);
  try {
    return vitest.config.onConsoleLog?.(printed.text, printed.stream, entity) !== false;
  } catch (error) {
    // It has asked for more than the names.
    if (entity !== undefined && error instanceof TypeError) return true;
    throw error;
  }
}
