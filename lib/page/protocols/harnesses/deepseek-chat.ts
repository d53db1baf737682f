// chat.deepseek.com: a POST answered by patches to a reply that is a list of fragments.
// Written from public clients of 2026, and not checked against the real thing.
import type { Loose } from '../../../model/json';
import { createPatchReader, isMoreText, type Patch } from '../../framing/patches';
import type { RunEnding, Signal } from '../../../model/signal';
import { BEAT, cutShort, isPost, OUTPUT, REASONING, type Link, type Listener, type Protocol } from '../protocol';

interface Fragment {
  type: string;
  status: string;
}

const ROUTE = /\/api\/v0\/chat\/(completion|regenerate|edit_message|continue|resume_stream|stop_stream)$/;
const PHASES: Record<string, Signal> = { THINK: REASONING, RESPONSE: OUTPUT };
const TOOL = /^(SEARCH|TOOL(_[A-Z]+)*)$/;
const ENDINGS: Record<string, RunEnding> = { FINISHED: 'completed', CONTENT_FILTER: 'failed', INCOMPLETE: 'unknown' };

export const deepSeekChat: Protocol = {
  id: 'deepseek-chat',
  name: 'DeepSeek Chat',
  patterns: { path: /\/api\/v0\/chat\// },
  sessionIn: { pattern: /\/chat\/s\/([^/?#]+)/, namedLate: true },
  watch: () => (link) => {
    const route = isPost(link) && ROUTE.exec(link.url.pathname)?.[1];
    return route ? listen(link, route) : undefined;
  },
};

function listen(link: Link, route: string): Listener {
  const patches = createPatchReader();
  /** The type of each fragment. A patch names only its place. */
  const types: string[] = [];
  const open = new Set<number>();
  const isResumed = route === 'resume_stream';
  let session = '';
  let moreText = BEAT;
  const emit = (signal: Signal): void => link.emit(session, signal);
  function end(signal: Signal): void {
    if (session) emit(signal);
    link.release();
  }

  function settle(index: number, status: unknown, replayed?: true): void {
    if (status === 'WIP' || !open.delete(index)) return;
    const outcome = status === 'FINISHED' ? 'ok' : status === 'FAILED' ? 'failed' : 'unknown';
    emit({ type: 'result', call: `${index}`, outcome, replayed });
  }

  function append(fragments: Loose<Fragment>[], replayed?: true): void {
    for (const { type = '', status = 'WIP' } of fragments) {
      const index = types.push(type) - 1;
      moreText = PHASES[type] ?? BEAT;
      if (TOOL.test(type)) {
        open.add(index);
        if (!replayed || status === 'WIP') emit({ type: 'tool', call: `${index}`, tool: type.toLowerCase(), replayed });
        settle(index, status, replayed);
      } else if (moreText !== BEAT) for (const other of open) settle(other, undefined, replayed);
    }
    emit(moreText);
  }

  function apply(path: string, value: unknown): void {
    const { response } = (value ?? {}) as Loose<{ response: { status: string; fragments: Fragment[] } }>;
    const [, place, field] = /fragments\/(-?\d+)\/(\w+)$/.exec(path) ?? [];
    const index = Number(place) < 0 ? types.length + Number(place) : Number(place);
    if (response) {
      if (isResumed && response.status === 'WIP') emit({ type: 'start', joined: true });
      types.length = 0;
      append(response.fragments ?? [], isResumed || undefined);
      apply('response/status', response.status);
    } else if (path === 'response/fragments') append(value as Fragment[]);
    else if (field === 'status') settle(index, value);
    else if (field === 'content') emit((moreText = PHASES[types[index] ?? ''] ?? BEAT));
    else if (path === 'response/status' && ENDINGS[String(value)])
      end({ type: 'end', outcome: ENDINGS[String(value)]! });
  }

  return {
    sent(frame) {
      const { chat_session_id = '', model_type } = frame.json<{ chat_session_id: string; model_type: string }>() ?? {};
      session = chat_session_id;
      if (!session || route === 'stop_stream') return end({ type: 'end', outcome: 'stopped' });
      if (!isResumed) emit({ type: 'prompt' });
      emit({ type: 'info', model: model_type });
    },
    head({ type }) {
      // A refusal is plain JSON, whatever its status.
      if (!session || !type.includes('event-stream')) end({ type: 'end', outcome: isResumed ? 'unknown' : 'failed' });
    },
    received(frame) {
      if (isMoreText(frame.text) && !frame.text.includes('FINISHED')) return emit(moreText);
      const event = frame.json<{ type: string }>() ?? {};
      if (event.type === 'error') end({ type: 'end', outcome: 'failed' });
      else for (const [path, value] of patches(event as Patch)) apply(path, value);
    },
    closed: (how) => end(cutShort(how)),
  };
}
