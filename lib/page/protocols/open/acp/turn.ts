// One prompt turn in the Agent Client Protocol's terms. Qwen Code carries the same updates over its own transport.
import type { Loose } from '../../../../model/json';
import type { Signal } from '../../../../model/signal';

export interface ToolCall {
  toolCallId: string;
  /** There is a `title` too, but it is content. */
  name: string;
  kind: string;
  status: string;
}

export interface Update extends ToolCall {
  sessionUpdate: string;
}

export interface Permission {
  toolCall: ToolCall;
  options: { optionId: string; kind: string }[];
}

export interface Turn {
  update(update: Loose<Update>): void;
  ask(id: string, permission: Loose<Permission>): void;
  answer(id: string, optionId: string | undefined): void;
  /** The user asked for a stop, so a tool that fails from now on was cut off. */
  cancel(): void;
  end(stopReason: string | undefined): void;
}

/** The phase that a token's update shows, without parsing it. */
export function peekPhase(text: string): Signal | undefined {
  const kind = /"sessionUpdate":"agent_(thought|message)_chunk"/.exec(text)?.[1];
  return kind ? phaseOf(kind) : undefined;
}

function phaseOf(kind: string): Signal {
  return { type: 'phase', phase: kind.includes('thought') ? 'reasoning' : 'output' };
}

export function createTurn(emit: (signal: Signal) => void): Turn {
  const offered = new Map<string, Loose<Permission>['options']>();
  let isCancelled = false;

  return {
    update({ sessionUpdate = '', toolCallId: call, name, kind, status }) {
      if (/^agent_(thought|message)/.test(sessionUpdate)) return emit(phaseOf(sessionUpdate));
      if (!call) return;
      const tool = name ?? kind;
      if (status === 'completed' || status === 'failed' || status === 'cancelled') {
        const failure = isCancelled || status === 'cancelled' ? 'stopped' : 'failed';
        return emit({ type: 'result', call, tool, outcome: status === 'completed' ? 'ok' : failure });
      }
      // Updates are partial, and any of them can be a call's first.
      emit(
        tool || status || sessionUpdate === 'tool_call'
          ? { type: 'call', call, tool: tool ?? 'tool' }
          : { type: 'beat' },
      );
      if (status === 'in_progress') emit({ type: 'tool', call, tool: name });
    },
    ask(id, { toolCall, options }) {
      offered.set(id, options);
      emit({ type: 'ask', id, call: toolCall?.toolCallId, tool: toolCall?.name ?? toolCall?.kind });
    },
    answer(id, optionId) {
      const kind = offered.get(id)?.find((option) => option.optionId === optionId)?.kind ?? '';
      offered.delete(id);
      const decision = kind.startsWith('allow') ? 'granted' : kind.startsWith('reject') ? 'denied' : 'answered';
      emit({ type: 'answer', id, decision });
    },
    cancel: () => void (isCancelled = true),
    end(stopReason) {
      isCancelled = false;
      const ending = stopReason === 'cancelled' ? 'stopped' : stopReason === 'error' ? 'failed' : 'completed';
      emit({ type: 'end', outcome: stopReason ? ending : 'unknown' });
    },
  };
}
