// `status --json`, from its start to its exit.
import { ltrctl, ltrctlArgv, withService } from '../ltrctl.mjs';
import { run } from '../processes.mjs';

const CALLS = 50;

// A shell does the timing, since Node takes about as long to start a program as this one runs.
const LOOP = `
for ((call = 0; call < ${CALLS}; call++)); do
  start=$EPOCHREALTIME
  "$@" > /dev/null || exit
  end=$EPOCHREALTIME
  echo $((\${end/[.,]/} - \${start/[.,]/}))
done`;

/** @param {import("../ltrctl.mjs").Project} project */
export async function timeCalls(project) {
  const argv = ltrctlArgv(project, ['status', '--json']);
  const { code, stdout, stderr } = await run(project, ['bash', '-c', LOOP, 'bash', ...argv]);
  if (code !== 0) throw new Error(`ltrctl status exited ${code}:\n${stderr}`);
  return stdout
    .trim()
    .split('\n')
    .map((microseconds) => Number(microseconds) / 1000);
}

/** @type {import("../report.mjs").Part} */
export async function measureStatus(project, _options, { figures }) {
  await ltrctl(project, 'run');
  const served = await withService(project, () => timeCalls(project));
  const stored = await timeCalls(project);
  figures.push(
    { id: 'statusService', label: 'status --json, from the service', unit: 'ms', ours: served },
    { id: 'statusStore', label: 'status --json, from the store', unit: 'ms', ours: stored },
  );
}
