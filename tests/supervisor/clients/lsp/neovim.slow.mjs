// The documented set-up, in a real Neovim.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openNeovim } from '../../../support/neovim.mjs';
import { createProject, jest30 } from '../../../support/project.mjs';
import { CART, CART_TEST, files } from './support.mjs';

const EMIT_PROGRESS = `vim.api.nvim_create_autocmd('LspProgress', { callback = function(event)
  emit({ type = event.data.params.value.kind, message = event.data.params.value.message })
end })`;

// As a plugin that shows progress may do, at the worst moment.
const REDRAW_BEFORE_HINTS = `
  local take = vim.lsp.handlers['textDocument/inlayHint']
  vim.lsp.handlers['textDocument/inlayHint'] = function(...)
    vim.cmd.redraw({ bang = true })
    return take(...)
  end`;

// What Neovim has drawn in the buffer, once that holds this text.
const DRAWN = `
  local wanted, drawn = ..., ''
  vim.wait(30000, function()
    vim.cmd.redraw({ bang = true })
    drawn = vim.json.encode(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true }))
    return drawn:find(wanted, 1, true)
  end)
  return drawn`;

const HOVER = `
  local params = vim.lsp.util.make_position_params(0, 'utf-16')
  return select(2, next(vim.lsp.buf_request_sync(0, 'textDocument/hover', params, 30000))).result`;

test('Neovim starts the tests, draws their results, and takes the service with it', async (t) => {
  const project = await createProject(t, { runner: jest30, files });
  const neovim = await openNeovim(project, CART_TEST);
  await neovim.lua(EMIT_PROGRESS);
  await neovim.lua(REDRAW_BEFORE_HINTS);
  assert.match(await neovim.lua(DRAWN, 'Start live tests'), /Start live tests/);
  assert.equal(project.exists('.livetest'), false);
  await neovim.lua(`vim.cmd('LiveTest start')`);
  await neovim.waitFor({ type: 'end', message: '3 passed' });
  assert.match(await neovim.lua(DRAWN, '✓'), /✓ \d/);
  const watcher = await project.watch();

  await neovim.lua(`
    package.loaded.dap = { run = function(launch) emit({ type = 'dap', launch = launch }) end }
    vim.ui.select = function(lenses, _, choose) choose(lenses[2]) end
    vim.api.nvim_win_set_cursor(0, { 4, 0 })
    vim.lsp.codelens.run()`);
  const { launch } = await neovim.waitFor('dap');
  assert.equal(launch.type, 'pwa-node');
  assert.match(launch.args.join(' '), /adds/);

  await neovim.open(CART);
  assert.match(await neovim.lua(DRAWN, 'sum 3'), /sum 3 \| sum 4 \| sum 5/);
  await neovim.lua('vim.api.nvim_win_set_cursor(0, { 7, 4 })');
  assert.match((await neovim.lua(HOVER)).contents.value, /^Covered by 3 tests/);

  await neovim.lua(`vim.cmd('silent %s/a + b/a + b + 1/ | silent write')`);
  const [failure] = await neovim.failures(CART_TEST);
  const line = Buffer.from(files[CART_TEST].split('\r\n')[failure.lnum]);
  assert.equal(line.toString('utf8', failure.col, failure.end_col), 'toBe(3); });');
  await watcher.waitFor({ type: 'test.finished', status: 'failed' });

  assert.equal(await neovim.quit(), 0);
  await watcher.waitFor('daemon.stopped');
});
