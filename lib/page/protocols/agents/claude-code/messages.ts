// What one message of the Claude Agent SDK, or one record of a transcript, says of the agent that it is from.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { ignored, read, type Table } from '../../../decoding/table';
import type { Turns } from '../turns';

export interface Block {
  type: string;
  id: string;
  name: string;
  text: string;
  tool_use_id: string;
  is_error: boolean;
}

interface Usage {
  input_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
  output_tokens: number;
  output_tokens_details: { thinking_tokens: number };
}

export interface Task {
  task_id: string;
  task_type: string;
  ambient: boolean;
}

export interface Message extends Task {
  type: string;
  subtype: string;
  uuid: string;
  session_id: string;
  parent_tool_use_id: string | null;
  agent_id: string;
  timestamp: string;
  written_at: string;
  message: { id: string; role: string; model: string; content: string | Block[]; stop_reason: string; usage: Usage };
  event: { type: string; content_block: Block; delta: { type: string }; message: { model: string } };
  model: string;
  fallback_model: string;
  status: string;
  state: string;
  compact_result: string;
  attempt: number;
  retry_delay_ms: number;
  tool_use_id: string;
  tool_use_result: { status: string; agentId: string };
  tool_result_meta: { id: string; non_execution_kind: string; call_ended: string }[];
  is_backgrounded: boolean;
  tasks: Task[];
  is_error: boolean;
  terminal_reason: string;
  usage: Usage;
  model_usage_since_last_result: Record<string, { costUSD: number }>;

  // Only in a transcript.
  sessionId: string;
  isSidechain: boolean;
  agentId: string;
  isMeta: boolean;
  isCompactSummary: boolean;
  isApiErrorMessage: boolean;
  toolDenialKind: string;
  toolCallEnded: string;
  toolUseResult: Message['tool_use_result'];
}

type More = [turns: Turns];

export const blocksOf = ({ message: { content = [] } = {} }: Loose<Message>): Loose<Block>[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

/** A command in the background may be a server, which never ends. */
export const isAgent = ({ task_type = '', ambient }: Loose<Task>): boolean =>
  /agent|workflow/.test(task_type) && !ambient;

/** Claude Code writes some messages itself, as from `<synthetic>`. */
const modelOf = (name = ''): Facts => !name.startsWith('<') && say.model(name);

export function usageOf(id: string | undefined, usage: Loose<Usage> | undefined, cost?: number): Facts {
  if (!usage) return undefined;
  const { input_tokens = 0, cache_creation_input_tokens: written, cache_read_input_tokens: cached } = usage;
  const [input, reasoning] = [
    input_tokens + (written ?? 0) + (cached ?? 0),
    usage.output_tokens_details?.thinking_tokens,
  ];
  return say.usage('request', { id, input, cached, output: usage.output_tokens, reasoning, cost });
}

function outcomeOf({ subtype = '', is_error, terminal_reason }: Loose<Message>): string {
  // Only its host interrupts a turn, though it may be asked to in words that we do not know.
  if (terminal_reason?.startsWith('aborted')) return 'stopped';
  return is_error || subtype.startsWith('error') ? 'failed' : subtype === 'success' ? 'completed' : subtype;
}

function readResult({ tool_use_id: id, is_error }: Loose<Block>, message: Loose<Message>): Facts {
  const { non_execution_kind: why = message.toolDenialKind, call_ended: wasRunning = message.toolCallEnded } =
    message.tool_result_meta?.find((each) => each.id === id) ?? {};
  if (why?.endsWith('rejected')) return say.result(id, { outcome: wasRunning ? 'stopped' : 'denied' });
  // Nothing tells when a call's turn comes.
  return say.result(id, { failed: is_error ?? false, bound: 'batch' });
}

const PHASES: Record<string, Facts> = {
  thinking: say.REASONING,
  thinking_delta: say.REASONING,
  redacted_thinking: say.REASONING,
  text: say.OUTPUT,
  text_delta: say.OUTPUT,
  input_json_delta: say.ACTIVITY,
};

export const SYSTEM: Table<Message, More> = {
  init: ({ uuid, model }, turns) => [turns.began(uuid), modelOf(model)],
  status: ({ status, compact_result }) =>
    status === 'compacting' ? say.COMPACTION : !!(status ?? compact_result) && say.WAITING,
  compact_boundary: say.WAITING,
  api_retry: ({ attempt }) => say.retry(attempt),
  thinking_tokens: say.REASONING,
  model_refusal_fallback: ({ fallback_model }) => modelOf(fallback_model),
  permission_denied: ({ tool_use_id }) => say.result(tool_use_id, { outcome: 'denied' }),
  session_state_changed: ({ state }, turns) => turns.needsUser(state === 'requires_action'),
  task_started: (task, turns) => void (task.is_backgrounded && isAgent(task) && turns.agentBegan(task.task_id!)),
  task_notification: ({ task_id }, turns) => turns.agentEnded(task_id!),
  background_tasks_changed: ({ tasks = [] }, turns) =>
    turns.agentsAre(tasks.filter(isAgent).map(({ task_id }) => task_id!)),
  task_progress: say.ACTIVITY,
  hook_progress: say.ACTIVITY,
  ...ignored(`task_updated hook_started hook_response control_request_progress model_refusal_no_fallback plugin_install
    local_command_output worker_shutting_down commands_changed notification files_persisted memory_recall elicitation_complete
    mirror_error informational session_writes_lost`),
};

export const MESSAGES: Table<Message, More> = {
  system: (message, turns) => read(SYSTEM, message.subtype, message, turns),
  stream_event({ event: { type, content_block: block, delta, message } = {} }) {
    if (type === 'message_start') return [say.WAITING, modelOf(message?.model)];
    return block?.type === 'tool_use' ? say.writing(block.id, block.name) : PHASES[(block ?? delta)?.type ?? ''];
  },
  // A block is told when it is whole, so the model has gone on to something else.
  assistant: (message) => [
    modelOf(message.message?.model),
    blocksOf(message).map(({ type, id, name }) => (type === 'tool_use' ? say.running(id, name) : say.WAITING)),
  ],
  user(message, turns) {
    const { status, agentId } = message.tool_use_result ?? message.toolUseResult ?? {};
    if (status === 'async_launched' && agentId) turns.agentBegan(agentId);
    return blocksOf(message).map((block) => block.type === 'tool_result' && readResult(block, message));
  },
  result(message, turns) {
    // Its total cost is that of the process, or of all that came before a resumption too.
    const spent = message.model_usage_since_last_result;
    const cost = spent && Object.values(spent).reduce((sum, each) => sum + (each?.costUSD ?? 0), 0);
    return [usageOf(message.uuid, message.usage, cost), turns.ended(outcomeOf(message))];
  },
  tool_progress: say.ACTIVITY,
  ...ignored('auth_status tool_use_summary rate_limit_event prompt_suggestion conversation_reset active_goal'),
};
