// AnythingLLM. A prompt is a POST that is answered by a stream. An agent's run moves from there to a WebSocket, which
// then takes the later prompts too. Nothing marks a tool's end but the model's next token.
import { parseJson, type Loose } from '../../../model/json';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { guess } from '../../decoding/guess';
import { read, type Table } from '../../decoding/table';
import { isPost, type Listener, type Protocol } from '../protocol';

type Metrics = Record<'prompt_tokens' | 'completion_tokens', number> & { model: string };

interface Chunk {
  type: string;
  textResponse: string;
  websocketUUID: string;
  metrics: Metrics;
}

interface Message {
  type: string;
  requestId: string;
  skillName: string;
  approved: boolean;
  feedback: string;
  content: { type: string; uuid: string; content: string; metrics: Metrics };
}

/** What a socket's run has open. An agent runs one call at a time. */
interface Turn {
  call?: string;
  isAsking?: boolean;
}

const CHAT = /\/api\/workspace\/([^/]+)(?:\/thread\/([^/]+))?\/stream-chat$/;
const SOCKET = /\/api\/agent-invocation\/([^/]+)$/;
const CALL = /^[\w ]*Tool Call: ([^(]+)\((.*)\)$/s;
/** These end the agent's session, or are done without it. */
const COMMAND = /^(\/?(exit|stop|halt)|\/reset|\/img(\s.*)?)$/s;

const usageOf = (metrics: Loose<Metrics> = {}): Facts => [
  say.model(metrics.model),
  say.usage('run', { input: metrics.prompt_tokens, output: metrics.completion_tokens }),
];

const CHUNKS: Table<Chunk> = {
  textResponseChunk: ({ textResponse }) => (textResponse ? say.text(textResponse) : say.ACTIVITY),
  textResponse: [say.OUTPUT, say.finish('stop')],
  finalizeResponseStream: ({ metrics }) => [usageOf(metrics), say.close('stop')],
  // This is an error, and not the user's stop.
  abort: say.finish('error'),
  '*': say.ACTIVITY,
};

/** The model goes on, so its call is over. So is an ask, which may have run out of time. */
function* goOn(turn: Turn): Iterable<Facts> {
  if (turn.isAsking) yield say.answer(undefined, 'answered');
  if (turn.call) yield say.result(turn.call, { bound: 'always' });
  turn.call = turn.isAsking = undefined;
}

const STREAMED: Table<Message['content'], [Turn]> = {
  // The reply that made a call closes its reasoning only afterwards.
  textResponseChunk: ({ uuid, content }, turn) => !turn.call?.startsWith(`${uuid}:`) && [goOn(turn), say.text(content)],
  fullTextResponse: (_, turn) => [goOn(turn), say.OUTPUT],
  *toolCallInvocation({ uuid, content = '' }, turn) {
    const [, tool, input = ''] = CALL.exec(content) ?? [];
    if (uuid !== turn.call) yield goOn(turn);
    turn.call = uuid;
    yield input.endsWith('}') && parseJson(input) ? say.running(uuid, tool) : say.writing(uuid, tool);
  },
  usageMetrics: ({ metrics }) => usageOf(metrics),
  '*': say.ACTIVITY,
};

function ask({ type, requestId, skillName }: Loose<Message>, turn: Turn): Facts {
  turn.isAsking = true;
  return say.ask(requestId, { call: turn.call, tool: skillName, question: type === 'clarificationRequest' });
}

const MESSAGES: Table<Message, [Turn]> = {
  reportStreamEvent: ({ content }, turn) => read(STREAMED, content?.type, content, turn),
  toolApprovalRequest: ask,
  clarificationRequest: ask,
  WAITING_ON_INPUT(_, turn) {
    turn.call = turn.isAsking = undefined;
    return say.end('completed');
  },
  // It may be the tool that threw, or the model after it. The server then closes the socket.
  wssFailure: say.end('failed'),
  '*': (message) => [say.ACTIVITY, guess(message.type, message)],
};

export const anythingLlm: Protocol = {
  id: 'anythingllm',
  name: 'AnythingLLM',
  decoder() {
    /** The session whose run is about to move to a socket. */
    let moving: { socket?: string; session: string } | undefined;
    return (link) => {
      const { pathname } = link.url;
      const socket = link.via === 'websocket' && SOCKET.exec(pathname)?.[1];
      if (socket && socket === moving?.socket) return listen(moving.session);
      const [, workspace, thread] = (isPost(link) && CHAT.exec(pathname)) || [];
      if (!workspace) return undefined;
      // A workspace is named by the user. An id in this form is stored only as its hash.
      const session = thread ?? `workspace ${workspace}`;
      let hasMoved = false;
      return {
        sent: (frame) => (frame.json<{ message: string }>()?.message ? [say.reply(session), say.PROMPT] : say.RELEASE),
        received(frame) {
          const chunk = frame.json<Chunk>() ?? {};
          if (chunk.type !== 'agentInitWebsocketConnection') return !hasMoved && read(CHUNKS, chunk.type, chunk);
          [moving, hasMoved] = [{ socket: chunk.websocketUUID, session }, true];
          return say.speaksOf(session);
        },
      };
    };
  },
};

function listen(session: string): Listener {
  const turn: Turn = {};
  return {
    opened: () => [say.feed(session), say.JOIN],
    sent(frame) {
      const { type, requestId, approved, feedback = '' } = frame.json<Message>() ?? {};
      if (type === 'awaitingFeedback') return !COMMAND.test(feedback) && say.PROMPT;
      if (!requestId) return undefined;
      turn.isAsking = false;
      return say.answer(requestId, approved === undefined ? 'answered' : approved ? 'granted' : 'denied');
    },
    received(frame) {
      const message = frame.json<Message>() ?? {};
      return read(MESSAGES, message.type, message, turn);
    },
    // The server stops an agent whose socket the page closes.
    closed: (how) => how === 'aborted' && say.end('stopped'),
  };
}
