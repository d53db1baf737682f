// A page that says what it is doing: dispatchEvent(new CustomEvent('waitlight', { detail: { state: 'tool', tool: 'x' } }))
import type { Protocol, RunWriter } from '../protocol';

interface Announcement {
  state: string;
  tool: string;
  /** Names a call. Calls with ids run side by side. */
  id: string | number;
  /** How the call with this `id` ended, or else the step before this one. With `idle`, how the run did too. */
  outcome: string;
  session: string;
  model: string;
}

/** The states that a call goes through, in order. */
const CALL_STATES = ['call', 'approval', 'tool'];
const STATES = [...CALL_STATES, 'waiting', 'reasoning', 'retry', 'output', 'compaction', 'idle'];

interface Call {
  /** Ours, since a page may use its own again. */
  call: string;
  id?: string;
  tool?: string;
  state: string;
}

export const announce: Protocol = {
  id: 'announce',
  name: 'Page events',
  watch: (pageSession) => (link) => {
    if (link.via !== 'event') return undefined;
    /** The open calls of each session that has a run. */
    const sessions = new Map<string, Call[]>();
    let count = 0;
    return {
      received(frame) {
        const said = frame.json<Announcement>() ?? {};
        const { state = '', outcome } = said;
        const [id, tool] = [said.id?.toString(), said.tool ?? undefined];
        if (!STATES.includes(state)) return;
        const run = link.run(String(said.session ?? '') || pageSession);
        const open = sessions.get(run.id) ?? [];
        if (!sessions.has(run.id) && state !== 'idle') run.prompt();
        run.model(said.model);

        const isOfCall = CALL_STATES.includes(state);
        const named = open.find((call) => id !== undefined && call.id === id);
        const own =
          outcome || !isOfCall
            ? undefined
            : (named ?? open.find((call) => id === undefined && goesOn(call, state, tool)));
        const endsNamed = named !== undefined && state !== 'idle' && Boolean(outcome || !isOfCall);
        // A call with an id outlasts the start of another, unless that says how the step before it ended.
        const isOver = (call: Call): boolean =>
          endsNamed
            ? call === named
            : call !== own && (!isOfCall || call.id === undefined || (Boolean(outcome) && call === open.at(-1)));
        for (const call of open.filter(isOver)) endCall(run, call, outcome);
        const rest = open.filter((call) => !isOver(call));
        sessions.set(run.id, rest);

        if (state === 'idle') {
          sessions.delete(run.id);
          run.end(outcome === 'failed' || outcome === 'stopped' ? outcome : 'done');
        } else if (state === 'retry') run.retry();
        else if (!isOfCall) run.phase(state as 'waiting' | 'reasoning' | 'output' | 'compaction');
        else if (own) advance(run, own, state, tool);
        else if (!endsNamed) {
          rest.push({ call: `${count++}`, id, tool, state: '' });
          advance(run, rest.at(-1)!, state, tool);
        }
      },
    };
  },
};

/** With no id, a call goes on only to the same state or a later one, and as the same tool. */
function goesOn(call: Call, state: string, tool: string | undefined): boolean {
  return (
    call.id === undefined &&
    CALL_STATES.indexOf(state) >= CALL_STATES.indexOf(call.state) &&
    (call.tool ?? tool) === (tool ?? call.tool)
  );
}

function advance(run: RunWriter, own: Call, state: string, name: string | undefined): void {
  const { call, state: before } = own;
  const tool = (own.tool ??= name);
  own.state = state;
  if (state === before) return run.beat();
  if (before === 'approval')
    run.answer(call, tool === name && state === 'tool' && run.knows(call) ? 'granted' : 'answered');
  if (state === 'call') run.call(call, tool);
  else if (state === 'tool') run.running(call, tool ?? 'tool');
  else run.ask(call, { call: tool === undefined ? undefined : call, tool });
}

function endCall(run: RunWriter, { call, tool, state }: Call, outcome: string | undefined): void {
  if (state === 'approval') run.answer(call, outcome === 'denied' ? outcome : 'answered');
  const isKnown = outcome === 'failed' || outcome === 'denied' || outcome === 'stopped';
  if (state === 'tool' || (tool && outcome === 'denied')) run.result(call, { outcome: isKnown ? outcome : 'ok' });
}
