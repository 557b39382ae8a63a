// An editor's side of `ltrctl lsp`, over its real standard input and output.
import { once } from 'node:events';
import { join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Follower } from './follower.mjs';

const CAPABILITIES = {
  window: { workDoneProgress: true, showDocument: { support: true } },
  workspace: { codeLens: { refreshSupport: true }, inlayHint: { refreshSupport: true } },
  textDocument: {
    hover: { contentFormat: ['markdown'] },
    codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: ['quickfix'] } } },
  },
};

export function framed(body) {
  return `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}

function readFrames(stream, take) {
  let chunks = [];
  let missing = 0;
  stream.on('data', (chunk) => {
    chunks.push(chunk);
    missing -= chunk.length;
    while (missing <= 0) {
      const bytes = Buffer.concat(chunks);
      const header = /^Content-Length: (\d+)\r\n\r\n/.exec(bytes.toString('latin1', 0, 40));
      const end = header ? header[0].length + Number(header[1]) : bytes.length + 1;
      missing = Math.max(end - bytes.length, 0);
      chunks = [missing > 0 ? bytes : bytes.subarray(end)];
      if (missing === 0) take(JSON.parse(bytes.toString('utf8', header[0].length, end)));
    }
  });
}

/** Its `events` are the server's messages. Paths are relative to `root`. */
export class LanguageClient extends Follower {
  /** The latest of each, by path. */
  diagnostics = new Map();
  tree = new Map();
  state;
  /** What the server's requests are answered with. */
  response = { result: null };
  #child;
  #root;
  #lastId = 0;

  constructor(child, root) {
    super(child, (stream, take) =>
      readFrames(stream, (message) => {
        this.#note(message);
        take(message);
      }),
    );
    this.#child = child;
    this.#root = root;
    child.stdin.on('error', () => {});
  }

  async initialize(initializationOptions = {}, capabilities = CAPABILITIES) {
    const rootUri = pathToFileURL(this.#root).href;
    const params = { rootUri, capabilities, initializationOptions };
    const result = await this.request('initialize', params);
    this.notify('initialized', {});
    return result;
  }

  write(bytes) {
    this.#child.stdin.write(bytes);
  }

  notify(method, params) {
    this.write(framed(JSON.stringify({ jsonrpc: '2.0', method, params })));
  }

  /** The promise has the request's `id`. It rejects with an error that has `code` and `data`. */
  request(method, params) {
    const id = `request ${++this.#lastId}`;
    const response = this.waitFor({ id }, this.mark());
    this.write(framed(JSON.stringify({ jsonrpc: '2.0', id, method, params })));
    const result = response.then(({ result, error }) => {
      if (error) throw Object.assign(new Error(error.message), error);
      return result;
    });
    return Object.assign(result, { id });
  }

  execute(name, argument = {}) {
    const params = { command: `livetest.${name}`, arguments: [argument] };
    return this.request('workspace/executeCommand', params);
  }

  uri(path) {
    return pathToFileURL(join(this.#root, path)).href;
  }

  /** Sends `textDocument/NAME`, which is a notification if it starts with `did`. */
  about(path, name, { text, ...params } = {}) {
    const all = { textDocument: { uri: this.uri(path), text }, ...params };
    const method = `textDocument/${name}`;
    return name.startsWith('did') ? this.notify(method, all) : this.request(method, all);
  }

  /** Replaces `length` UTF-16 units. Lines count from 0, as in the protocol. */
  type(path, line, character, text, length = 0) {
    const range = { start: { line, character }, end: { line, character: character + length } };
    this.about(path, 'didChange', { contentChanges: [{ range, text }] });
  }

  /** The first truthy value of `look`, which is asked now and after each message. */
  async until(look) {
    if (!look()) await this.waitFor(look, this.mark());
    return look();
  }

  /** Resolves to the exit code. */
  async quit() {
    await this.request('shutdown');
    this.notify('exit');
    return this.closed;
  }

  /** As when the editor crashes. */
  async hangUp() {
    this.#child.stdin.end();
    await once(this.#child, 'close');
  }

  #note({ id, method, params }) {
    if (method && id !== undefined) {
      this.write(framed(JSON.stringify({ jsonrpc: '2.0', id, ...this.response })));
    } else if (method === 'textDocument/publishDiagnostics') {
      this.diagnostics.set(relative(this.#root, fileURLToPath(params.uri)), params.diagnostics);
    } else if (method === 'livetest/tree') {
      for (const file of params.files) this.tree.set(file.path, file);
      for (const path of params.removed) this.tree.delete(path);
    } else if (method === 'livetest/state') {
      this.state = params;
    }
  }
}
