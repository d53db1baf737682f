// Google's Agent Development Kit: one `/run_sse` request for each stretch of a run. Seen on its dev UI 2.0.0.
import type { Loose } from '../../../model/json';
import { isPost, type Link, type Listener, type Protocol, type RunWriter } from '../protocol';

interface Part {
  functionCall: { id: string; name: string; args: { originalFunctionCall: { id: string } } };
  functionResponse: { id: string; name: string; response: { confirmed: boolean } };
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
  usageMetadata: {
    promptTokenCount: number;
    candidatesTokenCount: number;
    thoughtsTokenCount: number;
    cachedContentTokenCount: number;
  };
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
        if (last?.longRunningToolIds?.length) link.run(session, { replayed: true }).beat();
      },
    };
  },
};

function listen(link: Link): Listener {
  let run: RunWriter;
  let reason = 'stop';
  /** Calls with no response yet, and whether each may wait for one from the page. */
  const open = new Map<string, boolean>();

  function read({ content, modelVersion, usageMetadata: usage, ...event }: Loose<AgentEvent>): void {
    run.model(modelVersion);
    if (content) reason = event.finishReason ?? 'stop';
    // Several events of a step repeat its counts. Only one has both of these.
    if (usage && content && event.finishReason) {
      const output = (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0);
      run.usage({ input: usage.promptTokenCount, output, cached: usage.cachedContentTokenCount });
    }

    for (const { functionCall, functionResponse } of content?.parts ?? []) {
      const { id = '', name: tool = '' } = functionCall ?? functionResponse ?? {};
      if (functionResponse) {
        if (event.actions?.requestedToolConfirmations?.[id]) continue;
        open.delete(id);
        run.result(id, { failed: false, output: functionResponse.response, batched: true });
      } else if (ASKING.test(tool)) {
        const call = functionCall?.args?.originalFunctionCall?.id;
        open.delete(call ?? '');
        run.ask(id, { call, question: !tool.endsWith('confirmation') });
      } else if (functionCall) {
        open.set(id, event.longRunningToolIds?.includes(id) ?? false);
        run.running(id, tool);
      }
    }
    // A whole event is a step that is over. Another agent may be next.
    if (content?.parts?.length) run.phase('waiting');

    if (!event.errorCode && !event.error) return;
    // A call to an unknown tool gets an error and no response, and the run goes on.
    if (open.size === 0) run.finish('error');
    for (const call of open.keys()) run.result(call, { failed: true });
    open.clear();
  }

  return {
    sent(frame) {
      const { sessionId, newMessage } = frame.json<{ sessionId: string; newMessage: { parts: Part[] } }>() ?? {};
      if (!sessionId) return;
      const answers = newMessage?.parts?.flatMap(({ functionResponse }) => functionResponse ?? []) ?? [];
      run = link.run(sessionId).stream();
      if (answers.length > 0) run.start({ joined: true });
      else run.prompt();
      // The page is busy drawing when the response begins, so the request is nearer to a confirmed tool's start.
      for (const { id = '', name = '', response } of answers) {
        if (ASKING.test(name))
          run.answer(id, !name.endsWith('confirmation') ? 'answered' : response?.confirmed ? 'granted' : 'denied');
        else run.result(id, { failed: false, output: response });
      }
    },
    head: () => (run ? undefined : link.release()),
    received(frame) {
      const { text } = frame;
      if (text.includes('"partial":true') && !text.includes('"function'))
        return run.phase(text.includes('"thought":true') ? 'reasoning' : 'output');
      const event = frame.json<AgentEvent>();
      if (event?.partial) run.beat();
      else if (event) read(event);
    },
    closed(how) {
      if (!run || how !== 'ended') return;
      for (const [call, isLongRunning] of open) if (isLongRunning) run.ask(call, { call });
      run.finish(reason);
    },
  };
}
