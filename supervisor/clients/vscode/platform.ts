// Whether the programs that the extension carries can run here.

/** `built` is the manifest, to which packing adds the processor. Undefined if they can. */
export function platformProblem(
  built: { cpu: string[] },
  here: { platform: string; arch: string },
): string | undefined {
  if (here.platform !== 'linux')
    return 'Live Test Runner runs only on Linux. Open the folder in WSL, in a container or over SSH.';
  if (!built.cpu.includes(here.arch))
    return `This build of Live Test Runner is for ${built.cpu.join()}, and this machine is ${here.arch}. Make one here with "npm run vsix".`;
}
