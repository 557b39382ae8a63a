// V8 cannot clone a proxy, which `process.env` is here. So the ways to clone get the real thing.
import { types } from 'node:util';
import v8 from 'node:v8';
import { MessagePort } from 'node:worker_threads';
import { around } from './intercept';

/** What a proxy of the environment stands for. Nothing for any other object. */
type Unwrap = (value: object) => object | undefined;

function ownValues(holder: object): unknown[] {
  if (types.isProxy(holder) || ArrayBuffer.isView(holder)) return [];
  if (types.isMap(holder)) return [...holder].flat();
  if (types.isSet(holder)) return [...holder];
  return Object.values(Object.getOwnPropertyDescriptors(holder)).map(({ value }): unknown => value);
}

/** The objects from which a proxy of the environment can be reached, and those proxies. */
function findHolders(root: unknown, unwrap: Unwrap): Set<unknown> {
  const parents = new Map<unknown, unknown[]>([[root, []]]);
  const holders = new Set<unknown>();
  for (const value of parents.keys()) {
    if (typeof value !== 'object' || value === null) continue;
    if (unwrap(value)) holders.add(value);
    for (const child of ownValues(value)) {
      if (typeof child !== 'object') continue;
      if (!parents.has(child)) parents.set(child, []);
      parents.get(child)!.push(value);
    }
  }
  for (const holder of holders) for (const parent of parents.get(holder)!) holders.add(parent);
  return holders;
}

function emptyLike(holder: object): object {
  if (types.isMap(holder)) return new Map();
  if (types.isSet(holder)) return new Set();
  if (types.isNativeError(holder)) return Object.setPrototypeOf(new Error(), holder) as Error;
  return Array.isArray(holder) ? [] : {};
}

/** The value itself, if it holds no such proxy. Otherwise only the holders are copied. */
function withoutProxies(root: unknown, unwrap: Unwrap): unknown {
  const copies = new Map<unknown, object>();
  for (const holder of findHolders(root, unwrap) as Set<object>)
    copies.set(holder, unwrap(holder) ?? emptyLike(holder));
  const swap = (value: unknown): unknown => copies.get(value) ?? value;
  for (const [holder, copy] of copies as Map<object, object>) {
    if (types.isProxy(holder)) continue;
    if (types.isMap(holder))
      holder.forEach((value, key) => (copy as typeof holder).set(swap(key), swap(value)));
    if (types.isSet(holder)) holder.forEach((value) => (copy as typeof holder).add(swap(value)));
    for (const [name, field] of Object.entries(Object.getOwnPropertyDescriptors(holder)))
      Object.defineProperty(
        copy,
        name,
        'value' in field ? { ...field, value: swap(field.value) } : field,
      );
  }
  return swap(root);
}

export function allowClones(unwrap: Unwrap): void {
  // A clone that fails has changed nothing, so only such a one pays for the search.
  const retry = (call: () => unknown, args: unknown[]): unknown => {
    try {
      return call();
    } catch (error) {
      const [value] = args;
      if ((error as Error | undefined)?.name === 'DataCloneError')
        args[0] = withoutProxies(value, unwrap);
      if (Object.is(args[0], value)) throw error;
      return call();
    }
  };
  around(globalThis, 'structuredClone', retry);
  around(MessagePort.prototype, 'postMessage', retry);
  around(v8.Serializer.prototype, 'writeValue', (call, args) => {
    args[0] = withoutProxies(args[0], unwrap);
    return call();
  });
}
