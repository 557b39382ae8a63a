// The official MCP client, connected to `ltrctl mcp`.
import { createRequire } from 'node:module';
import { ltrctlPath } from '../../../support/environment.mjs';
import { installToolbox } from '../../../support/toolbox.mjs';

const require = createRequire(`${await installToolbox('mcp')}/`);
const { Client } = require('@modelcontextprotocol/client');
const { StdioClientTransport } = require('@modelcontextprotocol/client/stdio');

export async function connect(t, project, mode) {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  const env = project.environment();
  await client.connect(
    new StdioClientTransport({ command: ltrctlPath, args: ['mcp'], cwd: project.root, env }),
  );
  t.after(() => client.close());
  return client;
}
