// Google's Agent Development Kit: one `/run_sse` request for each stretch of a run. Seen on its dev UI 2.0.0.
import type { Loose } from '../../../model/json';
import type { Signal, ToolOutcome } from '../../../model/signal';
import { cutShort, isPost, type Link, type Listener, type Protocol } from '../protocol';

interface Part {
  functionCall: { id: string; name: string; args: { originalFunctionCall: { id: string } } };
  functionResponse: { id: string; name: string; response: { error: unknown; confirmed: boolean } };
}

/** A model's event is stamped before the model answers, so `timestamp` times nothing and is left out. */
interface AgentEvent {
  content: { parts: Part[] };
  partial: boolean;
  finishReason: string;
  errorCode: string;
  error: unknown;
  modelVersion: string;
  longRunningToolIds: string[];
  actions: { requestedToolConfirmations: Record<string, unknown> };
  usageMetadata: { promptTokenCount: number; candidatesTokenCount: number; thoughtsTokenCount: number };
}

const SESSION_PATH = /\/apps\/[^/]+\/users\/[^/]+\/sessions\/([^/]+)$/;
/** The calls by which ADK asks for a confirmation, an input or a credential. */
const ASKING = /^adk_request_/;

export const adk: Protocol = {
  id: 'adk',
  name: 'Google ADK',
  patterns: { path: /\/apps\/[^/]+\/users\/|\/run_sse$/ },
  // Address from 2.0.0, which has no model button
  sessionIn: { pattern: /[?&]session=([^&#]+)/ },
  watch: () => (link) => {
    if (isPost(link) && link.url.pathname.endsWith('/run_sse')) return listen(link);
    const session = link.method === 'GET' && SESSION_PATH.exec(link.url.pathname)?.[1];
    if (!session) return undefined;
    // A reload cuts the page off from a run, unless the run is waiting for an answer.
    return {
      received(frame) {
        const last = frame.json<{ events: AgentEvent[] }>()?.events?.findLast(({ content }) => content);
        if (last?.longRunningToolIds?.length) link.emit(session, { type: 'beat', replayed: true });
      },
    };
  },
};

function listen(link: Link): Listener {
  let session = '';
  let hasFailed = false;
  /** Calls with no response yet, and whether each may wait for one from the page. */
  const open = new Map<string, boolean>();
  const emit = (signal: Signal): void => link.emit(session, signal);

  function result(call: string, outcome: ToolOutcome, batched?: boolean): void {
    open.delete(call);
    emit({ type: 'result', call, outcome, batched });
  }

  function read({ content, modelVersion, usageMetadata: usage, ...event }: Loose<AgentEvent>): void {
    if (modelVersion) emit({ type: 'info', model: modelVersion });
    // Several events of a step repeat its counts. Only one has both of these.
    if (usage && content && event.finishReason) {
      const output = (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0);
      emit({ type: 'usage', input: usage.promptTokenCount, output });
    }
    if (event.errorCode || event.error) {
      // A call to an unknown tool gets an error and no response, and the run goes on.
      hasFailed = open.size === 0;
      for (const call of open.keys()) result(call, 'failed');
    } else if (content) hasFailed = false;

    // Calls made together are answered together, when the last of them has ended.
    const batched = open.size > 1;
    for (const { functionCall, functionResponse } of content?.parts ?? []) {
      const { id = '', name: tool = '' } = functionCall ?? functionResponse ?? {};
      if (functionResponse) {
        if (event.actions?.requestedToolConfirmations?.[id]) continue;
        result(id, functionResponse.response?.error ? 'failed' : 'ok', batched);
      } else if (ASKING.test(tool)) {
        const call = functionCall?.args?.originalFunctionCall?.id;
        open.delete(call ?? '');
        emit({ type: 'ask', id, call });
      } else if (functionCall) {
        open.set(id, event.longRunningToolIds?.includes(id) ?? false);
        emit({ type: 'tool', call: id, tool });
      }
    }
    // A whole event is a step that is over. Another agent may be next.
    if (content) emit({ type: 'phase', phase: 'waiting' });
  }

  return {
    sent(frame) {
      const { sessionId, newMessage } = frame.json<{ sessionId: string; newMessage: { parts: Part[] } }>() ?? {};
      if (!sessionId) return link.release();
      session = sessionId;
      const answers = newMessage?.parts?.flatMap(({ functionResponse }) => functionResponse ?? []) ?? [];
      emit({ type: answers.length > 0 ? 'start' : 'prompt' });
      // The page is busy drawing when the response begins, so the request is nearer to a confirmed tool's start.
      for (const { id = '', name = '', response } of answers) {
        emit({
          type: 'answer',
          id,
          decision: !ASKING.test(name) ? 'answered' : response?.confirmed ? 'granted' : 'denied',
        });
        result(id, 'ok');
      }
    },
    head({ status }) {
      if (!session) return link.release();
      if (status >= 400) emit({ type: 'end', outcome: 'failed' });
    },
    received(frame) {
      const { text } = frame;
      if (text.includes('"partial":true') && !text.includes('"function')) {
        return emit({ type: 'phase', phase: text.includes('"thought":true') ? 'reasoning' : 'output' });
      }
      const event = frame.json<AgentEvent>();
      if (event?.partial) emit({ type: 'beat' });
      else if (event) read(event);
    },
    closed(how) {
      if (!session) return;
      // The page itself aborts the request after an error.
      if (hasFailed) return emit({ type: 'end', outcome: 'failed' });
      if (how !== 'ended') return emit(cutShort(how));
      for (const [call, isLongRunning] of open) {
        if (isLongRunning) emit({ type: 'ask', id: call, call });
        else result(call, 'unknown');
      }
      emit({ type: 'end', outcome: 'completed' });
    },
  };
}
