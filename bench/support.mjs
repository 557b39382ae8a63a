// The tests' own tools, for the benchmarks that drive an editor.

/** @param {string} name They have no types, so the type check must not follow the import. */
export const support = (name) => import(`../tests/support/${name}.mjs`);
