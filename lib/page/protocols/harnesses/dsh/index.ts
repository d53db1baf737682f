// DeepSeek Harness: https://github.com/deepseek-ai/deepseek-harness
// The page calls `POST /api/<method>`. Up to 0.1.1, two sockets tell it of every session; `remote.ts` has the later one.
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import type { Frame } from '../../../framing/frame';
import { isPost, type Listener, type Protocol } from '../../protocol';
import { readEntry, readHistory, type Entry } from './log';
import { listenRemote } from './remote';
import { adopt, questionIn, type Memory, type Summary } from './sessions';

interface Push {
  type: string;
  rpcId: string;
  method: string;
  payload: Entry & Summary & { approvalId: string; callId: string; toolName: string; questionRpcId: string };
}

interface Request extends Summary {
  childSessionId: string;
}

interface Call {
  type: string;
  rpcId: string;
  payload: Request & { beforeSeq: number; args: { request: Request } };
}

interface Reply {
  result: { ok: boolean; value: { command: object; events: Entry[]; items: Summary[] } };
}

const SOCKET = /\/api\/(events\.mux|events\.host|remote\.mux)$/;
const CALL = /\/api\/(?:session|subagent)[./](prompt|history|list)$/;
const DELTA = /^.{0,200}?"sessionId":"(?<session>[^"]+)","event":.{0,160}?"chunk":\{"type":"(text|reasoning)-delta"/;

export const dsh: Protocol = {
  id: 'dsh',
  name: 'DeepSeek Harness',
  patterns: { path: /\/api\/(events\.|remote\.mux|(session|subagent)[./](prompt|history|list))/ },
  // Selectors from 0.1.0-rc.8. The model button's is the same in the source of 0.1.7.
  modelButton: '[data-slot="conversation.input.model"] button[aria-haspopup="menu"]',
  sessionList: { entry: '[role="treeitem"][aria-selected]', title: '[class$="_title"]' },
  openBy: {
    entry: '[role="treeitem"][aria-selected]',
    reveal: [
      '[data-sidebar-collapsed] button:is([aria-label="Open sidebar"], [aria-label="打开侧边栏"])',
      '[role="tree"] :is([role="treeitem"], button:not([aria-haspopup]))[aria-expanded="false"]',
    ].join(),
  },
  sessionIn: { storageKey: 'dsh.sessions.current', pattern: /"sessionId":"([^"]+)"/ },
  decoder() {
    const memory: Memory = { questions: new Map(), calls: new Map() };
    return (link) => {
      const name = (link.via === 'websocket' ? SOCKET : isPost(link) ? CALL : undefined)?.exec(link.url.pathname)?.[1];
      if (!name) return undefined;
      if (isPost(link)) return listenCall(name, memory);
      return name === 'remote.mux'
        ? listenRemote(memory)
        : { tokens: DELTA, received: (frame) => push(frame, name, memory) };
    };
  },
};

function* push(frame: Frame, socket: string, memory: Memory): Iterable<Facts> {
  const { type, rpcId = '', method, payload = {} } = frame.json<Push>() ?? {};
  const { sessionId: session, approvalId, callId: call, toolName: tool } = payload;
  if (type !== 'server-request' || !session) return;
  yield socket === 'events.mux' ? say.feed() : say.CLAIM;
  if (method === 'host/session-added') yield adopt(payload);
  if (method === 'session/event') yield say.about({ session }, readEntry(payload, memory));
  if (method === 'question/requested') yield memory.questions.set(session, rpcId) && questionIn(memory, session);
  if (method === 'question/resolved') {
    memory.questions.delete(session);
    yield say.about({ session }, say.answer(payload.questionRpcId, 'answered'));
  }
  // The log has approvals too, with their times. Only this is sent again to a page that has just connected.
  if (method === 'approval/requested')
    yield say.about({ session, snapshot: true }, say.ask(approvalId, { call, tool, question: false }));
}

function listenCall(name: string, memory: Memory): Listener {
  let session: string | undefined;
  return {
    sent(frame) {
      const { type, payload } = frame.json<Call>() ?? {};
      // A page of older history says nothing of the present.
      if (type !== 'client-request' || payload?.beforeSeq !== undefined) return say.RELEASE;
      // The page lists a session's subagents each time that it shows it.
      const request = payload?.args?.request ?? payload;
      session = request?.childSessionId ?? request?.sessionId ?? payload?.parentSessionId;
      return session ? [say.speaksOf(session), name === 'prompt' ? say.PROMPT : say.VIEW] : say.CLAIM;
    },
    *received(frame): Iterable<Facts> {
      const { ok, value } = frame.json<Reply>()?.result ?? {};
      for (const summary of value?.items ?? [])
        if (summary.running && summary.sessionId)
          yield [adopt(summary), say.about({ session: summary.sessionId }, say.GOES_ON)];
      if (session && value?.events) yield [readHistory(value.events, memory), questionIn(memory, session)];
      if (session && name === 'prompt')
        yield ok ? value?.command && say.about({ ofPrompt: true }, say.WITHDRAW) : say.REFUSED;
    },
  };
}
