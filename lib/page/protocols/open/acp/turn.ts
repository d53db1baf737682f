// One prompt turn in the Agent Client Protocol's terms. Qwen Code carries the same updates over its own transport.
import type * as v2 from '@agentclientprotocol/sdk/experimental/v2/unstable';
import type * as v1 from '@agentclientprotocol/sdk/unstable';
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Counts, Facts } from '../../../decoding/facts';
import { IGNORED, read, type Row } from '../../../decoding/table';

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
  cost: v2.Cost;
}

export interface Permission {
  toolCall: ToolCall;
  options: { optionId: string; kind: string }[];
}

export type Usage = Record<Exclude<keyof (v1.Usage & v2.Usage), '_meta'>, number>;

/** The published types leave room for any other word. These are the words that they name. */
type Named<Word> = Word extends `_${string}` ? never : string extends Word ? never : Word;
type KindOf<Each> = Each extends { sessionUpdate: infer Word } ? Named<Word> : never;

export const nameOf = ({ name, _meta }: Loose<ToolCall> = {}): string | undefined =>
  name ?? _meta?.toolName ?? _meta?.claudeCode?.toolName;

const COUNTS: Record<keyof Usage, keyof Counts> = {
  inputTokens: 'input',
  outputTokens: 'output',
  thoughtTokens: 'reasoning',
  cachedReadTokens: 'cached',
  cachedWriteTokens: 'cacheWrite',
  totalTokens: 'total',
};

/** Agents differ on whether the input includes the cache. The total tells. */
export const countsOf = (usage: Loose<Usage>): Counts =>
  Object.fromEntries(Object.entries(COUNTS).map(([field, count]) => [count, usage[field as keyof Usage] ?? undefined]));

const UPDATES: Record<KindOf<v1.SessionUpdate | v2.SessionUpdate> | '_*', Row<Update, [Turns]>> = {
  agent_thought: say.REASONING,
  agent_thought_chunk: say.REASONING,
  agent_message: say.OUTPUT,
  agent_message_chunk: say.OUTPUT,
  compaction_update: ({ status }) => !!status && (status === 'in_progress' ? say.COMPACTION : say.WAITING),
  compaction_summary_chunk: say.ACTIVITY,
  tool_call: (update, turns) => turns.call(update),
  tool_call_update: (update, turns) => turns.call(update),
  tool_call_content_chunk: say.ACTIVITY,
  terminal_update: say.ACTIVITY,
  terminal_output_chunk: say.ACTIVITY,
  // Its token counts are the size of the context, and not what was spent.
  usage_update: ({ cost }) => cost?.currency === 'USD' && say.usage('session', { cost: cost.amount }),

  // The connection reads these four.
  state_update: IGNORED,
  subagent_update: IGNORED,
  config_option_update: IGNORED,
  replay_complete: IGNORED,

  user_message: IGNORED,
  user_message_chunk: IGNORED,
  session_message: IGNORED,
  session_message_chunk: IGNORED,
  session_info_update: IGNORED,
  available_commands_update: IGNORED,
  current_mode_update: IGNORED,
  plan: IGNORED,
  plan_update: IGNORED,
  plan_removed: IGNORED,
  prompt_suggestions_update: IGNORED,
  cursor_update: IGNORED,
  notice: IGNORED,
  '_*': IGNORED,
};

/** One agent's turns. */
export class Turns {
  readonly #offered = new Map<string, Loose<Permission>['options']>();

  /** An agent that `marksStart` says when a call starts. With any other, a call whose input is whole may be running. */
  constructor(private marksStart = false) {}

  update(update: Loose<Update>): Facts {
    return read(UPDATES, update.sessionUpdate, update, this);
  }

  /** Updates are partial, and any of them can be a call's first. */
  call(update: Loose<Update>): Facts {
    const { sessionUpdate, toolCallId: call, name, kind, status, rawInput } = update;
    const tool = nameOf(update) ?? kind;
    if (!call) return undefined;
    if (status === 'cancelled') return say.result(call, { tool, outcome: 'stopped' });
    if (status === 'completed' || status === 'failed') return say.result(call, { tool, failed: status === 'failed' });
    if (status === 'paused') return say.running(call, tool, { paused: true });
    if (status && status !== 'pending' && status !== 'in_progress') return say.unknown(status);

    this.marksStart ||= status === 'in_progress';
    const isNew = sessionUpdate === 'tool_call';
    const isWhole = rawInput ? Object.keys(rawInput).length > 0 : isNew || Boolean(name ?? kind);
    // An update may come after its call's end.
    return say.about(
      { snapshot: !isNew || undefined },
      isNew || tool || status ? say.writing(call, tool) : say.ACTIVITY,
      status === 'in_progress' ? say.running(call, tool) : isWhole && !this.marksStart && say.written(call, tool),
    );
  }

  ask(id: string, { toolCall, options }: Loose<Permission>, question?: true): Facts {
    this.#offered.set(id, options);
    return say.ask(id, { call: toolCall?.toolCallId, tool: nameOf(toolCall) ?? toolCall?.kind, question });
  }

  answer(id: string, optionId: string | undefined): Facts {
    const kind = this.#offered.get(id)?.find((option) => option.optionId === optionId)?.kind ?? '';
    this.#offered.delete(id);
    return say.answer(id, kind.startsWith('allow') ? 'granted' : kind.startsWith('reject') ? 'denied' : 'answered');
  }
}
