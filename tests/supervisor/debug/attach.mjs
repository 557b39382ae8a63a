// A debugger, as `node --experimental-websocket attach.mjs URL TEXT EXPRESSION`. At the first pause
// after the script with TEXT has loaded, it sets a breakpoint on that line. It prints the
// expression's value there, and lets the program run to its end. It speaks to V8 and to WebKit.
const [url, text, expression] = process.argv.slice(2);
const socket = new WebSocket(url);
const replies = [];
const scripts = [];
let breakpoint;

const call = (method, params = {}) =>
  new Promise((resolve) => {
    socket.send(JSON.stringify({ id: replies.push(resolve), method, params }));
  });

async function setBreakpoint() {
  for (const scriptId of scripts) {
    const { result: found } = await call('Debugger.searchInContent', { scriptId, query: text });
    if (found?.length > 0) {
      const location = { scriptId, lineNumber: found[0].lineNumber };
      return (await call('Debugger.setBreakpoint', { location })).breakpointId;
    }
  }
}

async function onPause({ callFrames, hitBreakpoints, data }) {
  if (breakpoint && (hitBreakpoints ?? [data?.breakpointId]).includes(breakpoint)) {
    const { callFrameId } = callFrames[0];
    const { result } = await call('Debugger.evaluateOnCallFrame', { callFrameId, expression });
    console.log(result.value);
    await call('Debugger.disable');
    socket.close();
    return;
  }
  breakpoint ??= await setBreakpoint();
  await call('Debugger.resume');
}

socket.onmessage = ({ data }) => {
  const { id, result, method, params } = JSON.parse(data);
  if (id) replies[id - 1](result ?? {});
  else if (method === 'Debugger.paused') onPause(params);
  else if (method === 'Debugger.scriptParsed' && !/node_modules|^node:/.test(params.url))
    scripts.push(params.scriptId);
};

socket.onopen = async () => {
  await call('Debugger.enable');
  // Each engine knows some of these, and answers the others with an error.
  await call('Debugger.setBreakpointsActive', { active: true });
  await call('Debugger.setPauseOnDebuggerStatements', { enabled: true });
  await call('Runtime.runIfWaitingForDebugger');
  await call('Inspector.initialized');
};
