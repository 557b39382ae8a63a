// The addon, built from workers/native. A call on the channel ends the process once that has ended.
import { join } from 'node:path';

interface Native {
  send(body: Uint8Array): void;
  /** Blocks until a frame has come. */
  receive(): Uint8Array;
  /** Whether a frame comes within that time. */
  ready(timeoutMs: number): boolean;
  /** Hands every frame to the event loop from now on. The process then cannot fork. */
  listen(listener: (body: Uint8Array) => void): void;
  /** Ends the process with its channel even in an endless loop. A fork needs a new guard. */
  guard(): void;
  /** Finds the private parts of Node that a fork must repair. Call it before the first fork. */
  findEngine(): boolean;
  /** Whether another thread runs an event loop: a Worker, loader hooks or an inspector. */
  hasGuests(): boolean;
  collectGarbage(): void;
  receiveDescriptors(): [channel: number, output: number, socket: number];
  /** The child's pid, 0 in the child, or a negative errno. After EBUSY, try again. */
  forkWorker(channel: number, output: number, socket: number): number;
  /** As `forkWorker`, for a child that must exit within seconds. */
  forkTrial(): number;
  /** Blocks until that child has ended, and returns its wait status. */
  awaitTrial(pid: number): number;
  /** Blocks until a frame comes or a worker may have ended. */
  awaitEvent(): void;
  reap(): [pid: number, status: number] | undefined;
  /** Copies the pages shared with the zygote, until a frame comes. */
  touchPages(): void;
  /**
   * Maps that part of a file. The first call returns the memory, and later ones move it on, with the
   * same size. It ends the process if it fails.
   */
  mapWindow(path: string, offset: number, size: number): ArrayBuffer | undefined;
  /** Null if the proxy is revoked. */
  proxyTarget(proxy: object): object | null | undefined;
  pid(): number;
  /** Leaves at once, without Node's teardown. */
  exit(code: number): never;
}

const addon = { exports: {} };
process.dlopen(addon, join(__dirname, 'addon.node'));

export const native: Native = addon.exports as Native;
