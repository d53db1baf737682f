// The plain events of an agent whose transcript the page has not subscribed to, which is usually a subagent.
import type { Loose } from '../../../../model/json';
import type { RunWriter } from '../../protocol';
import { answer, beginStep, compact, endingOf, endStep, finish, schedule, type Agent, type Reply } from './agent';

export interface Event extends Reply {
  time: number;
  agentId: string;
  promptId: string;
  reason: string;
  model: string;
  step: number;
  failedAttempt: number;
  toolCallId: string;
  name: string;
  isError: boolean;
  approval_id: string;
  question_id: string;
  tool_call_id: string;
  tool_name: string;
  decision: string;
}

type Reader = (run: RunWriter, event: Loose<Event>, agent: Agent) => void;

/** The events that show a run under way, even to a page that missed its start. */
const WORK: Record<string, Reader | undefined> = {
  'turn.step.started': (run, _, agent) => beginStep(run, agent),
  'turn.step.retrying': (run, { failedAttempt }) => run.retry(failedAttempt),
  'thinking.delta': (run) => run.phase('reasoning'),
  'assistant.delta': (run) => run.phase('output'),
  'tool.call.delta': (run, { toolCallId = '', name }) => run.call(toolCallId, name),
  'tool.call.started': (run, { toolCallId = '', name }, agent) => schedule(run, agent, toolCallId, name),
  'event.approval.requested': (run, { approval_id = '', tool_call_id: call, tool_name: tool }) =>
    run.ask(approval_id, { call, tool }),
  'event.question.requested': (run, { question_id = '', tool_call_id: call }) =>
    run.ask(question_id, { call, question: true }),
};

const OTHERS: Record<string, Reader | undefined> = {
  'turn.started': (run, { promptId }) => run.with({ run: promptId }).start(),
  'turn.ended': (run, { reason }, agent) => run.end(endingOf(agent, reason)),
  'turn.step.completed': (run, event, agent) => endStep(run, agent, event.step, event),
  'agent.status.updated': (run, { model }) => run.model(model),
  'tool.progress': (run) => run.beat(),
  'tool.result': (run, { toolCallId = '', isError }, agent) =>
    finish(run, agent, toolCallId, { failed: isError === true }),
  'event.approval.resolved': (run, { approval_id = '', decision }) => answer(run, approval_id, decision),
  'event.question.answered': (run, { question_id = '' }) => answer(run, question_id),
  'event.question.dismissed': (run, { question_id = '' }) => answer(run, question_id, 'dismissed'),
  'compaction.started': (run, { time }, agent) => compact(run, agent, 'started', `${time}`),
  'compaction.completed': (run, _, agent) => compact(run, agent, 'completed', undefined),
  'compaction.cancelled': (run, _, agent) => compact(run, agent, 'cancelled', undefined),
};

/** These repeat other events, or say nothing of a run. */
const IGNORED =
  /^(error|warning|turn\.steer|turn\.step\.interrupted|compaction\.blocked|transcript\.reset|tool\.list\..*|(agent|background|context|cron|goal|hook|mcp|permission|plan|plugin_command|prompt|session|shell|skill|subagent|task|event\.(session|workspace|config|model_catalog|plugin|capability|di|fs))\..*)$/;

/** Returns false for a type of event that is not known. */
export function readEvent(run: RunWriter, agent: Agent, type: string, event: Loose<Event>): boolean {
  if (WORK[type] && !run.isOpen) run.start({ joined: true });
  const read = WORK[type] ?? OTHERS[type];
  read?.(run, event, agent);
  return read !== undefined || IGNORED.test(type);
}
