// What OpenClaw's agent says of a run, on its several named streams.
import type { Loose } from '../../../../model/json';
import type { RunWriter } from '../../protocol';

export interface ToolResult {
  toolCallId: string;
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

export function readResult(run: RunWriter, result: Loose<ToolResult>, background: Background, tool?: string): void {
  const { toolCallId: call = '', isError, details: { exitCode, durationMs, status, sessionId = '' } = {} } = result;
  const starter = background.get(sessionId);
  if (status === 'running' && sessionId && !starter) {
    background.set(sessionId, call);
    return run.detach(call);
  }
  const failed = Boolean(isError || exitCode || status === 'error' || status === 'failed');
  // A command's own duration leaves out the checks before it. Other tools mean other things by that field.
  run.result(call, { tool, failed, durationMs: exitCode === undefined || starter ? undefined : durationMs });
  if (!starter || (exitCode === undefined && status !== 'failed' && status !== 'completed')) return;
  background.delete(sessionId);
  run.result(starter, { failed });
}

/** Whether an event comes before the model's first word. */
export function isBeginning({ stream, data }: Loose<AgentEvent>): boolean {
  return stream === 'run_status' ? data?.phase !== 'retrying' : stream === 'lifecycle' && data?.phase === 'start';
}

/** Returns false for a stream that it does not know. */
export function readStream(run: RunWriter, event: Loose<AgentEvent>, background: Background): boolean {
  const { stream, data = {} } = event;
  const { phase, name: tool, toolCallId: call = '', stopReason } = data;
  if (isBeginning(event)) run.phase('waiting');
  else if (stream === 'thinking') run.phase('reasoning');
  // An empty text withdraws a failed attempt's.
  else if (stream === 'assistant') void (data.text && run.phase('output'));
  else if (stream === 'run_status') run.retry(data.retryAttempt);
  else if (stream === 'compaction') run.phase(phase === 'end' ? 'waiting' : 'compaction');
  else if (stream === 'usage') run.usage({ output: data.outputTokens, total: true });
  // This one only wraps a call to another tool, which has events of its own.
  else if (stream === 'tool' && tool === 'tool_call') return true;
  else if (stream === 'tool' && phase === 'result')
    readResult(run, { ...data, details: data.result?.details }, background, tool);
  else if (stream === 'tool' && phase === 'start') run.running(call, tool);
  else if (stream === 'tool') run.beat();
  else if (stream !== 'lifecycle') return /^(item|command_output|approval|plan|patch)$/.test(stream ?? '');
  else if (phase === 'model') run.model(data.model);
  else if (phase === 'end' && data.yielded) run.yield();
  // Until it is settled, an error may be followed by another attempt.
  else if (phase === 'end' || (phase === 'error' && data.executionSettled)) {
    run.end(
      stopReason === 'timeout'
        ? stopReason
        : data.aborted
          ? 'aborted'
          : phase === 'end'
            ? (stopReason ?? 'stop')
            : phase,
    );
  }
  return true;
}
