// n8n's agents. A POST is answered by a stream of events, which ends when a tool needs the user. The answer is another
// POST, whose stream goes on with the run.
import type { Loose } from '../../../model/json';
import { decisionOf } from '../../decoding/decision';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { read, type Table } from '../../decoding/table';
import { isPost, type Listener, type Protocol } from '../protocol';

interface Request {
  message: string;
  sessionId: string;
  runId: string;
  toolCallId: string;
  resumeData: { _type: string };
}

/** A call that waits for the user. Only these tell the run's id. */
interface Suspension {
  runId: string;
  toolCallId: string;
  toolName: string;
  /** The same value, as the stream and as history name it. */
  input: { type: string };
  suspendPayload: { type: string; toolName: string };
}

interface Event {
  type: string;
  delta: string;
  toolCallId: string;
  toolName: string;
  startTime: number;
  endTime: number;
  isError: boolean;
  canceled: boolean;
  output: { value: { text: string }[] };
  payload: Suspension;
  finishReason: string;
  guardrail: object;
}

interface Page {
  id: string;
  /** The session of the latest prompt. */
  latest?: string;
  /** By agent id. */
  models: Map<string, string | undefined>;
  /** The session of each run that has asked the user. */
  sessions: Map<string | undefined, string>;
  /** Each session's latest suspension, until this page sends it anything. */
  suspended: Map<string, Loose<Suspension>>;
}

interface Stream {
  page: Page;
  session: string;
  /** How many calls have started and not ended. */
  executing: number;
  /** The end of the last of them. Results come together after it, and only they show an MCP server's failure. */
  held?: Loose<Event>;
  /** Whether all that has come is `message-queued`. Such a message may be taken back, or steered into the run before. */
  isOnlyQueued?: boolean;
}

const ROUTE = /\/projects\/[^/]+\/agents\/v2\/([^/]+)(?:\/(chat)(?:\/([^/]+)(?:\/([^/]+))?)?)?$/;
const NO_CHANGE =
  /^((start|finish)-step|(text|reasoning)-(start|end)|tool-(call|input-delta)|subagent-chunk|message(-queued|-steered)?|warning|budget-notice|execution-started)$/;
/** n8n passes an MCP server's failure on as a success, with the server's result inside a tag. */
const MCP_ERROR = /"isError":true\}\s*<\/untrusted_data>$/;

export const n8n: Protocol = {
  id: 'n8n',
  name: 'n8n',
  patterns: { path: /\/agents\/v2\// },
  decoder({ session: id }) {
    const page: Page = { id, models: new Map(), sessions: new Map(), suspended: new Map() };
    return (link) => {
      const [, agent, chat, first, run] = ROUTE.exec(link.url.pathname) ?? [];
      if (!agent) return undefined;
      if (!chat) return listenToAgent(agent, page);
      if (isPost(link)) return !first || first === 'resume' ? listenToRun(agent, page) : undefined;
      if (first && run === 'messages') return listenToHistory(first, page);
      const session = link.method === 'DELETE' && first === 'runs' && (page.sessions.get(run) ?? page.latest);
      if (!session) return undefined;
      page.suspended.delete(session);
      return { opened: () => say.about({ session, run }, say.STOP, say.end('abort')) };
    };
  },
};

function listenToAgent(agent: string, { models }: Page): Listener {
  return {
    received: (frame) =>
      void models.set(agent, frame.json<{ data: { schema: { model: string } } }>()?.data?.schema?.model),
  };
}

function ask(suspension: Loose<Suspension>, session: string, page: Page): Facts {
  const { runId, toolCallId: call, toolName, input, suspendPayload } = suspension;
  page.sessions.set(runId, session);
  page.suspended.set(session, suspension);
  const question = (input ?? suspendPayload)?.type !== 'approval';
  return [say.name(runId), say.ask(call, { call, tool: toolName ?? suspendPayload?.toolName, question })];
}

const ended = ({ toolCallId, toolName: tool, isError, endTime }: Loose<Event>): Facts =>
  say.at(endTime, say.result(toolCallId, { tool, failed: isError || undefined }));

const EVENTS: Table<Event, [Stream]> = {
  'reasoning-delta': say.REASONING,
  'text-delta': ({ delta }) => say.text(delta),
  'tool-input-start': ({ toolCallId, toolName }) => say.writing(toolCallId, toolName),
  'tool-execution-start'({ toolCallId, toolName, startTime }, stream) {
    const { held } = stream;
    [stream.held, stream.executing] = [undefined, stream.executing + 1];
    return [held && ended(held), say.at(startTime, say.running(toolCallId, toolName))];
  },
  'tool-execution-end': (event, stream) => (--stream.executing > 0 ? ended(event) : void (stream.held = event)),
  'tool-result'({ toolCallId: call, toolName: tool, isError, canceled, output }, stream) {
    const held = stream.held?.toolCallId === call ? stream.held : undefined;
    if (held) [stream.held, stream.executing] = [undefined, 0];
    const failed = isError || MCP_ERROR.test(output?.value?.[0]?.text?.slice(-50) ?? '');
    return say.at(held?.endTime, say.result(call, { tool, failed, output, outcome: canceled ? 'stopped' : undefined }));
  },
  'tool-call-suspended': ({ payload = {} }, { session, page }) => ask(payload, session, page),
  finish: ({ finishReason, guardrail }) => say.finish(guardrail ? 'blocked' : finishReason),
  error: say.finish('error'),
  done: (_, { isOnlyQueued }) => (isOnlyQueued ? [say.WITHDRAW, say.RELEASE] : say.close('done')),
};

function listenToRun(agent: string, page: Page): Listener {
  const stream: Stream = { page, session: page.id, executing: 0 };

  return {
    tokens: ['{"type":"text-delta"', '{"type":"reasoning-delta"'],
    sent(frame) {
      const { message, runId, toolCallId, resumeData, sessionId } = frame.json<Request>() ?? {};
      if (message === undefined && !runId) return say.RELEASE;
      stream.session = sessionId ?? (runId && (page.sessions.get(runId) ?? page.latest)) ?? page.id;
      page.latest = stream.session;
      page.suspended.delete(stream.session);
      // Typing a message in place of an answer calls the tool off.
      const isRefused = resumeData?._type === 'agent.cancellation' || decisionOf(resumeData) === 'denied';
      // An approved call's start is told with its time, so the answer need not start it.
      const answer = [say.RESUME, say.answer(toolCallId, isRefused ? 'denied' : 'answered')];
      return [say.reply(stream.session), runId ? answer : say.PROMPT, say.model(page.models.get(agent))];
    },
    received(frame) {
      const { type = '', ...event } = frame.json<Event>() ?? {};
      if (type !== 'done') stream.isOnlyQueued = type === 'message-queued' && stream.isOnlyQueued !== false;
      return NO_CHANGE.test(type) ? say.ACTIVITY : read(EVENTS, type, event, stream);
    },
    closed: (how) => stream.isOnlyQueued && how !== 'failed' && [say.WITHDRAW, say.RELEASE],
  };
}

/** The page loads the history of the session on screen when it opens it, and again whenever it changes. */
function listenToHistory(session: string, page: Page): Listener {
  const before = page.suspended.get(session);
  return {
    opened: () => [say.speaksOf(session), say.VIEW],
    *received(frame): Iterable<Facts> {
      const waiting = frame.json<{ data: { openSuspensions: Suspension[] } }>()?.data?.openSuspensions;
      if (waiting?.length === 0 && before && before === page.suspended.get(session)) {
        // Another tab has answered, and only that one hears the rest of the run.
        page.suspended.delete(session);
        yield say.about({ run: before.runId }, say.answer(undefined, 'answered'), say.SET_ASIDE);
      }
      for (const each of waiting?.filter(({ runId }) => !page.sessions.has(runId)) ?? [])
        yield say.about({ run: each.runId, replayed: true }, say.JOIN, ask(each, session, page));
    },
  };
}
