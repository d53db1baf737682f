// What OpenClaw's agent says of a run, on its several named streams.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { ignored, read, type Table } from '../../../decoding/table';

export interface ToolResult {
  toolCallId: string;
  toolName: string;
  isError: boolean;
  /** A command that takes long is `running` in the background, under a `sessionId` that later calls ask about. */
  details: { exitCode: number | null; durationMs: number; status: string; sessionId: string };
}

export interface AgentEvent {
  runId: string;
  sessionKey: string;
  /** For a subagent, its parent's session. A session's `parentSessionKey` is only its place in the sidebar. */
  spawnedBy: string;
  isHeartbeat: boolean;
  ts: number;
  stream: string;
  data: ToolResult & {
    phase: string;
    text: string;
    name: string;
    result: ToolResult;
    model: string | null;
    retryAttempt: number;
    outputTokens: number;
    aborted: boolean;
    yielded: boolean;
    stopReason: string;
    executionSettled: boolean;
  };
}

/** The calls that started commands in the background, by the commands' ids. */
export type Background = Map<string, string>;

export function* readResult(result: Loose<ToolResult>, background: Background, tool?: string): Iterable<Facts> {
  const { toolCallId: call = '', toolName = tool, isError, details = {} } = result;
  const { exitCode, durationMs, status, sessionId = '' } = details;
  const starter = background.get(sessionId);
  if (status === 'running' && sessionId && !starter) {
    background.set(sessionId, call);
    return yield !!tool && say.running(call, tool, { resultOptional: true });
  }
  const failed = Boolean(isError || exitCode || status === 'error' || status === 'failed');
  // A command's own duration leaves out the checks before it. Other tools mean other things by that field.
  const own = exitCode === undefined || starter ? undefined : durationMs;
  yield say.result(call, { tool, failed, durationMs: own, bound: toolName === 'exec' ? 'always' : undefined });
  if (!starter || (exitCode === undefined && status !== 'failed' && status !== 'completed')) return;
  background.delete(sessionId);
  // It ended at some time before the agent asked.
  yield say.result(starter, { failed, bound: 'always' });
}

/** A run that a client asked the gateway to abort has the reason `rpc`. Its own time limit aborts one too. */
export const abortOf = (reason: string | undefined): Facts =>
  say.end(reason === 'timeout' ? reason : reason === 'rpc' ? 'stopped' : 'aborted');

type Data = AgentEvent['data'];

const LIFECYCLE: Table<Data> = {
  start: [say.START, say.WAITING],
  model: ({ model }) => say.model(model),
  end({ yielded, aborted, stopReason = 'stop' }) {
    if (yielded) return say.finish('yields');
    return aborted ? abortOf(stopReason) : say.end(stopReason);
  },
  // Until it is settled, an error may be followed by another attempt.
  error: ({ executionSettled, aborted, stopReason }) =>
    executionSettled && (aborted ? abortOf(stopReason) : say.end('error')),
  ...ignored('waiting-approval approval-resolved finishing fallback*'),
};

export const STREAMS: Table<Data, [Background]> = {
  lifecycle: (data) => read(LIFECYCLE, data.phase, data),
  run_status: ({ phase, retryAttempt }) => (phase === 'retrying' ? say.retry(retryAttempt) : [say.START, say.WAITING]),
  thinking: say.REASONING,
  // An empty text withdraws a failed attempt's.
  assistant: ({ text }) => !!text && say.OUTPUT,
  compaction: ({ phase }) => (phase === 'end' ? say.WAITING : say.COMPACTION),
  usage: ({ outputTokens }) => say.usage('run', { output: outputTokens }),
  tool(data, background) {
    const { phase, name, toolCallId, result } = data;
    // This one only wraps a call to another tool, which has events of its own.
    if (name === 'tool_call') return undefined;
    if (phase === 'result') return readResult({ ...data, details: result?.details }, background, name);
    return phase === 'start' ? say.running(toolCallId, name) : say.ACTIVITY;
  },
  ...ignored('item command_output approval plan patch'),
};
