// Times seeks through `ltrctl dap`.
import { support } from './support.mjs';

const { startDebugClient } = await support('debugClient');

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/**
 * Records a test, and jumps about in it. A time includes all that an editor then asks for: the
 * stack, the scopes, their variables, and the values beside the code.
 * @param {import("./processes.mjs").Place} place
 * @param {string} test
 * @returns {Promise<{ steps: number, samples: number[] }>} The samples are milliseconds.
 */
export async function timeSeeks({ root, env }, test, count = 50) {
  const { client, ask, move } = await startDebugClient(root, env);
  try {
    await client.initializeRequest();
    await ask('launch', { test });
    await move('configurationDone');
    const { steps } = await ask('livetest/timeline');
    const samples = [];
    for (let i = 1; i <= count; i++) {
      const start = performance.now();
      await move('livetest/seek', { step: 1 + Math.floor(((i * GOLDEN_RATIO) % 1) * steps) });
      for (const scope of (await ask('scopes', { frameId: 1 })).scopes)
        await ask('variables', scope);
      await ask('livetest/lineValues', { frameId: 1 });
      samples.push(performance.now() - start);
    }
    return { steps, samples };
  } finally {
    await client.stop();
  }
}
