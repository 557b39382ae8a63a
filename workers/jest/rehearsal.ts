// A test file of our own, which the zygote runs through Jest's own packages and no others. That
// loads their lazy parts and warms their code, as earlier files do in a worker of Jest's.
import { join } from 'node:path';
import type { Job } from '../runtime/adapter';
import type { ProjectConfig } from './types';

export const REHEARSAL_SOURCE = `
describe('a suite', () => {
  beforeEach(() => jest.clearAllMocks());
  test.each([1, 2])('a test %s', async (value) => {
    const mock = jest.fn();
    mock({ value });
    expect(mock).toHaveBeenCalledWith({ value });
    expect(new Error().stack).toContain('rehearsal');
    if (typeof document === 'undefined') return;
    document.body.innerHTML = '<div class="a"><button style="color: red">b</button></div>';
    const button = document.querySelector('div.a > button');
    button.addEventListener('click', mock);
    button.focus();
    button.click();
    expect(getComputedStyle(button).color).toBeTruthy();
  });
  test('a failure', () => expect({ a: [1] }).toEqual({ a: [2] }));
});
`;

/** What the rehearsal leaves behind depends on these. Others, such as `html`, can hold scripts. */
const LASTING_OPTIONS = ['customExportConditions', 'globalsCleanup'];

const JESTS_ENVIRONMENT = /\/node_modules\/jest-environment-(?:node|jsdom)\//;

export function isJestsEnvironment(path: string): boolean {
  return JESTS_ENVIRONMENT.test(path);
}

export function runsOnCircus(config: ProjectConfig): boolean {
  return config.testRunner.includes('/node_modules/jest-circus/');
}

/** The config without all that would run the user's code. Nothing, if there is no such thing. */
export function rehearsalConfig(config: ProjectConfig, environment: string) {
  if (!runsOnCircus(config)) return undefined;
  const lasting = Object.entries(config.testEnvironmentOptions).filter(([name]) =>
    LASTING_OPTIONS.includes(name),
  );
  return {
    ...config,
    automock: false,
    detectLeaks: false,
    fakeTimers: { enableGlobally: false },
    injectGlobals: true,
    moduleLoader: undefined,
    moduleNameMapper: [],
    resolver: undefined,
    runtime: undefined,
    setupFiles: [],
    setupFilesAfterEnv: [],
    snapshotResolver: undefined,
    snapshotSerializers: [],
    testEnvironment: environment,
    testEnvironmentOptions: Object.fromEntries(lasting),
    transform: [],
    transformIgnorePatterns: ['/node_modules/'],
  };
}

/** A job that nobody hears of. */
export function rehearsalJob(cacheDir: string): Job {
  const path = join(cacheDir, 'rehearsal.test.js');
  const ignore = () => undefined;
  return {
    path,
    slot: 1,
    context: '',
    isFiltered: false,
    ask: () => ({ data: '', module: { path, code: REHEARSAL_SOURCE } }),
    installProbes: ignore,
    withoutProbes: () => REHEARSAL_SOURCE,
    mapped: ignore,
    branch: ignore,
    startsWith: ignore,
    collected: ignore,
    cancelled: () => false,
    testBegan: ignore,
    testEnded: ignore,
    print: ignore,
  };
}
