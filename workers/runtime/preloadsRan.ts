/** The event of `process` by which preload.cjs tells a bundle to go on. */
export const PRELOADS_RAN = Symbol.for('live-test-runner: preloads ran');
