// A page that polls `/current?session=…` for `{state, tool_name, since}`.
import type { Protocol } from '../protocol';

interface Current {
  state: string;
  tool_name: string | null;
  /** Epoch seconds. */
  since: number | null;
}

/** A session's latest answer, and the call that it showed. */
interface Seen {
  answer: string;
  call?: string;
  calls: number;
}

export const statusBoard: Protocol = {
  id: 'status-board',
  name: 'Status board',
  patterns: { path: /\/current\/?$/ },
  watch(pageSession) {
    const latest = new Map<string, Seen>();
    return (link) => {
      if (link.method !== 'GET' || !/\/current\/?$/.test(link.url.pathname)) return undefined;
      const session = link.run(link.url.searchParams.get('session') || pageSession);
      return {
        rejected: ({ status }) => status >= 500 && session.lose(),
        closed: (how) => (how === 'failed' || how === 'timeout') && session.lose(),
        received(frame) {
          const { state = '', tool_name: tool, since } = frame.json<Current>() ?? {};
          const isBoard = /^(reasoning|tool|output|idle)$/.test(state) && (tool !== undefined || since !== undefined);
          if (!isBoard) return link.release();
          link.claim();
          const [before, answer] = [latest.get(session.id), `${state} ${tool} ${since}`];
          // What happened while no poll was answered is not known.
          const isAfterGap = !before || session.isLost;
          if (answer === before?.answer) return session.isLost ? void session.start({ joined: true }) : undefined;
          const calls = state === 'idle' ? 0 : (before?.calls ?? 0) + Number(state === 'tool');
          const call = state === 'tool' ? `${since ?? calls}` : undefined;
          latest.set(session.id, { answer, call, calls });

          const run = since ? session.with({ reportedAt: since * 1000, replayed: isAfterGap }) : session;
          if (state === 'idle' && isAfterGap) return session.end(undefined);
          // The board cannot say that a call failed.
          if (before?.call)
            (isAfterGap ? session.with({ replayed: true }) : run).result(
              before.call,
              isAfterGap ? { outcome: 'unknown' } : {},
            );
          if (state === 'idle') return run.end('done');
          if (!session.isOpen) run.start();
          if (call) run.running(call, tool ?? 'tool', 'provider');
          else run.phase(state as 'reasoning' | 'output');
        },
      };
    };
  },
};
