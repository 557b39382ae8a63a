// Microsoft's client for debug adapters, connected to `ltrctl dap`.
import { createRequire } from 'node:module';
import { ltrctlPath } from './environment.mjs';
import { PATIENCE_MS } from './follower.mjs';
import { installToolbox } from './toolbox.mjs';

/** End it with `client.stop()`. */
export async function startDebugClient(cwd, env) {
  const require = createRequire(`${await installToolbox('dap')}/`);
  const { DebugClient } = require('@vscode/debugadapter-testsupport');
  const client = new DebugClient(ltrctlPath, 'dap', 'livetest-timeline', { cwd, env });
  client.defaultTimeout = PATIENCE_MS;
  await client.start();
  const ask = async (command, args) => (await client.send(command, { threadId: 1, ...args })).body;
  /** Where a request leads, such as "cart.ts:9 breakpoint". */
  const move = async (command, args) => {
    const [stopped] = await Promise.all([client.waitForEvent('stopped'), ask(command, args)]);
    const [top] = (await ask('stackTrace')).stackFrames;
    return `${top.source.name}:${top.line} ${stopped.body.reason}`;
  };
  return { client, ask, move };
}
