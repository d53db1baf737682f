// chat.deepseek.com: a POST answered by patches to a reply that is a list of fragments.
// Written from public clients of 2026, and not checked against the real thing.
import type { Loose } from '../../../model/json';
import type { Phase } from '../../../model/signal';
import { createPatchReader, isMoreText, type Patch } from '../../framing/patches';
import { isPost, type Link, type Listener, type Protocol, type RunWriter } from '../protocol';

interface Fragment {
  type: string;
  status: string;
}

const ROUTE = /\/api\/v0\/chat\/(completion|regenerate|edit_message|continue|resume_stream|stop_stream)$/;
const PHASES: Record<string, Phase> = { THINK: 'reasoning', RESPONSE: 'output' };
const TOOL = /^(SEARCH|TOOL(_[A-Z]+)*)$/;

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
  const isResumed = route === 'resume_stream';
  let run: RunWriter;
  /** What more text means. */
  let phase: Phase | undefined;

  const readText = (): void => (phase ? run.phase(phase) : run.beat());

  function readStatus(writer: RunWriter, index: number, status: unknown): void {
    if (status === 'WIP' || !TOOL.test(types[index] ?? '')) return;
    writer.result(
      `${index}`,
      status === 'FINISHED' || status === 'FAILED' ? { failed: status === 'FAILED' } : { outcome: 'unknown' },
    );
  }

  function append(writer: RunWriter, fragments: Loose<Fragment>[]): void {
    for (const { type = '', status = 'WIP' } of fragments) {
      const index = types.push(type) - 1;
      phase = PHASES[type];
      if (TOOL.test(type)) writer.running(`${index}`, type.toLowerCase(), 'provider');
      readStatus(writer, index, status);
    }
    readText();
  }

  function apply(path: string, value: unknown): void {
    const { response } = (value ?? {}) as Loose<{ response: { status: string; fragments: Fragment[] } }>;
    const [, place, field] = /fragments\/(-?\d+)\/(\w+)$/.exec(path) ?? [];
    const index = Number(place) < 0 ? types.length + Number(place) : Number(place);
    if (response) {
      if (isResumed && response.status === 'WIP') run.start({ joined: true });
      types.length = 0;
      append(run.with({ replayed: isResumed }), response.fragments ?? []);
      apply('response/status', response.status);
    } else if (path === 'response/fragments') append(run, value as Fragment[]);
    else if (field === 'status') readStatus(run, index, value);
    else if (field === 'content') {
      phase = PHASES[types[index] ?? ''];
      readText();
    } else if (path === 'response/status' && value && value !== 'WIP') run.end(value);
  }

  return {
    sent(frame) {
      const { chat_session_id: session, model_type } =
        frame.json<{ chat_session_id: string; model_type: string }>() ?? {};
      if (!session) return;
      if (route === 'stop_stream') return link.run(session).end('stopped');
      run = isResumed ? link.run(session).resume() : link.run(session).stream().prompt();
      run.model(model_type);
    },
    head({ type }) {
      if (run && type.includes('event-stream')) return;
      // A refusal is plain JSON, whatever its status.
      run?.end(isResumed ? undefined : 'error');
      link.release();
    },
    received(frame) {
      if (isMoreText(frame.text) && !frame.text.includes('FINISHED')) return readText();
      const event = frame.json<{ type: string }>() ?? {};
      if (event.type === 'error') run.end(event.type);
      else for (const [path, value] of patches(event as Patch)) apply(path, value);
    },
  };
}
