import type { Frame } from '../../../framing/frame';
import type { RunEnding, Signal } from '../../../../model/signal';
import { PAGE_HAS_THE_TURN } from '../../protocol';

interface Event {
  type: string;
  role: string;
  code: string;
  toolCallId: string;
  toolCallName: string;
  subagentRunId: string;
  parentSubagentRunId: string;
  messages: { toolCallId: string; error: string }[];
  usage: { model: string; inputTokens: number; outputTokens: number }[];
  outcome: { type: string; pendingToolCallIds: string[]; interrupts: { id: string; toolCallId: string }[] };
}

const THOUGHT = /^(REASONING|THINKING)_.*(START|CONTENT|CHUNK)$/;

/** Decodes one response's AG-UI events, and returns true at a run's last. `pageTools` are those that the page runs. */
export function eventDecoder(
  thread: string,
  emit: (signal: Signal, session?: string) => void,
  pageTools: unknown[] = [],
): (type: string, frame: Frame) => boolean {
  /** Calls with no result yet, and their tools. */
  const calls = new Map<string, string>();
  const subagents = new Set<string>();
  /** A call that comes in chunks has no end of its own: it is whole at the next event of any other kind. */
  let chunked: [call: string, session: string] | undefined;

  return (peeked, frame) => {
    const isDelta =
      /^(TEXT_MESSAGE_CONTENT|REASONING_MESSAGE_CONTENT|TOOL_CALL_ARGS)$/.test(peeked) &&
      !/"(subagentRunId|rawEvent)"/.test(frame.text);
    const {
      type = peeked,
      toolCallId: call = '',
      toolCallName: tool,
      subagentRunId,
      outcome,
      ...event
    } = (isDelta ? undefined : frame.json<Event>()) ?? {};
    const sessionOf = (subagent: string | undefined): string => (subagent ? `${thread}/${subagent}` : thread);
    const session = sessionOf(subagentRunId);
    const say = (signal: Signal): void => emit(signal, session);
    const result = (id: string, error?: string): void => {
      if (calls.delete(id) || type === 'TOOL_CALL_RESULT')
        say({ type: 'result', call: id, outcome: error ? 'failed' : 'ok' });
    };

    if (chunked && (type !== 'TOOL_CALL_CHUNK' || (call && call !== chunked[0]))) {
      emit({ type: 'tool', call: chunked[0] }, chunked[1]);
      chunked = undefined;
    }
    if (tool && !calls.has(call)) {
      calls.set(call, tool);
      say({ type: 'call', call, tool });
      if (type === 'TOOL_CALL_CHUNK') chunked = [call, session];
    } else if (THOUGHT.test(type)) say({ type: 'phase', phase: 'reasoning' });
    else if (type.startsWith('TEXT_MESSAGE_C') && event.role !== 'user') say({ type: 'phase', phase: 'output' });
    else if (type === 'TOOL_CALL_END') say({ type: 'tool', call });
    else if (type === 'TOOL_CALL_RESULT') result(call);
    else if (type === 'MESSAGES_SNAPSHOT')
      for (const { toolCallId = '', error } of event.messages ?? []) result(toolCallId, error);
    else if (type === 'SUBAGENT_STARTED') {
      subagents.add(session);
      say({ type: 'info', parent: sessionOf(event.parentSubagentRunId) });
      say({ type: 'start' });
    } else if (/^(RUN|SUBAGENT)_(FINISHED|ERROR)$/.test(type)) {
      const isStopped = outcome?.type === 'cancelled' || /^(abort|STOPPED|CANCELLED)$/.test(event.code ?? '');
      const ending: RunEnding = isStopped ? 'stopped' : type.endsWith('ERROR') ? 'failed' : 'completed';
      for (const { model, inputTokens: input, outputTokens: output } of event.usage ?? []) {
        say({ type: 'info', model });
        say({ type: 'usage', input, output });
      }
      if (subagents.delete(session)) say({ type: 'end', outcome: outcome?.type === 'suspended' ? 'unknown' : ending });
      if (type.startsWith('SUBAGENT')) return false;

      for (const open of subagents) emit({ type: 'end', outcome: isStopped ? 'stopped' : 'unknown' }, open);
      const isPageTurn =
        outcome?.pendingToolCallIds?.length || [...calls.values()].some((name) => pageTools.includes(name));
      if (outcome?.interrupts)
        for (const { id = '', toolCallId } of outcome.interrupts) say({ type: 'ask', id, call: toolCallId });
      else say(isPageTurn && ending === 'completed' ? PAGE_HAS_THE_TURN : { type: 'end', outcome: ending });
      calls.clear();
      subagents.clear();
      return true;
    } else say({ type: 'beat' });
    return false;
  };
}
