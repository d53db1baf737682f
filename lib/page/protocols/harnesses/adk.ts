// Google's Agent Development Kit: one `/run_sse` request for each stretch of a run. Seen on its dev UI 2.0.0.
import type { FunctionCall, GenerateContentResponseUsageMetadata as Usage, Part } from '@google/genai';
import type { Loose } from '../../../model/json';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { IGNORED, read, type Row } from '../../decoding/table';
import { USAGE } from '../model-apis/gemini';
import { countsOf } from '../model-apis/loop/fields';
import { isPost, type Listener, type Protocol } from '../protocol';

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
  usageMetadata: Usage;
}

const SESSION_PATH = /\/apps\/[^/]+\/users\/[^/]+\/sessions\/([^/]+)$/;
/** The calls by which ADK asks for a confirmation, an input or a credential. */
const ASKING = /^adk_request_/;
const CODE = 'code_execution';

export const adk: Protocol = {
  id: 'adk',
  name: 'Google ADK',
  patterns: { path: /\/apps\/[^/]+\/users\/|\/run_sse$/ },
  // Address from 2.0.0, which has no model button
  sessionIn: { pattern: /[?&]session=([^&#]+)/ },
  decoder: () => (link) => {
    if (isPost(link) && link.url.pathname.endsWith('/run_sse')) return listen();
    const session = link.method === 'GET' && SESSION_PATH.exec(link.url.pathname)?.[1];
    if (!session) return undefined;
    // A reload cuts the page off from a run, unless the run is waiting for an answer.
    return {
      received(frame) {
        const last = frame.json<{ events: AgentEvent[] }>()?.events?.findLast(({ content }) => content);
        const asks = (last?.content?.parts ?? []).map(
          ({ functionCall: call }) => !!call?.id && !!last?.longRunningToolIds?.includes(call.id) && askOf(call),
        );
        return asks.some(Boolean) && say.about({ session, snapshot: true }, asks);
      },
    };
  },
};

/** Any other call that waits is one that the page has to answer itself. */
function askOf({ id, name = '', args }: Loose<FunctionCall>): Facts {
  if (!ASKING.test(name)) return say.ask(id, { call: id, tool: name });
  const original = args?.originalFunctionCall as FunctionCall | undefined;
  return say.ask(id, { call: original?.id, tool: original?.name, question: !name.endsWith('confirmation') });
}

/** The fields of a whole event's part. Its text was written before the event came. */
const PARTS: Record<keyof Part, Row<Part, [Loose<AgentEvent>]>> = {
  functionCall: ({ functionCall: call = {} }) =>
    ASKING.test(call.name ?? '') ? askOf(call) : say.running(call.id, call.name),
  functionResponse: ({ functionResponse: { id, response } = {} }, { actions }) =>
    !actions?.requestedToolConfirmations?.[id ?? ''] &&
    say.result(id, { failed: false, output: response, bound: 'batch' }),
  executableCode: ({ executableCode }) => say.running(executableCode?.id, CODE, { resultOptional: true }),
  codeExecutionResult: ({ codeExecutionResult: { id, outcome } = {} }) =>
    say.result(id, { tool: CODE, failed: /FAILED|DEADLINE/.test(outcome ?? '') }),
  toolCall: ({ toolCall }) => say.running(toolCall?.id, toolCall?.toolType?.toLowerCase(), { runBy: 'provider' }),
  toolResponse: ({ toolResponse }) => say.result(toolResponse?.id, { output: toolResponse?.response }),
  text: IGNORED,
  thought: IGNORED,
  thoughtSignature: IGNORED,
  inlineData: IGNORED,
  fileData: IGNORED,
  audioTranscription: IGNORED,
  mediaResolution: IGNORED,
  mediaProcessing: IGNORED,
  videoMetadata: IGNORED,
  speechMetadata: IGNORED,
  partMetadata: IGNORED,
};

/** Gemini counts thoughts apart. Through LiteLLM they are within the output, which the total shows. */
function usageOf(usage: Loose<Usage>): Facts {
  const counts = countsOf({ ...USAGE, thoughtsTokenCount: ['reasoning'] }, usage);
  const { input = 0, output = 0, reasoning = 0, total = input + output + reasoning } = counts;
  return say.usage('request', { ...counts, output, total });
}

function listen(): Listener {
  let isOurs = false;
  /** Why the latest event with content ended, and the calls in it. */
  let last: { reason?: string; calls: (string | undefined)[] } = { reason: 'stop', calls: [] };
  /** The page may have to answer these. */
  const longRunning: string[] = [];

  function* readWhole(event: Loose<AgentEvent>): Iterable<Facts> {
    const { content, usageMetadata: usage, finishReason } = event;
    const parts = content?.parts ?? [];
    const calls = parts.flatMap(({ functionCall: call }) => (call && !ASKING.test(call.name ?? '') ? [call.id] : []));
    if (content) last = { reason: finishReason ?? 'stop', calls };
    longRunning.push(...(event.longRunningToolIds ?? []).filter((id) => calls.includes(id)));
    // Several events of a step repeat its counts. Only one has both of these.
    yield [say.model(event.modelVersion), usage && content && !!finishReason && usageOf(usage)];
    for (const part of parts)
      for (const [field, value] of Object.entries(part)) if (value != null) yield read(PARTS, field, part, event);
    // A whole event is a step that is over. Another agent may be next.
    if (parts.length > 0) yield say.WAITING;

    if (!event.errorCode && !event.error) return;
    // A call to an unknown tool gets an error and no response, and the run goes on.
    yield last.calls.length > 0 ? last.calls.map((id) => say.result(id, { failed: true })) : say.finish('error');
    last = { reason: 'error', calls: [] };
  }

  return {
    tokens: /^(?!.*"function)(?=.*"partial":true)(?:.*"(thought)":true)?/,
    *sent(frame): Iterable<Facts> {
      const { sessionId, newMessage } = frame.json<{ sessionId: string; newMessage: { parts: Part[] } }>() ?? {};
      if (!sessionId) return;
      const answers = newMessage?.parts?.flatMap(({ functionResponse }) => functionResponse ?? []) ?? [];
      isOurs = true;
      // An answer is always followed by something.
      if (answers.length > 0) last.reason = undefined;
      yield [say.reply(sessionId), answers.length > 0 ? say.RESUME : say.PROMPT];
      // The page is busy drawing when the response begins, so the request is nearer to a confirmed tool's start.
      for (const { id, name = '', response } of answers) {
        if (!ASKING.test(name)) yield say.result(id, { failed: false, output: response, bound: 'batch' });
        else
          yield say.answer(
            id,
            !name.endsWith('confirmation') ? 'answered' : response?.confirmed ? 'granted' : 'denied',
          );
      }
    },
    head: () => !isOurs && say.RELEASE,
    received(frame) {
      const event = frame.json<AgentEvent>() ?? {};
      if (!event.partial) return readWhole(event);
      last.reason = undefined;
      const { text, thought } = event.content?.parts?.at(-1) ?? {};
      return text === undefined ? say.ACTIVITY : thought ? say.REASONING : say.text(text);
    },
    // Nothing marks a run's end, but none ends in the middle of a message, or between a call and its response.
    closed: (how) =>
      isOurs &&
      how === 'ended' && [
        longRunning.map((call) => say.ask(call, { call })),
        last.calls.length === 0 && say.close(last.reason),
      ],
  };
}
