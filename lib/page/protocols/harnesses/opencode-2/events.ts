// opencode 2's live events. Their types are in the package `@opencode/client`.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { ignored, read, type Row, type Table } from '../../../decoding/table';
import { usageOf } from '../opencode/messages';
import {
  askOf,
  endOf,
  open,
  resultOf,
  runId,
  type Ask,
  type Outcome,
  type Session,
  type Sessions,
  type Spending,
} from './session';

export interface Event {
  id: string;
  type: string;
  created: number;
  data: Ask &
    Outcome &
    Spending & {
      sessionID: string;
      parentID: string;
      assistantMessageID: string;
      model: { id: string };
      started: number;
      finish: string;
      name: string;
      attempt: number;
      requestID: string;
      reply: string;
      reason: string;
      form: Ask & { sessionID: string };
    };
}

type EventRow = Row<Event['data'], [Session, Loose<Event>]>;

/** A delta gives its phase only to a page that missed its block's beginning. */
function block(name: string, phase: Facts): Record<string, EventRow> {
  return {
    [`session.${name}.started`]: (_, session) => ((session.isStreaming = true), phase),
    [`session.${name}.delta`]: (_, session) =>
      session.isStreaming ? say.ACTIVITY : ((session.isStreaming = true), phase),
  };
}

const stepEnded: EventRow = (data, session) => {
  Object.assign(session, { isStreaming: false, finish: data.finish });
  return usageOf(data.assistantMessageID, data);
};

const compactionEnded: EventRow = (data, session, { id }) => (
  (session.isStreaming = false),
  [usageOf(id, data), say.WAITING]
);

const ended: EventRow = ({ reason }, { finish }, { type }) => endOf(type?.split('.').at(-1), finish, reason);

const EVENTS: Table<Event['data'], [Session, Loose<Event>]> = {
  'session.created': ({ parentID }) => say.parent(parentID),
  'session.execution.started': (_, __, { created }) => say.about({ run: runId(created) }, say.START),
  'session.execution.succeeded': ended,
  'session.execution.failed': ended,
  'session.execution.interrupted': ended,

  // It is sent with the first token. `started` is when the request was made.
  'session.step.started'({ model, started }, session) {
    session.isStreaming = false;
    return [say.model(model?.id), say.about({ reportedAt: started, snapshot: true }, say.WAITING)];
  },
  'session.step.ended': stepEnded,
  'session.step.failed': stepEnded,
  ...block('reasoning', say.REASONING),
  ...block('text', say.OUTPUT),
  ...block('compaction', say.COMPACTION),
  'session.compaction.ended': compactionEnded,
  'session.compaction.failed': compactionEnded,
  // It counts attempts, of which the first is no retry.
  'session.retry.scheduled': ({ attempt }) => say.retry(attempt && attempt - 1),

  'session.tool.input.started': ({ id, name }, session) => ((session.call = { id, name }), say.writing(id, name)),
  'session.tool.input.delta': say.ACTIVITY,
  'session.tool.called': ({ id }) => say.running(id),
  'session.tool.progress': say.ACTIVITY,
  'session.tool.success': resultOf,
  'session.tool.failed': resultOf,

  'permission.asked': askOf,
  'permission.replied': ({ requestID, reply }) => say.answer(requestID, reply === 'reject' ? 'denied' : 'granted'),
  'form.created': ({ form = {} }, session) => askOf(form, session),
  'form.replied': ({ id }) => say.answer(id, 'answered'),
  'form.cancelled': ({ id }) => say.answer(id, 'denied'),

  ...ignored(
    `text.ended reasoning.ended tool.input.ended step.streamed step.first-token status idle moved renamed viewed archived
    unarchived deleted forked synthetic permissions agent.* model.* metadata.* inbox.* instructions.* skill.* shell.*
    revert.* usage.* message.*`.replace(/\S+/g, 'session.$&'),
  ),
};

export function readEvent(event: Loose<Event>, sessions: Sessions): Facts {
  const { type = '', created: reportedAt, data = {} } = event;
  const id = data.sessionID ?? data.form?.sessionID;
  if (!id?.startsWith('ses_')) return undefined;
  const session = open(sessions, id);
  session.isBusy ||= /^session\.(execution|step|text|reasoning|tool)\./.test(type);
  const facts = read(EVENTS, type, data, session, event);
  if (EVENTS[type] === ended) sessions.delete(id);
  return say.about({ session: id, reportedAt }, facts);
}
