import type { Frame } from '../../../framing/frame';
import type { Link, RunWriter } from '../../protocol';

interface Event {
  type: string;
  role: string;
  code: string;
  name: string;
  runId: string;
  delta: string;
  content: unknown;
  toolCallId: string;
  toolCallName: string;
  parentMessageId: string;
  subagentRunId: string;
  parentSubagentRunId: string;
  messages: { toolCallId: string; error: string; content: unknown }[];
  usage: { model: string; inputTokens: number; outputTokens: number; cachedInputTokens: number }[];
  outcome: { type: string; pendingToolCallIds: string[]; interrupts: { id: string; toolCallId: string }[] };
  finishReason: string;
  metadata: { tanstack: { finishReason: string } };
}

const THOUGHT = /^(REASONING|THINKING)_.*(START|CONTENT|CHUNK)$/;
const DELTA = /^(TEXT_MESSAGE_CONTENT|REASONING_MESSAGE_CONTENT|TOOL_CALL_ARGS)$/;
const KNOWN = /^(RUN|STEP|STATE|ACTIVITY|TEXT_MESSAGE|REASONING|THINKING|TOOL_CALL)_|^(CUSTOM|RAW)$/;

/** Reads one response's events into a thread's run. `pageTools` are those that the page runs. */
export function eventReader(
  link: Link,
  root: RunWriter,
  pageTools: unknown[] = [],
): (type: string, frame: Frame) => void {
  const subagents = new Map<string, RunWriter>();
  /** A call that comes in chunks has no end of its own: it is whole at the next event of any other kind. */
  let chunked: [RunWriter, string] | undefined;
  let runId: string | undefined;

  function writerOf(subagent: string | undefined): RunWriter {
    return (subagent && subagents.get(subagent)) || root;
  }

  return (peeked, frame) => {
    const isDelta =
      DELTA.test(peeked) &&
      !/"(subagentRunId|rawEvent)"/.test(frame.text) &&
      !(peeked.startsWith('TEXT') && root.needsText);
    const {
      type = peeked,
      toolCallId: call = '',
      toolCallName: tool,
      subagentRunId,
      outcome,
      ...event
    } = (isDelta ? undefined : frame.json<Event>()) ?? {};
    const run = writerOf(subagentRunId);

    if (chunked && (type !== 'TOOL_CALL_CHUNK' || (call && call !== chunked[1]))) {
      chunked[0].written(chunked[1]);
      chunked = undefined;
    }
    if (tool && (type === 'TOOL_CALL_START' || !run.knows(call))) {
      // The protocol does not require a result, so the model's next words may be the only sign of a call's end.
      run.call(call, tool, pageTools.includes(tool) ? 'page' : 'provider');
      if (type === 'TOOL_CALL_CHUNK') chunked = [run, call];
    } else if (THOUGHT.test(type)) run.phase('reasoning');
    else if (type.startsWith('TEXT_MESSAGE_C') && event.role !== 'user') run.text(event.delta);
    else if (type === 'TOOL_CALL_END') run.written(call);
    else if (type === 'TOOL_CALL_RESULT') run.result(call, { output: event.content });
    else if (type === 'MESSAGES_SNAPSHOT') {
      for (const { toolCallId: id = '', error, content } of event.messages ?? []) {
        if (run.knows(id)) run.result(id, { failed: error ? true : undefined, output: content });
      }
    } else if (type === 'RUN_STARTED') runId = event.runId;
    else if (type === 'CUSTOM' && event.name === 'on_interrupt') run.interrupt(`interrupt.${runId}`);
    else if (type === 'SUBAGENT_STARTED' && subagentRunId) {
      const child = link.run(`${root.id}/${subagentRunId}`).stream();
      subagents.set(subagentRunId, child);
      child.parent(writerOf(event.parentSubagentRunId).id);
      child.start();
    } else if (/^(RUN|SUBAGENT)_(FINISHED|ERROR)$/.test(type)) {
      const isStopped = outcome?.type === 'cancelled' || /^(abort|STOPPED|CANCELLED)$/.test(event.code ?? '');
      const reason = event.finishReason ?? event.metadata?.tanstack?.finishReason ?? 'stop';
      const word = isStopped ? 'cancelled' : type.endsWith('ERROR') ? 'error' : reason;
      for (const { model, inputTokens: input, outputTokens: output, cachedInputTokens: cached } of Array.isArray(
        event.usage,
      )
        ? event.usage
        : []) {
        run.model(model);
        run.usage({ input, output, cached });
      }
      if (type.startsWith('SUBAGENT'))
        return run === root ? undefined : run.end(outcome?.type === 'suspended' ? undefined : word);
      if (isStopped) for (const child of subagents.values()) child.end(word);
      for (const id of outcome?.pendingToolCallIds ?? []) run.written(id, undefined, 'page');
      for (const { id = '', toolCallId } of outcome?.interrupts ?? []) run.ask(id, { call: toolCallId });
      run.finish(word);
    } else if (KNOWN.test(type)) run.beat();
    else link.unknown(type);
  };
}
