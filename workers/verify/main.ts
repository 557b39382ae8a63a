// Starts the plain run of `ltrctl verify`, as `verify.cjs PACKAGE FILE SHOWN ARG…`. Node finds the
// program, since under Plug'n'Play nothing else can. FILE is within PACKAGE, or without one it is a
// module or a path. Tests see the first SHOWN arguments, or `all`.
import fs from 'node:fs';
import Module, { createRequire } from 'node:module';
import path from 'node:path';

const [node, , name, file, shown, ...args] = process.argv;
const projectRequire = createRequire(path.resolve('package.json'));

function findProgram(): string {
  if (name !== '')
    return path.join(path.dirname(projectRequire.resolve(`${name}/package.json`)), file);
  return fs.existsSync(file) ? path.resolve(file) : projectRequire.resolve(file);
}

const program = findProgram();
process.argv = [node, program, ...args];
if (shown === 'all' || Number(shown) === args.length) {
  Module.runMain(program);
} else {
  // It reads its arguments at once. Tests that it runs in this process must not see ours.
  projectRequire(program);
  process.argv = [node, program, ...args.slice(0, Number(shown))];
}
