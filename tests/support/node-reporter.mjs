// A reporter for a plain `node --test`, with the JSON of Jest. Each test must be defined in its own file.
import { basename, resolve } from 'node:path';

export default async function* report(events) {
  const files = new Map();
  const titles = [];
  for await (const { type, data } of events) {
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    if (!files.has(data.file))
      files.set(data.file, { name: data.file, status: 'passed', assertionResults: [] });
    const file = files.get(data.file);
    const verdict = type === 'test:pass' ? 'passed' : 'failed';
    const status = 'skip' in data ? 'skipped' : 'todo' in data ? 'todo' : verdict;
    if (status === 'failed') file.status = 'failed';
    const isFile = resolve(data.name) === data.file;
    if (data.details.type === 'suite' || (isFile && status === 'failed')) continue;
    const title = isFile ? basename(data.file) : data.name;
    file.assertionResults.push({ ancestorTitles: titles.slice(0, data.nesting), title, status });
  }
  yield JSON.stringify({ testResults: [...files.values()] });
}
