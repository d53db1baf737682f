// A page that polls `/current?session=…` for `{state, tool_name, since}`.
import type { Loose } from '../../../model/json';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import type { Protocol } from '../protocol';

interface Current {
  state: string;
  tool_name: string | null;
  /** Epoch seconds. */
  since: number | null;
}

/** A session's latest answer. `isStale` once a poll has failed since. */
type Seen = Loose<Current> & { isStale?: boolean };

const PATH = /\/current\/?$/;

export const statusBoard: Protocol = {
  id: 'status-board',
  name: 'Status board',
  patterns: { path: PATH },
  decoder(page) {
    const latest = new Map<string, Seen>();
    return (link) => {
      if (link.method !== 'GET' || !PATH.test(link.url.pathname)) return undefined;
      const session = link.url.searchParams.get('session') || page.session;
      function lose(): Facts {
        if (!latest.has(session)) return undefined;
        latest.get(session)!.isStale = true;
        return say.about({ session }, say.LOST);
      }
      return {
        rejected: ({ status }) => status >= 500 && lose(),
        closed: (how) => (how === 'failed' || how === 'timeout') && lose(),
        received(frame) {
          const { state = '', tool_name, since } = frame.json<Current>() ?? {};
          if (!/^(reasoning|tool|output|idle)$/.test(state) || (tool_name === undefined && since === undefined))
            return say.RELEASE;
          const [before, now] = [latest.get(session), { state, tool_name, since }];
          latest.set(session, now);
          return [say.speaksOf(session), change(before, now)];
        },
      };
    };
  },
};

function* change(before: Seen | undefined, { state, tool_name: tool, since }: Seen): Iterable<Facts> {
  if (before && before.state === state && before.tool_name === tool && before.since === since)
    return yield before.isStale && say.GOES_ON;
  // What happened while no poll was answered is not known.
  const isAfterGap = !before || before.isStale;
  if (state === 'idle' && isAfterGap) return yield say.end();
  const timed = (facts: Facts): Facts =>
    since ? say.about({ reportedAt: since * 1000, replayed: isAfterGap }, facts) : facts;

  if (before?.state === 'tool') {
    const call = before.since?.toString();
    // The board cannot say that a call failed.
    yield isAfterGap
      ? say.about({ replayed: true }, say.result(call, { outcome: 'unknown' }))
      : timed(say.result(call));
  }
  if (state === 'idle') return yield timed(say.end('done'));
  if (!before || before.state === 'idle') yield timed(say.START);
  if (state === 'tool') yield timed(say.running(since?.toString(), tool ?? 'tool', { resultOptional: true }));
  else yield timed(state === 'output' ? say.OUTPUT : say.REASONING);
}
