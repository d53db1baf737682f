import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { read, type Table } from '../../../decoding/table';

export interface Chunk {
  type: string;
  from: string;
  runId: string;
  payload: Payload;
}

interface Payload {
  toolCallId: string;
  toolName: string;
  providerExecuted: boolean;
  modelId: string;
  isError: boolean;
  result: unknown;
  preliminary: boolean;
  retry: boolean;
  text: string;
  stepResult: { reason: string };
  /** A step's counts, or a chunk of a subagent's stream. */
  output: Chunk & {
    usage: Record<`${'input' | 'output' | 'total' | 'reasoning' | 'cachedInput' | 'cacheCreationInput'}Tokens`, number>;
  };
}

/** What the connections of one page share. */
export interface Shared {
  /** The id of each session's latest `start`. A subagent's session is named after its parent's. */
  starts: Map<string, string | undefined>;
  /** The call that the user declined last. Mastra resumes it like any other before it says so. */
  declined?: string;
  /** The session that the page has just sent its own tools' results to. Mastra goes on under a new run's id. */
  resumed?: string;
}

/** Whose chunk it is, and how it came. */
interface Place {
  shared: Shared;
  session: string;
  isReplay: boolean;
}

const NO_CHANGE =
  /^(data|background|workflow|routing|network|thread)-|-(end|signature|metadata|file)$|^(text-start|raw|source|file|object|object-result|watch|goal|step-output|is-task-complete)$/;

/** Says the same of the subagents that a session's run leaves behind. */
export function* ofSubagents({ starts }: Shared, parent: string, ...facts: Facts[]): Iterable<Facts> {
  for (const [session, run] of starts) {
    if (!session.startsWith(`${parent}/`)) continue;
    starts.delete(session);
    yield say.about({ session, run }, facts);
  }
}

function usageOf(scope: 'request' | 'run', { output: { usage = {} } = {} }: Loose<Payload>): Facts {
  const { inputTokens: input, outputTokens: output, totalTokens: total, reasoningTokens: reasoning } = usage;
  const { cachedInputTokens: cached, cacheCreationInputTokens: cacheWrite } = usage;
  return say.usage(scope, { input, output, total, reasoning, cached, cacheWrite });
}

const end = (word: string, { shared, session }: Place): Facts => [
  ofSubagents(shared, session, say.end()),
  say.end(word),
];
const ask = ({ toolCallId: call, toolName: tool }: Loose<Payload>): Facts => say.ask(call, { call, tool });

const CHUNKS: Table<Payload, [Place]> = {
  'step-start': ({ modelId }) => [say.model(modelId), say.WAITING],
  'reasoning-start': say.REASONING,
  'reasoning-delta': say.REASONING,
  'redacted-reasoning': say.REASONING,
  'text-delta': ({ text }) => say.text(text),

  'tool-call-input-streaming-start': ({ toolCallId, toolName }) => say.writing(toolCallId, toolName),
  'tool-call-delta': say.ACTIVITY,
  'tool-call': ({ toolCallId, toolName, providerExecuted }) =>
    providerExecuted ? say.running(toolCallId, toolName, { runBy: 'provider' }) : say.written(toolCallId, toolName),
  'tool-call-approval': ask,
  'tool-call-suspended': ask,
  'tool-call-resumed': ({ toolCallId: call }, { shared }) =>
    say.answer(call, call === shared.declined ? 'denied' : 'granted'),
  'tool-output'({ toolCallId, output }, place) {
    if (output?.from !== 'AGENT') return say.ACTIVITY;
    const session = `${place.session}/${toolCallId}`;
    const first = output.type === 'start' && say.about({ session }, say.feed(session), say.parent(place.session));
    return [first, readChunk(output, { ...place, session })];
  },
  'tool-result': ({ toolCallId, preliminary, isError, result }) =>
    !preliminary && say.result(toolCallId, { failed: isError === true, output: result, bound: 'batch' }),
  'tool-error': ({ toolCallId }) => say.result(toolCallId, { failed: true, bound: 'batch' }),
  'tool-output-denied': ({ toolCallId }) => say.result(toolCallId, { outcome: 'denied' }),

  'step-finish': (payload) => usageOf('request', payload),
  tripwire: ({ retry }, place) => (retry ? say.retry() : end('tripwire', place)),
  abort: (_, place) => end('abort', place),
  error: (_, place) => end('error', place),
  // A stream also finishes when its run is suspended for the user, or leaves calls for the page to run.
  finish: (payload, { shared, session }) => [
    usageOf('run', payload),
    ofSubagents(shared, session, say.close()),
    say.close(payload.stepResult?.reason ?? 'stop'),
  ],
};

export function readChunk({ type = '', runId: run, payload }: Loose<Chunk>, place: Place): Facts {
  const { shared, session, isReplay } = place;
  if (type !== 'start') return !NO_CHANGE.test(type) && say.about({ session, run }, read(CHUNKS, type, payload, place));
  // A run starts again after each answer.
  const isAgain = isReplay || (run !== undefined && shared.starts.get(session) === run);
  const isResumed = shared.resumed === session;
  if (isResumed) shared.resumed = undefined;
  shared.starts.set(session, run);
  return say.about({ session, run }, isResumed && say.name(run), isAgain || isResumed ? say.JOIN : say.START);
}
