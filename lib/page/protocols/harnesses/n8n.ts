// n8n's agents. A POST is answered by a stream of events, which ends when a tool needs the user. The answer is another
// POST, whose stream goes on with the run.
import type { Loose } from '../../../model/json';
import { decisionOf } from '../../decoding/decision';
import { isPost, type Link, type Listener, type Protocol, type RunWriter } from '../protocol';

interface Request {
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
}

interface Page {
  id: string;
  /** By agent id. */
  models: Map<string, string | undefined>;
  /** The session of each run that has asked the user. */
  sessions: Map<string, string>;
}

const ROUTE = /\/projects\/[^/]+\/agents\/v2\/([^/]+)(?:\/(chat)(?:\/([^/]+)(?:\/([^/]+))?)?)?$/;
const NO_CHANGE =
  /^((start|finish)-step|(text|reasoning)-(start|end)|tool-(call|input-delta)|subagent-chunk|message|warning|execution-started)$/;
/** n8n passes an MCP server's failure on as a success, with the server's result inside a tag. */
const MCP_ERROR = /"isError":true\}\s*<\/untrusted_data>$/;

export const n8n: Protocol = {
  id: 'n8n',
  name: 'n8n',
  patterns: { path: /\/agents\/v2\// },
  watch(id) {
    const page: Page = { id, models: new Map(), sessions: new Map() };
    return (link) => {
      const [, agent, chat, first, second = ''] = ROUTE.exec(link.url.pathname) ?? [];
      if (!agent) return undefined;
      if (!chat) return listenToAgent(agent, page);
      if (isPost(link)) return !first || first === 'resume' ? listenToRun(link, agent, page) : undefined;
      if (first && second === 'messages') return listenToHistory(link, first, page);
      const stopped = link.method === 'DELETE' && page.sessions.get(second);
      if (stopped) link.run(stopped).end('stopped');
      return undefined;
    };
  },
};

function listenToAgent(agent: string, { models }: Page): Listener {
  return {
    received: (frame) => models.set(agent, frame.json<{ data: { schema: { model: string } } }>()?.data?.schema?.model),
  };
}

function listenToRun(link: Link, agent: string, page: Page): Listener {
  let run: RunWriter;
  /** The calls that have no end yet. */
  const open = new Set<string>();
  let endTime: number | undefined;

  function read({ type = '', toolCallId: call = '', toolName: tool, isError, ...event }: Loose<Event>): void {
    switch (type) {
      case 'reasoning-delta':
        return run.phase('reasoning');
      case 'text-delta':
        return run.text(event.delta);
      case 'tool-input-start':
        open.add(call);
        return run.call(call, tool);
      case 'tool-execution-start':
        open.add(call);
        return run.with({ reportedAt: event.startTime }).running(call, tool);
      case 'tool-execution-end':
        ({ endTime } = event);
        open.delete(call);
        // Results come together after the last call's end, and only they show an MCP server's failure.
        if (open.size > 0) run.with({ reportedAt: endTime }).result(call, { tool, failed: isError || undefined });
        return;
      case 'tool-result': {
        const failed = isError || MCP_ERROR.test(event.output?.value?.[0]?.text?.slice(-50) ?? '');
        const outcome = event.canceled ? 'stopped' : undefined;
        return run
          .with({ reportedAt: open.delete(call) ? undefined : endTime })
          .result(call, { tool, failed, outcome, output: event.output });
      }
      case 'tool-call-suspended':
        return ask(run, event.payload ?? {}, page);
      case 'error':
        return run.finish(type);
      case 'done':
        return run.done(type);
      default:
        return NO_CHANGE.test(type) ? run.beat() : link.unknown(type);
    }
  }

  return {
    sent(frame) {
      const {
        runId,
        toolCallId: call = '',
        resumeData,
        sessionId = page.sessions.get(runId ?? ''),
      } = frame.json<Request>() ?? {};
      run = link.run(sessionId ?? page.id).stream();
      // Typing a message in place of an answer calls the tool off.
      const isRefused = resumeData?._type === 'agent.cancellation' || decisionOf(resumeData) === 'denied';
      // An approved call's start is told with its time, so the answer need not start it.
      if (runId) run.answer(call, isRefused ? 'denied' : 'answered');
      else run.prompt({ agoMs: link.age() });
      run.model(page.models.get(agent));
    },
    received: (frame) => read(frame.json<Event>() ?? {}),
  };
}

function ask(
  run: RunWriter,
  { runId = '', toolCallId: call = '', toolName, input, suspendPayload }: Loose<Suspension>,
  page: Page,
): void {
  page.sessions.set(runId, run.id);
  run.name(runId);
  run.ask(call, {
    call,
    tool: toolName ?? suspendPayload?.toolName,
    question: (input ?? suspendPayload)?.type !== 'approval',
  });
}

/** The page loads the history of the session on screen when it opens it, and again whenever it changes. */
function listenToHistory(link: Link, session: string, page: Page): Listener {
  const run = link.run(session);
  const wasAsking = run.isAsking;
  run.view();
  return {
    received(frame) {
      const waiting = frame.json<{ data: { openSuspensions: Suspension[] } }>()?.data?.openSuspensions;
      if (waiting?.length === 0 && wasAsking && run.isAsking) {
        // Another tab has answered, and only that one hears the rest of the run.
        run.answerAll('answered');
        run.leave();
      }
      for (const each of waiting?.filter(({ runId = '' }) => !page.sessions.has(runId)) ?? []) {
        ask(run.with({ run: each.runId, replayed: true }).start({ joined: true }), each, page);
      }
    },
  };
}
