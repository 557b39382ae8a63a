// A client of one of ltrctl's servers on standard input and output: `lsp`, `mcp` or `dap`.
import { EventEmitter, once } from 'node:events';
import { ltrctlArgv } from './ltrctl.mjs';
import { launch } from './processes.mjs';

export class Peer {
  /** Emits each answer under its id, and each other message under its method or event. */
  #messages = new EventEmitter();
  #child;
  #server;
  #unread = Buffer.alloc(0);
  #requests = 0;
  #arrivedAt = 0;

  /**
   * @param {import("./ltrctl.mjs").Project} project
   * @param {"lsp" | "mcp" | "dap"} server
   */
  constructor(project, server) {
    this.#server = server;
    this.#child = launch(project, ltrctlArgv(project, [server])).child;
    this.#child.stdout.on('data', (chunk) => this.#read(chunk));
  }

  /** The start and the end of the first message's JSON, as far as they are known. */
  #bounds() {
    if (this.#server === 'mcp') return [0, this.#unread.indexOf('\n') + 1 || Infinity];
    const start = this.#unread.indexOf('\r\n\r\n') + 4;
    const length = /Content-Length: (\d+)/.exec(this.#unread.toString('latin1', 0, start));
    return [start, length ? start + Number(length[1]) : Infinity];
  }

  /** @param {Buffer} chunk */
  #read(chunk) {
    this.#arrivedAt = performance.now();
    this.#unread = Buffer.concat([this.#unread, chunk]);
    for (
      let [start, end] = this.#bounds();
      end <= this.#unread.length;
      [start, end] = this.#bounds()
    ) {
      const message = JSON.parse(this.#unread.toString('utf8', start, end));
      this.#unread = this.#unread.subarray(end);
      this.#messages.emit(
        String(message.method ?? message.event ?? message.request_seq ?? message.id),
        message,
      );
    }
  }

  /** @param {object} message */
  #send(message) {
    const json = JSON.stringify(message);
    const framed = `Content-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}`;
    this.#child.stdin.write(this.#server === 'mcp' ? `${json}\n` : framed);
  }

  /**
   * @param {string} method
   * @param {object} params
   */
  notify(method, params) {
    this.#send({ jsonrpc: '2.0', method, params });
  }

  /** @param {string} name A method or an event. */
  async next(name) {
    return (await once(this.#messages, name))[0];
  }

  /**
   * The answer, and the time until its last byte came. An error is thrown.
   * @param {string} method
   * @param {object} [params]
   */
  async request(method, params = {}) {
    const id = ++this.#requests;
    const start = performance.now();
    if (this.#server === 'dap')
      this.#send({ seq: id, type: 'request', command: method, arguments: params });
    else this.#send({ jsonrpc: '2.0', id, method, params });
    const reply = await this.next(String(id));
    if (reply.error || reply.success === false || reply.result?.isError)
      throw new Error(`${this.#server} refused ${method}: ${JSON.stringify(reply)}`);
    return { answer: reply.result ?? reply.body, ms: this.#arrivedAt - start };
  }

  async close() {
    this.#child.stdin.end();
    await once(this.#child, 'close');
  }
}
