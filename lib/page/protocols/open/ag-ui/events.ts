import type { AGUIEvent, RunErrorEvent, RunFinishedEvent, TokenUsage } from '@ag-ui/client';
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { IGNORED, read, type Table, type TableOf } from '../../../decoding/table';
import { countsOf, type UsageTable } from '../../model-apis/loop/fields';
import { Arguments } from './arguments';

export type Event = AGUIEvent;
/** TanStack AI and CopilotKit add the model's reason. */
export type Ending = Omit<RunFinishedEvent, 'type'> &
  Pick<RunErrorEvent, 'code'> & { type: string; finishReason: string };

/** What one response has told so far. */
interface Reply {
  thread: string;
  /** The tools that the page runs. */
  pageTools: unknown[];
  hasPageCall?: boolean;
  runId?: string;
  subagents: Set<string | undefined>;
  /** The call that the model is writing. Its arguments are followed only if the server will run it. */
  call?: { id?: string; args?: Arguments };
}

/** Of a call's arguments, only a piece with no quote, escape or brace is a token. */
export const TOKENS =
  /^(?!.*"subagentRunId").*?"type": ?"(?:(\w+_MESSAGE_CONTENT)"|TOOL_CALL_ARGS".*"delta": ?"[^"\\{}]*")/;

const sessionOf = ({ thread, subagents }: Reply, subagent?: string): string =>
  subagents.has(subagent) ? `${thread}/${subagent}` : thread;

/** The protocol does not require a result, so the model's next words may be the only sign of a call's end. */
function begin(id: string | undefined, tool: string | undefined, reply: Reply): Facts {
  const isPages = reply.pageTools.includes(tool);
  reply.hasPageCall ||= isPages;
  reply.call = { id, args: isPages ? undefined : new Arguments() };
  return say.writing(id, tool, isPages ? { runBy: 'page' } : { resultOptional: true });
}

/** Some servers mark the end of a call's arguments only with its result. */
function write(id: string | undefined, delta: string | undefined, { call }: Reply): Facts {
  return call && call.id === (id ?? call.id) && call.args?.isWholeWith(delta) ? say.written(call.id) : say.ACTIVITY;
}

/** The results in a conversation, since the user last spoke. */
export function resultsIn(
  messages: Loose<{ role: string; toolCalls: { id: string }[]; toolCallId: string; error: string; content: unknown }>[],
): Facts {
  const results = new Map<string | undefined, Facts>();
  for (const message of messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1)) {
    const { toolCalls, toolCallId: id, error, content: output } = message;
    // An earlier result is not that of a call which uses its id again.
    for (const call of toolCalls ?? []) results.delete(call.id);
    if (id) results.set(id, say.result(id, { failed: error ? true : undefined, output, bound: 'batch' }));
  }
  return [...results.values()];
}

/** An outcome with interrupts is one, whatever a release calls it. */
const wordOf = (outcome: Loose<Ending>['outcome']): string | undefined =>
  outcome?.type && 'interrupts' in outcome && outcome.interrupts?.length ? 'interrupt' : outcome?.type;

export function reasonOf({ type, code = '', outcome, finishReason, metadata }: Loose<Ending>): string {
  const word = wordOf(outcome);
  if (word && word !== 'success' && word !== 'interrupt') return word;
  if (type?.endsWith('ERROR')) return /^(abort|STOPPED|CANCELLED)$/.test(code) ? code : 'error';
  return finishReason ?? metadata?.tanstack?.finishReason ?? 'stop';
}

const USAGE: UsageTable<Omit<TokenUsage, 'provider' | 'model'>> = {
  inputTokens: ['input'],
  outputTokens: ['output'],
  totalTokens: ['total'],
  reasoningTokens: ['reasoning'],
  cachedInputTokens: ['cached'],
  cacheWriteInputTokens: ['cacheWrite'],
};

const OUTCOMES: TableOf<NonNullable<Ending['outcome']>, 'type', [Reply]> = {
  success: ({ pendingToolCallIds: pending }, reply) =>
    pending?.map((id) => ((reply.hasPageCall = true), say.written(id, undefined, { runBy: 'page' }))),
  interrupt: ({ interrupts }) =>
    interrupts?.map(({ id, reason, toolCallId: call }) =>
      say.ask(id, reason === 'input_required' ? { call, question: true } : { call, all: !call }),
    ),
  cancelled: IGNORED,
};

function* finish(event: Loose<Ending>, reply: Reply): Iterable<Facts> {
  const { outcome, usage } = event;
  for (const each of Array.isArray(usage) ? usage : [])
    yield [say.model(each.model), say.usage('request', countsOf(USAGE, each))];
  yield !!outcome?.type && read(OUTCOMES, wordOf(outcome), outcome, reply);
  const reason = reasonOf(event);
  yield say.finish(reason === 'stop' && reply.hasPageCall ? 'tool_calls' : reason);
  if (outcome?.type === 'cancelled' || event.code)
    for (const id of reply.subagents) yield say.about({ session: sessionOf(reply, id) }, say.end(reason));
}

const EVENTS: TableOf<Event, 'type', [Reply]> = {
  RUN_STARTED: ({ runId }, reply) => (Object.assign(reply, { runId, hasPageCall: false }), say.name(runId)),
  RUN_FINISHED: finish,
  RUN_ERROR: finish,

  REASONING_START: say.REASONING,
  REASONING_MESSAGE_START: say.REASONING,
  REASONING_MESSAGE_CONTENT: say.REASONING,
  REASONING_MESSAGE_CHUNK: say.REASONING,
  REASONING_MESSAGE_END: IGNORED,
  REASONING_ENCRYPTED_VALUE: IGNORED,
  REASONING_END: IGNORED,
  TEXT_MESSAGE_START: say.ACTIVITY,
  TEXT_MESSAGE_CONTENT: ({ delta }) => say.text(delta),
  TEXT_MESSAGE_CHUNK: ({ role, delta }) => role !== 'user' && say.text(delta),
  TEXT_MESSAGE_END: IGNORED,

  TOOL_CALL_START: ({ toolCallId, toolCallName }, reply) => begin(toolCallId, toolCallName, reply),
  TOOL_CALL_ARGS: ({ toolCallId, delta }, reply) => write(toolCallId, delta, reply),
  TOOL_CALL_CHUNK: ({ toolCallId: id, toolCallName, delta }, reply) => [
    !!toolCallName && id !== reply.call?.id && begin(id, toolCallName, reply),
    write(id, delta, reply),
  ],
  TOOL_CALL_END: ({ toolCallId }) => say.about({ snapshot: true }, say.written(toolCallId)),
  TOOL_CALL_RESULT: ({ toolCallId, content }) => say.result(toolCallId, { output: content }),
  MESSAGES_SNAPSHOT: ({ messages = [] }) => say.about({ snapshot: true }, resultsIn(messages)),
  CUSTOM: ({ name }, { runId }) =>
    name === 'on_interrupt' ? say.ask(`interrupt.${runId}`, { all: true }) : say.ACTIVITY,

  SUBAGENT_STARTED({ subagentRunId: id, parentSubagentRunId }, reply) {
    if (!id) return undefined;
    reply.subagents.add(id);
    const session = sessionOf(reply, id);
    return say.about({ session }, say.reply(session), say.parent(sessionOf(reply, parentSubagentRunId)), say.START);
  },
  SUBAGENT_FINISHED: ({ subagentRunId, outcome }, { subagents }) =>
    subagents.has(subagentRunId) && say.end(outcome?.type ?? 'success'),
  SUBAGENT_ERROR: (event, { subagents }) => subagents.has(event.subagentRunId) && say.end(reasonOf(event)),

  STEP_STARTED: say.ACTIVITY,
  STEP_FINISHED: say.ACTIVITY,
  STATE_SNAPSHOT: say.ACTIVITY,
  STATE_DELTA: say.ACTIVITY,
  ACTIVITY_SNAPSHOT: say.ACTIVITY,
  ACTIVITY_DELTA: say.ACTIVITY,
  RAW: say.ACTIVITY,
};

/** Reasoning had these names before version 1. */
const EARLIER: Table<{ type: string }> = { 'THINKING_*': ({ type }) => !type?.endsWith('END') && say.REASONING };
const ALL = { ...EVENTS, ...EARLIER };

/** Reads the events of one response. */
export function eventReader(thread: string, pageTools: unknown[] = []): (event?: Loose<Event>) => Facts {
  const reply: Reply = { thread, pageTools, subagents: new Set() };
  /** The session of a call that comes in chunks. It has no end of its own, and is whole at the next other event. */
  let chunkedIn: string | undefined;

  return function* (event = {}): Iterable<Facts> {
    const { type, toolCallId, subagentRunId } = event as Record<string, string | undefined>;
    const session = sessionOf(reply, subagentRunId);
    const isChunk = type === 'TOOL_CALL_CHUNK';
    if (chunkedIn && reply.call && (!isChunk || (toolCallId && toolCallId !== reply.call.id))) {
      yield say.about({ session: chunkedIn, snapshot: true }, say.written(reply.call.id));
      reply.call = undefined;
    }
    chunkedIn = isChunk ? session : undefined;
    yield say.about({ session }, read(ALL, type, event, reply));
  };
}
