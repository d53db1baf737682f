// The items of a Codex turn: what the model writes, and its calls.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { ignored, type Row, type Table } from '../../../decoding/table';

export interface Item {
  type: string;
  id: string;
  status: string;
  tool: string;
  exitCode: number;
  durationMs: number;
  success: boolean;
  startedAtMs: number;
  completedAtMs: number;
  receiverThreadIds: string[];
  agentThreadId: string;
  kind: string;
}

type ItemRow = Row<Item, [isOver: boolean]>;

const phase =
  (fact: Facts): ItemRow =>
  (_, isOver) =>
    isOver ? say.WAITING : fact;

/** An item has a type in place of its tool's name, unless the tool is somebody else's. */
const call =
  (name?: string, resultOptional?: true): ItemRow =>
  ({ id, tool = name, status, exitCode, durationMs, success }, isOver) => {
    if (!isOver) return say.running(id, tool, { resultOptional });
    if (status === 'declined') return say.result(id, { tool, outcome: 'denied', durationMs: 0 });
    if (status === 'interrupted') return say.result(id, { tool, outcome: 'stopped' });
    const failed = status === 'failed' || success === false || Boolean(exitCode);
    return say.result(id, { tool, failed, durationMs: durationMs ?? undefined });
  };

export const ITEMS: Table<Item, [isOver: boolean]> = {
  reasoning: phase(say.REASONING),
  agentMessage: phase(say.OUTPUT),
  plan: phase(say.OUTPUT),
  contextCompaction: phase(say.COMPACTION),
  // A command may go on in the background, as a server does.
  commandExecution: call('exec_command', true),
  fileChange: call('apply_patch'),
  webSearch: call('web_search'),
  imageView: call('view_image'),
  imageGeneration: call('image_generation'),
  sleep: call('sleep'),
  mcpToolCall: call(),
  dynamicToolCall: call(),
  collabAgentToolCall: call(),
  ...ignored('userMessage hookPrompt functionCallOutput subAgentActivity enteredReviewMode exitedReviewMode'),
};

/** The threads that an item has started as subagents. */
export function spawnedBy({ tool, receiverThreadIds = [], kind, agentThreadId }: Loose<Item> = {}): string[] {
  if (kind === 'started' && agentThreadId) return [agentThreadId];
  return tool === 'spawnAgent' ? receiverThreadIds : [];
}
