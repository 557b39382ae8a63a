// One long test on a project's runner: the time and the size of its recording, and seeks in it.
import fs from 'node:fs';
import path from 'node:path';
import { ltrctl, withService } from '../ltrctl.mjs';
import { scratchFolder } from '../processes.mjs';
import { timeSeeks } from '../seeks.mjs';

const STEPS_PER_ROUND = 5;

const source = (/** @type {number} */ steps) => `function price(item, count) {
  return item.price * count;
}
test('long', () => {
  const items = [{ name: 'tea', price: 3 }, { name: 'jam', price: 4.5 }];
  const cart = { total: 0 };
  for (let i = 0; i < ${Math.ceil(steps / STEPS_PER_ROUND)}; i++) {
    const item = items[i % 2];
    cart.total += price(item, i);
  }
}, 600000);
`;

/**
 * @param {import("../project.mjs").Project} from The project whose packages it borrows.
 * @param {number} steps
 * @param {import("../report.mjs").Findings} findings
 */
export async function measureLongTest(from, steps, { figures }) {
  const project = { ...from, root: scratchFolder() };
  const inProject = (/** @type {string} */ name) => path.join(project.root, name);
  const test = from.runner.name === 'vitest' ? 'vitest run --globals' : 'jest';
  fs.writeFileSync(inProject('package.json'), JSON.stringify({ scripts: { test } }));
  fs.writeFileSync(inProject('long.test.js'), source(steps));
  fs.symlinkSync(path.join(from.root, 'node_modules'), inProject('node_modules'));
  await withService(project, async () => {
    const { ms, stdout } = await ltrctl(project, 'timeline', '--steps=1', '--json', 'long.test.js');
    const { total } = JSON.parse(stdout);
    if (total < steps) throw new Error(`only ${total} of ${steps} steps were kept`);
    const [file] = fs.readdirSync(inProject('.livetest/recordings'));
    const { size } = fs.statSync(inProject(`.livetest/recordings/${file}`));
    figures.push(
      { id: 'longRecording', label: `${total} steps`, unit: 'ms', ours: [ms] },
      { id: 'longRecordingSize', label: 'their file', unit: 'MB', ours: [size / 1e6] },
      {
        id: 'seek',
        label: 'a seek',
        unit: 'ms',
        ours: (await timeSeeks(project, 'long.test.js')).samples,
      },
    );
  });
}
