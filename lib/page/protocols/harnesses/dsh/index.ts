// DeepSeek Harness: https://github.com/deepseek-ai/deepseek-harness
// The page calls `POST /api/<method>`. Up to 0.1.1, two sockets tell it of every session; `remote.ts` has the later one.
import type { Frame } from '../../../framing/frame';
import { isPost, type Link, type Listener, type Protocol } from '../../protocol';
import { readEntry, readHistory, type Entry } from './log';
import { listenRemote } from './remote';
import { adopt, Questions, type Summary } from './sessions';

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
const DELTA =
  /^.{0,200}?"sessionId":"([^"]+)","event":.{0,80}?"time":(\d+),"data":\{"turn":(\d+).{0,40}?"chunk":\{"type":"(text|reasoning)-delta"/;

export const dsh: Protocol = {
  id: 'dsh',
  name: 'DeepSeek Harness',
  patterns: { path: /\/api\/(events\.|remote\.mux|(session|subagent)[./](prompt|history|list))/ },
  // Selectors from 0.1.0-rc.8. The model button's is the same in the source of 0.1.7.
  modelButton: '[data-slot="conversation.input.model"] button[aria-haspopup="menu"]',
  openBy: {
    entry: '[role="treeitem"][aria-selected]',
    reveal: [
      '[data-sidebar-collapsed] button:is([aria-label="Open sidebar"], [aria-label="打开侧边栏"])',
      '[role="tree"] :is([role="treeitem"], button:not([aria-haspopup]))[aria-expanded="false"]',
    ].join(),
  },
  sessionIn: { storageKey: 'dsh.sessions.current', pattern: /"sessionId":"([^"]+)"/ },
  watch() {
    const questions = new Questions();
    return (link) => {
      const name = (link.via === 'websocket' ? SOCKET : isPost(link) ? CALL : undefined)?.exec(link.url.pathname)?.[1];
      if (!name) return undefined;
      if (isPost(link)) return listenCall(link, name, questions);
      return name === 'remote.mux'
        ? listenRemote(link, questions)
        : { received: (frame) => push(frame, link, name, questions) };
    };
  },
};

function push(frame: Frame, link: Link, socket: string, questions: Questions): void {
  const [, streaming, time, turn, kind] = DELTA.exec(frame.text) ?? [];
  const { type, rpcId = '', method = '', payload } = (streaming ? undefined : frame.json<Push>()) ?? {};
  if (!streaming && (type !== 'server-request' || !payload?.sessionId)) return;
  if (socket === 'events.mux') link.followAll();
  if (streaming)
    return link.run(streaming, { run: turn, reportedAt: Number(time) }).phase(kind === 'text' ? 'output' : 'reasoning');
  link.claim();
  if (method === 'host/session-added') return adopt(link, payload!);
  if (!/^(session\/event|approval|question)/.test(method)) return;

  const { sessionId, approvalId = '', callId: call, toolName: tool, questionRpcId = '' } = payload!;
  const run = link.run(sessionId!);
  if (method === 'session/event') readEntry(link, run, payload!);
  if (method === 'question/requested') questions.ask(run, rpcId);
  if (method === 'question/resolved') run.answer(questionRpcId, 'answered');
  // The log has approvals too, with their times. Only this is sent again to a page that has just connected.
  if (method === 'approval/requested' && (!run.isOpen || run.isLost))
    run.ask(approvalId, { call, tool, question: false });
}

function listenCall(link: Link, name: string, questions: Questions): Listener {
  let session: string | undefined;
  return {
    sent(frame) {
      const { type, payload } = frame.json<Call>() ?? {};
      // A page of older history says nothing of the present.
      if (type !== 'client-request' || payload?.beforeSeq !== undefined) return link.release();
      link.claim();
      // The page lists a session's subagents each time that it shows it.
      const request = payload?.args?.request ?? payload;
      session = request?.childSessionId ?? request?.sessionId ?? payload?.parentSessionId;
      if (session && name === 'prompt') link.run(session).prompt({ queued: true });
      else if (session) link.run(session).view();
    },
    received(frame) {
      const { ok, value } = frame.json<Reply>()?.result ?? {};
      for (const summary of value?.items ?? []) {
        if (!summary.running || !summary.sessionId) continue;
        adopt(link, summary);
        if (link.run(summary.sessionId).isLost) link.run(summary.sessionId).start({ joined: true });
      }
      if (!session) return;
      const run = link.run(session);
      if (value?.events) readHistory(link, run, value.events);
      if (value?.events) questions.repeat(run);
      if (name === 'prompt' && !ok) run.refuse();
      else if (name === 'prompt' && value?.command && run.isPrompted) run.withdraw();
    },
  };
}
