// DeepSeek Harness: https://github.com/deepseek-ai/deepseek-harness
// The page calls `POST /api/<method>`. Up to 0.1.1, two sockets tell it of every session; `remote.ts` has the later one.
import type { Frame } from '../../../framing/frame';
import type { Loose } from '../../../../model/json';
import { ask, readEntry, readHistory, type Emit, type Entry, type Log } from './log';
import { listenRemote } from './remote';
import { isPost, type Link, type Listener, type Protocol } from '../../protocol';

export interface Summary {
  sessionId: string;
  parentSessionId: string;
  origin: string;
  running: boolean;
}

interface Push {
  type: string;
  rpcId: string;
  method: string;
  payload: Entry & Summary & { approvalId: string; callId: string; toolName: string; questionRpcId: string };
}

interface Call {
  type: string;
  rpcId: string;
  payload: Summary & { childSessionId: string; beforeSeq: number; args: { request: Summary } };
}

interface Reply {
  result: { ok: boolean; value: { command: object; events: Entry[]; items: Summary[] } };
}

/** One connection's way to the page's sessions. */
export interface Sessions {
  open(id: string): [Log, Emit];
  /** Notes whose subagent a session is. A fork has a parent too, but is the user's own. */
  adopt(summary: Loose<Summary>): void;
}

const SOCKET = /\/api\/(events\.mux|events\.host|remote\.mux)$/;
const CALL = /\/api\/(?:session|subagent)[./](prompt|history|list)$/;
const DELTA = /^.{0,200}?"sessionId":"([^"]+)","event":.{0,140}?"chunk":\{"type":"(text|reasoning)-delta"/;

export const dsh: Protocol = {
  id: 'dsh',
  name: 'DeepSeek Harness',
  patterns: { path: /\/api\/(events\.|remote\.mux|(session|subagent)[./](prompt|history|list))/ },
  // Selectors from 0.1.0-rc.8
  modelButton: '[data-slot="conversation.input.model"] button[aria-haspopup="menu"]',
  sessionIn: { storageKey: 'dsh.sessions.current', pattern: /"sessionId":"([^"]+)"/ },
  watch() {
    const logs = new Map<string, Log>();
    return (link) => {
      const name = (link.via === 'websocket' ? SOCKET : isPost(link) ? CALL : undefined)?.exec(link.url.pathname)?.[1];
      if (!name) return undefined;
      const sessions: Sessions = {
        open: (id) => [logs.get(id) ?? logs.set(id, {}).get(id)!, (signal) => link.emit(id, signal)],
        adopt({ sessionId, parentSessionId: parent, origin }) {
          if (sessionId && origin === 'subagent') link.emit(sessionId, { type: 'info', parent });
        },
      };
      if (isPost(link)) return listenCall(link, name, sessions);
      return {
        ...(name === 'remote.mux'
          ? listenRemote(link, sessions)
          : { received: (frame) => push(frame, link, sessions) }),
        closed() {
          if (name === 'events.host') return;
          for (const id of logs.keys()) link.emit(id, { type: 'lost' });
          logs.clear();
        },
      };
    };
  },
};

function push(frame: Frame, link: Link, sessions: Sessions): void {
  const [, streaming, kind] = DELTA.exec(frame.text) ?? [];
  if (streaming && sessions.open(streaming)[0].turn) {
    return link.emit(streaming, { type: 'phase', phase: kind === 'text' ? 'output' : 'reasoning' });
  }
  const { type, rpcId = '', method, payload } = frame.json<Push>() ?? {};
  if (type !== 'server-request' || !payload?.sessionId) return;
  link.claim();
  if (method === 'host/session-added') return sessions.adopt(payload);
  if (!/^(session\/event|approval|question)/.test(method ?? '')) return;

  const [log, emit] = sessions.open(payload.sessionId);
  if (method === 'session/event') readEntry(log, payload, emit);
  if (method === 'question/requested') ask(log, rpcId, emit);
  if (method === 'question/resolved') emit({ type: 'answer', id: payload.questionRpcId ?? '', decision: 'answered' });
  // The log has approvals too, with their times. Only this is sent again to a page that has just connected.
  if (method === 'approval/requested' && !log.turn) {
    emit({ type: 'ask', id: payload.approvalId ?? '', call: payload.callId, tool: payload.toolName });
  }
}

function listenCall(link: Link, name: string, sessions: Sessions): Listener {
  let session: string | undefined;
  return {
    sent(frame) {
      const { type, rpcId, payload } = frame.json<Call>() ?? {};
      // A page of older history says nothing of the present.
      if (type !== 'client-request' || payload?.beforeSeq !== undefined) return link.release();
      link.claim();
      // The page lists a session's subagents each time that it shows it.
      session = payload?.childSessionId ?? (payload?.args?.request ?? payload)?.sessionId ?? payload?.parentSessionId;
      if (session)
        link.emit(session, name === 'prompt' ? { type: 'prompt', id: rpcId, queued: true } : { type: 'view' });
    },
    received(frame) {
      const { ok, value } = frame.json<Reply>()?.result ?? {};
      for (const summary of value?.items ?? []) if (summary.running) sessions.adopt(summary);
      if (!session) return;
      const [log, emit] = sessions.open(session);
      if (value?.events) readHistory(log, value.events, emit);
      if (name !== 'prompt' || log.turn) return;
      if (!ok) emit({ type: 'end', outcome: 'failed' });
      else if (value?.command) emit({ type: 'withdraw' });
    },
    closed(how) {
      const [log, emit] = session && name === 'prompt' && how === 'failed' ? sessions.open(session) : [];
      if (!log?.turn) emit?.({ type: 'lost' });
    },
  };
}
