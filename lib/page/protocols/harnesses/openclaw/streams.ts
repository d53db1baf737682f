// What OpenClaw's agent says of a run, on its several named streams.
import type { Loose } from '../../../../model/json';
import type { Signal } from '../../../../model/signal';

export interface ToolResult {
  toolCallId: string;
  isError: boolean;
  details: { exitCode: number | null; durationMs: number };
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
    executionSettled: boolean;
  };
}

const WAITING: Signal = { type: 'phase', phase: 'waiting' };

export function resultOf({ toolCallId: call = '', isError, details }: Loose<ToolResult>, tool?: string): Signal {
  // A command's own duration leaves out the checks before it. Other tools mean other things by that field.
  const durationMs = details?.exitCode === undefined ? undefined : details.durationMs;
  return { type: 'result', call, tool, outcome: isError || details?.exitCode ? 'failed' : 'ok', durationMs };
}

export function readStream({ stream, data = {} }: Loose<AgentEvent>): Signal | undefined {
  const { phase, name: tool, toolCallId: call = '', model } = data;
  switch (stream) {
    case 'thinking':
      return { type: 'phase', phase: 'reasoning' };
    case 'assistant':
      // An empty text withdraws a failed attempt's.
      return data.text ? { type: 'phase', phase: 'output' } : undefined;
    case 'run_status':
      return phase === 'retrying' ? { type: 'retry', attempt: data.retryAttempt } : WAITING;
    case 'usage':
      return { type: 'usage', output: data.outputTokens, total: true };
    case 'tool':
      // This one only wraps a call to another tool, which has events of its own.
      if (tool === 'tool_call') return undefined;
      if (phase === 'result') return resultOf({ ...data, details: data.result?.details }, tool);
      return phase === 'start' ? { type: 'tool', call, tool } : { type: 'beat' };
    case 'lifecycle':
      if (phase === 'start') return WAITING;
      if (phase === 'model' && model) return { type: 'info', model };
      // Until it is settled, an error may be followed by another attempt.
      if (phase !== 'end' && !(phase === 'error' && data.executionSettled)) return undefined;
      return { type: 'end', outcome: data.aborted ? 'stopped' : phase === 'end' ? 'completed' : 'failed' };
  }
  return undefined;
}
