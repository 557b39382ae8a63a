// The files that a runner which is not traced is taken to read.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { upwards } from '../trace/paths';
import { type Project, foldersUpTo, globOf, isWithin } from './project';

const SETTINGS_ABOVE = '{package.json,*.lock,*.lockb,*-lock.*,tsconfig*.json,deno.json*,.env*}';

function dependenciesOf(folder: string): string[] {
  try {
    const text = readFileSync(join(folder, 'package.json'), 'utf8').trim();
    const manifest = JSON.parse(text) as Record<string, object | undefined>;
    const lists = Object.keys(manifest).filter((key) =>
      /^(dev|peer|optional)?dependencies$/i.test(key),
    );
    return lists.flatMap((key) => Object.keys(manifest[key] ?? {}));
  } catch {
    return []; // It has none, or the runner will say what is wrong with it.
  }
}

/** Its members import each other without any link. */
function isDenoWorkspace(folder: string): boolean {
  const paths = ['deno.json', 'deno.jsonc'].map((name) => join(folder, name));
  return paths.some(
    (path) => existsSync(path) && readFileSync(path, 'utf8').includes('"workspace"'),
  );
}

/** The project's folder, and those of the workspace's packages that are linked into it. */
function linkedFolders(root: string): Set<string> {
  const folders = new Set([process.cwd(), ...foldersUpTo(root).filter(isDenoWorkspace)]);
  for (const folder of folders) {
    for (const name of dependenciesOf(folder)) {
      const places = [...upwards(folder)].map((above) => join(above, 'node_modules', name));
      const found = places.find((place) => existsSync(place));
      const real = found && realpathSync(found);
      if (real && isWithin(root, real) && !real.includes('/node_modules/')) folders.add(real);
    }
  }
  return folders;
}

/** As the key of a `contents` input. `outputs` are paths that the runner writes. */
export function boundsOf({ root, settings }: Project, outputs: string[]): string {
  const inputs = [...settings.inputs];
  if (inputs.length === 0) {
    const folders = process.cwd() === root ? [root] : [...linkedFolders(root)];
    inputs.push(...folders.map((folder) => globOf(root, folder)));
    for (const above of foldersUpTo(root).slice(1))
      inputs.push(above === root ? SETTINGS_ABOVE : `${globOf(root, above)}/${SETTINGS_ABOVE}`);
  }
  const inside = outputs.filter((path) => isWithin(root, path) && !isWithin(path, process.cwd()));
  return [...inputs, ...inside.map((path) => `!${globOf(root, path)}`)].join('\n');
}
