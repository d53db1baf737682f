// The events of opencode's stream, in the shapes of the recordings in `traces/opencode`.

/** `now` is the server's clock. */
export function opencodeEvents(now: () => number, sessionID = 'ses_a') {
  const event = (type: string, properties: object = {}) => {
    const id = `evt_${(now() % 2 ** 36).toString(16).padStart(9, '0')}001`;
    return { payload: { id, type, properties: { sessionID, ...properties } } };
  };
  const message = (info: object) => event('message.updated', { info });
  const part = (fields: object) => event('message.part.updated', { part: fields, time: now() });
  const status = (type: string) => event('session.status', { status: { type } });
  const step = (run: string, id: string, more = {}) =>
    message({ id, role: 'assistant', parentID: run, modelID: 'm', time: { created: now() }, ...more });
  const starts = new Map<string, number>();
  return {
    event,
    step,
    status,
    connected: () => ({ payload: { type: 'server.connected', properties: {} } }),
    begin: (run: string) => [
      message({ id: run, role: 'user', time: { created: now() } }),
      status('busy'),
      step(run, `${run}.0`),
    ],
    text: () => part({ type: 'text', time: { start: now() } }),
    call: (callID: string, tool: string) =>
      part({
        type: 'tool',
        tool,
        callID,
        state: { status: 'running', time: { start: starts.set(callID, now()).get(callID) } },
      }),
    result: (callID: string, failed = false, tool?: string) =>
      part({
        type: 'tool',
        tool,
        callID,
        state: { status: failed ? 'error' : 'completed', time: { start: starts.get(callID), end: now() } },
      }),
  };
}
