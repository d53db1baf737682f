// chat.deepseek.com: a POST answered by patches to a reply that is a list of fragments.
// Written from public clients of 2026, and not checked against the real thing.
import type { Loose } from '../../../model/json';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { read } from '../../decoding/table';
import { createPatchReader, isMoreText, MORE_TEXT, type Patch } from '../../framing/patches';
import { isPost, type Listener, type Protocol } from '../protocol';

interface Request {
  chat_session_id: string;
  model_type: string;
}

interface Fragment {
  type: string;
  status: string;
}

const ROUTE = /\/api\/v0\/chat\/(completion|regenerate|edit_message|continue|resume_stream|stop_stream)$/;
const TOOL = /^(SEARCH|TOOL(_[A-Z]+)*)$/;
/** What a fragment's text means, by the fragment's type. */
const TEXTS = {
  THINK: say.REASONING,
  RESPONSE: say.OUTPUT,
  TEMPLATE_RESPONSE: say.OUTPUT,
  SEARCH: say.ACTIVITY,
  'TOOL*': say.ACTIVITY,
  TIP: say.ACTIVITY,
};

export const deepSeekChat: Protocol = {
  id: 'deepseek-chat',
  name: 'DeepSeek Chat',
  patterns: { path: /\/api\/v0\/chat\// },
  sessionIn: { pattern: /\/chat\/s\/([^/?#]+)/, namedLate: true },
  decoder: () => (link) => {
    const route = isPost(link) && ROUTE.exec(link.url.pathname)?.[1];
    return route ? listen(route) : undefined;
  },
};

function listen(route: string): Listener {
  const patches = createPatchReader();
  /** The type of each fragment. A patch names only its place. */
  const types: string[] = [];
  const isResumed = route === 'resume_stream';
  /** What more text means. */
  let text: Facts;
  let isOurs = false;

  function readStatus(index: number, status: unknown): Facts {
    if (status === 'WIP' || !TOOL.test(types[index] ?? '')) return undefined;
    const isKnown = status === 'FINISHED' || status === 'FAILED';
    return say.result(`${index}`, isKnown ? { failed: status === 'FAILED' } : { outcome: 'unknown' });
  }

  function* append(fragments: Loose<Fragment>[]): Iterable<Facts> {
    for (const { type = '', status = 'WIP' } of fragments) {
      const index = types.push(type) - 1;
      text = read(TEXTS, type);
      if (TOOL.test(type)) yield say.running(`${index}`, type.toLowerCase(), { runBy: 'provider' });
      yield readStatus(index, status);
    }
  }

  function* apply(path: string, value: unknown): Iterable<Facts> {
    const { response } = (value ?? {}) as Loose<{ response: { status: string; fragments: Fragment[] } }>;
    const [, place, field] = /fragments\/(-?\d+)\/(\w+)$/.exec(path) ?? [];
    const index = Number(place) < 0 ? types.length + Number(place) : Number(place);
    if (response) {
      types.length = 0;
      yield isResumed && response.status === 'WIP' && say.JOIN;
      const calls = [...append(response.fragments ?? [])];
      // A reply that is continued begins with all that it had when it ended.
      yield route !== 'continue' && say.about({ replayed: isResumed, snapshot: true }, calls);
      yield isResumed && response.status !== 'WIP' ? undefined : text;
      yield apply('response/status', response.status);
    } else if (path === 'response/fragments') yield [[...append(value as Fragment[])], text];
    else if (field === 'status') yield readStatus(index, value);
    else if (field === 'content') yield (text = types[index] ? read(TEXTS, types[index]) : say.ACTIVITY);
    else if (path === 'response/status' && value && value !== 'WIP') yield say.end(value);
  }

  return {
    tokens: MORE_TEXT,
    sent(frame) {
      const { chat_session_id: session, model_type } = frame.json<Request>() ?? {};
      if (!session) return say.RELEASE;
      if (route === 'stop_stream') return [say.about({ session }, say.STOP, say.end('stopped')), say.RELEASE];
      isOurs = true;
      if (isResumed) return say.rejoin(session);
      return [say.reply(session), route === 'continue' ? say.RESUME : say.PROMPT, say.model(model_type)];
    },
    // A refusal is plain JSON, whatever its status.
    head: ({ type }) =>
      !(isOurs && type.includes('event-stream')) && [isOurs && say.end(isResumed ? undefined : 'error'), say.RELEASE],
    received(frame) {
      if (isMoreText(frame.text) && !frame.text.includes('FINISHED')) return text;
      const event = frame.json<Patch & { type: string }>() ?? {};
      return event.type === 'error' ? say.end('error') : patches(event).map(([path, value]) => apply(path, value));
    },
  };
}
