// One prompt turn in the Agent Client Protocol's terms. Qwen Code carries the same updates over its own transport.
import type { Loose } from '../../../../model/json';
import type { Phase } from '../../../../model/signal';
import type { RunWriter } from '../../protocol';

export interface ToolCall {
  toolCallId: string;
  /** There is a `title` too, but it is content. */
  name: string;
  kind: string;
  status: string;
  rawInput: object;
  _meta: { toolName: string; claudeCode: { toolName: string } };
}

export interface Update extends ToolCall {
  sessionUpdate: string;
}

export interface Permission {
  toolCall: ToolCall;
  options: { optionId: string; kind: string }[];
}

/** The phase that a token's update shows, without parsing it. */
export function peekPhase(text: string): Phase | undefined {
  const kind = /"sessionUpdate":"agent_(thought|message)_chunk"/.exec(text)?.[1];
  return kind ? phaseOf(kind) : undefined;
}

const phaseOf = (kind: string): Phase => (kind.includes('thought') ? 'reasoning' : 'output');

export const nameOf = ({ name, _meta }: Loose<ToolCall> = {}): string | undefined =>
  name ?? _meta?.toolName ?? _meta?.claudeCode?.toolName;

/** One agent's turns. */
export class Turns {
  readonly #offered = new Map<string, Loose<Permission>['options']>();

  /** An agent that `marksStart` says when a call starts. With any other, a call whose input is whole may be running. */
  constructor(private marksStart = false) {}

  update(run: RunWriter, update: Loose<Update>): void {
    const { sessionUpdate = '', toolCallId: call, kind, status, rawInput } = update;
    if (/^agent_(thought|message)/.test(sessionUpdate)) return run.phase(phaseOf(sessionUpdate));
    if (sessionUpdate === 'compaction_update' && status)
      return run.phase(status === 'in_progress' ? 'compaction' : 'waiting');
    if (!call) return;
    const tool = nameOf(update) ?? kind;
    if (status === 'cancelled') return run.result(call, { tool, outcome: 'stopped' });
    if (status === 'completed' || status === 'failed') return run.result(call, { tool, failed: status === 'failed' });

    // Updates are partial, and any of them can be a call's first.
    const isFirst = sessionUpdate === 'tool_call' || (!run.knows(call) && Boolean(tool ?? status));
    if (isFirst) run.call(call, tool ?? 'tool');
    this.marksStart ||= status === 'in_progress';
    const isWhole = rawInput ? Object.keys(rawInput).length > 0 : isFirst;
    if (status === 'in_progress') run.running(call, tool);
    else if (isWhole && !this.marksStart && run.knows(call)) run.written(call);
    else run.beat();
  }

  ask(run: RunWriter, id: string, { toolCall, options }: Loose<Permission>, question?: true): void {
    this.#offered.set(id, options);
    run.ask(id, { call: toolCall?.toolCallId, tool: nameOf(toolCall) ?? toolCall?.kind, question });
  }

  answer(run: RunWriter, id: string, optionId: string | undefined): void {
    const kind = this.#offered.get(id)?.find((option) => option.optionId === optionId)?.kind ?? '';
    this.#offered.delete(id);
    run.answer(id, kind.startsWith('allow') ? 'granted' : kind.startsWith('reject') ? 'denied' : 'answered');
  }
}
