// The plain events of an agent whose transcript the page has not subscribed to, which is usually a subagent.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { read, type Table } from '../../../decoding/table';
import { answer, beginStep, compact, endStep, endTurn, finish, schedule, type Agent, type Reply } from './agent';

export interface Event extends Reply {
  time: number;
  agentId: string;
  promptId: string;
  reason: string;
  trigger: string;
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

const EVENTS: Table<Event, [Agent]> = {
  'turn.started': ({ promptId }) => say.about({ run: promptId }, say.START),
  'turn.ended': ({ reason }, agent) => endTurn(agent, reason),
  'turn.step.started': (_, agent) => [say.JOIN, beginStep(agent)],
  'turn.step.retrying': ({ failedAttempt }) => say.retry(failedAttempt),
  'turn.step.completed': (event, agent) => endStep(agent, event.step, event),
  'agent.status.updated': ({ model }) => say.model(model),
  'thinking.delta': say.REASONING,
  'assistant.delta': say.OUTPUT,
  'tool.call.delta': ({ toolCallId, name }) => say.writing(toolCallId, name),
  'tool.call.started': ({ toolCallId = '', name }, agent) => schedule(agent, toolCallId, name),
  'tool.progress': say.ACTIVITY,
  'tool.result': ({ toolCallId = '', isError }, agent) => finish(agent, toolCallId, { failed: isError === true }),
  'event.approval.requested': ({ approval_id, tool_call_id: call, tool_name: tool }) =>
    say.ask(approval_id, { call, tool }),
  'event.approval.resolved': ({ approval_id = '', decision }) => answer(approval_id, decision),
  'event.question.requested': ({ question_id, tool_call_id: call }) => say.ask(question_id, { call, question: true }),
  'event.question.answered': ({ question_id = '' }) => answer(question_id),
  'event.question.dismissed': ({ question_id = '' }) => answer(question_id, 'dismissed'),
  'compaction.started': ({ trigger, time }, agent) => compact(agent, 'started', trigger, `${time}`),
  'compaction.completed': (_, agent) => compact(agent, 'completed'),
  'compaction.cancelled': (_, agent) => compact(agent, 'cancelled'),
};

/** These repeat other events, or say nothing of a run. */
const IGNORED =
  /^(error|warning|turn\.steer|turn\.step\.interrupted|compaction\.blocked|transcript\.reset|tool\.list\..*|(agent|background|context|cron|goal|hook|mcp|permission|plan|plugin_command|prompt|session|shell|skill|subagent|task|event\.(session|workspace|config|model_catalog|plugin|capability|di|fs))\..*)$/;

export const readEvent = (type: string, event: Loose<Event>, agent: Agent): Facts =>
  (Object.hasOwn(EVENTS, type) || !IGNORED.test(type)) && read(EVENTS, type, event, agent);
