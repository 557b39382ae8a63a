// A real headless Neovim, set up with the Lua of docs/editors.md.
import fs from 'node:fs';
import { join } from 'node:path';
import { ltrctlPath, repository } from './environment.mjs';
import { Follower } from './follower.mjs';
import { programs } from './programs.mjs';

// It takes a line of JSON for each piece of Lua to run, and prints one for each answer and event.
const REMOTE = `
local channel, unread = nil, ''
function emit(event) vim.fn.chansend(channel, vim.json.encode(event) .. '\\n') end
channel = vim.fn.stdioopen({ on_stdin = function(_, pieces)
  local lines = vim.split(unread .. table.concat(pieces, '\\n'), '\\n')
  unread = table.remove(lines)
  for _, line in ipairs(lines) do
    local call = vim.json.decode(line)
    local ok, value = pcall(function() return assert(loadstring(call.code))(unpack(call.args)) end)
    emit({ type = 'answer', id = call.id, ok = ok, value = value })
  end
end })
vim.api.nvim_create_autocmd('DiagnosticChanged', { callback = function(event)
  local path = vim.fs.relpath(vim.uv.cwd(), vim.api.nvim_buf_get_name(event.buf))
  emit({ type = 'diagnostics', path = path, diagnostics = event.data.diagnostics })
end })
vim.api.nvim_create_autocmd('LspAttach', { callback = function() emit({ type = 'attached' }) end })
`;

/**
 * Its events are `attached`, `diagnostics` with `path` and Neovim's own `diagnostics`, and whatever
 * a test's Lua gives to `emit`.
 */
class Neovim extends Follower {
  #child;
  #lastId = 0;

  constructor(child) {
    super(child);
    this.#child = child;
  }

  /** Runs Lua, in which `...` are the arguments, and gives what it returns. */
  async lua(code, ...args) {
    const id = ++this.#lastId;
    this.#child.stdin.write(`${JSON.stringify({ id, code, args })}\n`);
    const { ok, value } = await this.waitFor({ type: 'answer', id });
    if (!ok) throw new Error(value);
    return value;
  }

  /** Resolves once the language server has the file. */
  async open(path) {
    const mark = this.mark();
    await this.lua('vim.cmd.edit(vim.fn.fnameescape(...))', path);
    await this.waitFor('attached', mark);
  }

  /** The diagnostics of a file, the first time from `mark` on that it has any. */
  async failures(path, mark) {
    const fits = (event) => event.path === path && event.diagnostics?.length > 0;
    return (await this.waitFor(fits, mark)).diagnostics;
  }

  async quit() {
    await this.lua(`vim.schedule(function() vim.cmd('qall!') end)`);
    return this.closed;
  }
}

/** Opens a file of the project. It attaches to a running service; `:LiveTest start` starts one. */
export async function openNeovim(project, path) {
  const page = fs.readFileSync(join(repository, 'docs/editors.md'), 'utf8');
  const setUp = /```lua\n([^]*?)```/.exec(page)[1].replace(`'ltrctl'`, `[[${ltrctlPath}]]`);
  const init = join(project.outside, 'init.lua');
  fs.writeFileSync(init, setUp + REMOTE);
  const program = join(await programs('nvim'), 'nvim');
  const neovim = new Neovim(project.spawnEditor(program, ['--headless', '-n', '-u', init]));
  await neovim.open(path);
  return neovim;
}
