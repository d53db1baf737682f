// A page that polls `/current?session=…` for `{state, tool_name, since}`.
import type { Signal } from '../../../model/signal';
import type { Protocol } from '../protocol';

interface Current {
  state: string;
  tool_name: string | null;
  /** Epoch seconds. */
  since: number | null;
}

/** A board shows one call at a time. With one id for all, a reloaded page can end the call that it left open. */
const call = 'current';

export const statusBoard: Protocol = {
  id: 'status-board',
  name: 'Status board',
  patterns: { path: /\/current\/?$/ },
  watch(pageSession) {
    /** Each session's latest answer. It is empty after a poll that failed. */
    const latest = new Map<string, string>();
    return (link) => {
      if (link.method !== 'GET' || !/\/current\/?$/.test(link.url.pathname)) return undefined;
      const session = link.url.searchParams.get('session') || pageSession;
      function lose(): void {
        if (latest.get(session)) link.emit(session, { type: 'lost' });
        latest.delete(session);
      }
      return {
        head: ({ status }) => status >= 500 && lose(),
        closed: (how) => how === 'failed' && lose(),
        received(frame) {
          const { state = '', tool_name: tool, since } = frame.json<Current>() ?? {};
          const isBoard = /^(reasoning|tool|output|idle)$/.test(state) && (tool !== undefined || since !== undefined);
          if (!isBoard) return link.release();
          link.claim();
          const before = latest.get(session);
          const now = `${state} ${tool} ${since}`;
          if (now === before) return;
          latest.set(session, now);
          const reportedAt = since ? since * 1000 : undefined;
          for (const signal of changeTo(state, tool ?? 'tool', !before)) link.emit(session, { ...signal, reportedAt });
        },
      };
    };
  },
};

/** The board never says that anything failed, so what is seen to end is taken to have succeeded. */
function* changeTo(state: string, tool: string, isAfterGap: boolean): Generator<Signal> {
  if (state === 'idle' && isAfterGap) return yield { type: 'end', outcome: 'unknown' };
  if (state !== 'idle') yield { type: 'start', backdated: true };
  if (state !== 'tool' || !isAfterGap) yield { type: 'result', call, outcome: isAfterGap ? 'unknown' : 'ok' };
  if (state === 'idle') yield { type: 'end', outcome: 'completed' };
  else if (state === 'tool') yield* [{ type: 'call', call, tool } as const, { type: 'tool', call, tool } as const];
  else yield { type: 'phase', phase: state as 'reasoning' | 'output' };
}
