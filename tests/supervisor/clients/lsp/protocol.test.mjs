// Messages that are out of order, malformed or too large.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { framed } from '../../../support/languageClient.mjs';
import { createProject } from '../../../support/project.mjs';
import { closeEditor, startServer, WHOLE } from './support.mjs';

test('what is malformed gets an error, and the server goes on', async (t) => {
  const editor = startServer(await createProject(t));
  await assert.rejects(editor.request('shutdown'), { code: -32002 });
  await assert.rejects(
    editor.request('initialize', { rootUri: 'file:///no/such' }),
    /not a folder/,
  );
  assert.equal((await editor.initialize()).serverInfo.name, 'ltrctl');
  await assert.rejects(editor.request('initialize', {}), { code: -32600 });
  await assert.rejects(editor.request('textDocument/rename', {}), { code: -32601 });
  await assert.rejects(editor.execute('dance'), { code: -32602 });
  await assert.rejects(editor.execute('run', { ids: 'a.test.js' }), /list of strings/);
  await assert.rejects(editor.request('livetest/request', { type: 'stop' }), /no answer/);
  await assert.rejects(editor.request('livetest/request', { type: 'status', wait: 1 }), /`wait`/);

  editor.write(framed('{"jsonrpc":'));
  await editor.waitFor(({ error }) => error?.code === -32700);
  editor.write(framed(' '.repeat(17 << 20)));
  await editor.waitFor(({ error }) => error?.message === 'a message may have 16 MB');

  editor.about('../outside.js', 'didOpen', { text: '' });
  editor.about('a.js', 'didOpen', { text: '😀\0' });
  editor.type('a.js', 2 ** 40, -1, 'x', 2 ** 40);
  editor.about('a.js', 'didChange', { contentChanges: [null, 1, { range: {}, text: '' }] });
  for (const method of ['codeLens', 'inlayHint']) {
    assert.deepEqual(await editor.about('a.js', method, WHOLE), []);
    assert.deepEqual(await editor.request(`textDocument/${method}`), []);
  }
  await closeEditor(editor);
});

test('a header without a length, or without an end, ends the server', async (t) => {
  const project = await createProject(t);
  for (const header of [
    'Content-Type: x\r\n\r\n',
    'Content-Length: -1\r\n\r\n',
    'x'.repeat(9000),
  ]) {
    const editor = startServer(project);
    editor.write(header);
    assert.equal(await editor.closed, 1);
    assert.match(editor.stderr, /at most 8 KB that gives its Content-Length/);
  }
});
