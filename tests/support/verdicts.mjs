// Verdicts in one shape, so that ours and a plain run's compare with deepEqual:
// { 'src/a.test.js': { failed: false, tests: ['cart > adds: passed'] } }
import { relative } from 'node:path';

const SKIPPED = new Set(['pending', 'disabled']);

function entry(path, fileStatus, tests) {
  const lines = tests.map(({ titles, status }) => `${titles.join(' > ')}: ${status}`);
  return [path, { failed: !['passed', 'skipped'].includes(fileStatus), tests: lines.sort() }];
}

/** From the `files` of `ltrctl results --json`. */
export function storedVerdicts(files) {
  return Object.fromEntries(files.map((file) => entry(file.path, file.status, file.tests)));
}

/** From the JSON report of Jest or Vitest. */
export function reportedVerdicts(report, root) {
  const entries = report.testResults.map((file) => {
    // Vitest may start with a suite for the file, which has its name or none.
    const isOwnSuite = (title, depth) => depth > 0 || !file.name.endsWith(title && `/${title}`);
    const tests = file.assertionResults.map((test) => ({
      titles: [...test.ancestorTitles.filter(isOwnSuite), test.title],
      status: SKIPPED.has(test.status) ? 'skipped' : test.status,
    }));
    return entry(relative(root, file.name), file.status === 'failed' ? 'failed' : 'passed', tests);
  });
  return Object.fromEntries(entries);
}

/** What a file or a test printed, without the places of the calls. */
export function printed({ output }) {
  return output.map(({ level, text }) => ({ level, text }));
}
