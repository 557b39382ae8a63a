// Node's ES module loader, which before 22.15 has no public way to tell what it resolves. The
// hooks of those versions run on a thread, which a fork would lose.
import type inspector from 'node:inspector';
import { createRequire } from 'node:module';

interface EsmLoader {
  /** By URL. */
  loadCache: Map<string, unknown>;
  import(specifier: string, parentUrl: string, attributes: object): Promise<unknown>;
}

/** The `require` of Node's own modules, which the inspector finds in the scope of one of them. */
function findInternalRequire(): (name: string) => unknown {
  const session = new (createRequire(__filename)('node:inspector') as typeof inspector).Session();
  const post = <Result>(method: string, parameters: object): Result => {
    let result: unknown;
    session.post(method, parameters, (error, value) => (result = error ?? value));
    if (result instanceof Error) throw result;
    return result as Result;
  };
  type Remote = { objectId: string };
  type Properties = Record<'result' | 'internalProperties', { name: string; value: Remote }[]>;
  const properties = ({ objectId }: Remote): Properties =>
    post('Runtime.getProperties', { objectId, ownProperties: true });

  const slot = Symbol.for('live-test-runner');
  const globals = globalThis as Record<symbol, unknown>;
  const place = `globalThis[Symbol.for('${slot.description}')]`;
  globals[slot] = createRequire;
  session.connect();
  try {
    const { result } = post<{ result: Remote }>('Runtime.evaluate', { expression: place });
    const scopes = properties(result).internalProperties.find(({ name }) => name === '[[Scopes]]')!;
    const variables = properties(properties(scopes.value).result[0].value).result;
    post('Runtime.callFunctionOn', {
      objectId: variables.find(({ name }) => name === 'require')!.value.objectId,
      functionDeclaration: `function () { ${place} = this; }`,
    });
    return globals[slot] as (name: string) => unknown;
  } finally {
    session.disconnect();
    delete globals[slot];
  }
}

let found: ReturnType<typeof findInternalRequire> | undefined;

export function internalRequire(): (name: string) => unknown {
  return (found ??= findInternalRequire());
}

export function esmLoader(): EsmLoader {
  const require = internalRequire();
  const { getOrInitializeCascadedLoader } = require('internal/modules/esm/loader') as {
    getOrInitializeCascadedLoader?: () => EsmLoader;
  };
  // Early releases of Node 20 keep it elsewhere.
  return (
    getOrInitializeCascadedLoader?.() ??
    (require('internal/process/esm_loader') as { esmLoader: EsmLoader }).esmLoader
  );
}
