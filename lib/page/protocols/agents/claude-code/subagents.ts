// Each subagent is a session, named by the call that started it.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import type { Tell } from '../carrier';
import { blocksOf, isAgent, type Message } from './messages';

/** The subagent that a message is from. A tool's progress names a parent too, which is only its own call. */
export function subagentOf({
  type = '',
  isSidechain,
  agentId,
  parent_tool_use_id,
}: Loose<Message>): string | undefined {
  if (isSidechain) return agentId;
  return (/^(assistant|user|stream_event)$/.test(type) && parent_tool_use_id) || undefined;
}

export class Subagents {
  readonly #working = new Map<string, { main: string; task?: string }>();

  /** The beginnings and the ends that a message of the session `main` tells of. */
  *read(message: Loose<Message>, main: string, tell: Tell): Iterable<Facts> {
    const { type, subtype, tool_use_id: call, task_id: task = message.agent_id, status } = message;
    if (message.isSidechain !== undefined) return;
    const isStart = subtype === 'task_started' && isAgent(message);
    const begun = isStart ? call : subagentOf(message);
    if (begun && !this.#working.has(begun)) {
      this.#working.set(begun, { main, task });
      yield tell(begun, say.parent(main), isStart || type === 'user' ? say.START : say.JOIN);
    }
    const isLaunch = message.tool_use_result?.status === 'async_launched';
    for (const [id, agent] of this.#working) {
      const result = !isLaunch && blocksOf(message).find(({ tool_use_id }) => tool_use_id === id);
      const isReported = subtype === 'task_notification' && (id === call || agent.task === task);
      if (!result && !isReported) continue;
      this.#working.delete(id);
      yield tell(id, say.end(result ? (result.is_error ? 'failed' : 'completed') : status));
    }
  }

  /** Ends those whose end was not seen, once nothing works for `main`. */
  *endAll(main: string, tell: Tell): Iterable<Facts> {
    for (const [id, agent] of this.#working)
      if (agent.main === main && this.#working.delete(id)) yield tell(id, say.end());
  }
}
