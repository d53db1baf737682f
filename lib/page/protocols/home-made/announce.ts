// A page that says what it is doing: dispatchEvent(new CustomEvent('waitlight', { detail: { state: 'tool', tool: 'x' } }))
import type { Signal } from '../../../model/signal';
import type { Protocol } from '../protocol';

interface Announcement {
  state: string;
  tool?: string;
  /** How the step before this one ended. With `idle`, how the run did too. */
  outcome?: string;
  session?: string;
  model?: string;
}

const STATES = /^(waiting|reasoning|retry|call|tool|approval|output|idle)$/;

export const announce: Protocol = {
  id: 'announce',
  name: 'Page events',
  watch: (pageSession) => (link) => {
    if (link.via !== 'event') return undefined;
    const latest = new Map<string, Announcement & { id: string }>();
    let count = 0;
    return {
      received(frame) {
        const { state = '', tool, outcome, model, session = pageSession } = frame.json<Announcement>() ?? {};
        if (!STATES.test(state)) return;
        const before = latest.get(session);
        const isSame = before?.state === state && before.tool === tool && !outcome && state !== 'retry';
        const now = { state, tool, outcome, id: isSame ? before.id : `${pageSession} ${count++}` };
        if (state === 'idle') latest.delete(session);
        else latest.set(session, now);

        const emit = (signal: Signal): void => link.emit(session, signal);
        if (isSame) return emit({ type: 'beat' });
        if (before) leave(before, outcome).forEach(emit);
        else if (state !== 'idle') emit({ type: 'prompt' });
        if (model) emit({ type: 'info', model });
        emit(enter(now));
      },
    };
  },
};

function leave({ state, tool, id }: Announcement & { id: string }, outcome: string | undefined): Signal[] {
  const signals: Signal[] = state === 'approval' ? [{ type: 'answer', id, decision: 'answered' }] : [];
  const isKnown = outcome === 'failed' || outcome === 'denied' || outcome === 'stopped';
  if (state === 'tool' || (tool && outcome === 'denied')) {
    signals.push({ type: 'result', call: id, tool, outcome: isKnown ? outcome : 'ok' });
  }
  return signals;
}

function enter({ state, tool, outcome, id }: Announcement & { id: string }): Signal {
  switch (state) {
    case 'idle':
      return { type: 'end', outcome: outcome === 'failed' || outcome === 'stopped' ? outcome : 'completed' };
    case 'approval':
      return { type: 'ask', id, tool };
    case 'call':
    case 'tool':
      return { type: state, call: id, tool: tool ?? 'tool' };
    case 'retry':
      return { type: 'retry' };
    default:
      return { type: 'phase', phase: state as 'waiting' | 'reasoning' | 'output' };
  }
}
