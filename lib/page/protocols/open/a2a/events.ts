import type { StreamResponse, TaskState } from '@a2a-js/sdk';
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { read, type Row } from '../../../decoding/table';

export interface Message {
  messageId: string;
  contextId: string;
  taskId: string;
  role: string;
  parts: { text: string }[];
  /** The REST form of 0.3 has this in place of `parts`. */
  content: object[];
}

interface Status {
  state: string;
  timestamp: string;
  message: Message;
}

/** A task, a message or an update, as JSON. */
interface Payload extends Message {
  kind: string;
  id: string;
  status: Status;
  artifact: Pick<Message, 'parts'>;
  lastChunk: boolean;
}

type Kind = NonNullable<StreamResponse['payload']>['$case'];

export interface Event {
  kind: string;
  session?: string;
  task?: string;
  /** In the words of 1.0. */
  state?: string;
  payload: Loose<Payload>;
}

/** Unless the task goes on, the page is to ask again: with an answer, or for news. */
export const UNFINISHED = say.finish('in_progress');

const asks =
  (question: boolean): Row<Status> =>
  ({ message, timestamp, state }) => [say.ask(message?.messageId ?? timestamp ?? state, { question }), UNFINISHED];

const STATES: Record<Exclude<keyof typeof TaskState, 'UNRECOGNIZED'>, Row<Status>> = {
  TASK_STATE_UNSPECIFIED: say.ACTIVITY,
  TASK_STATE_SUBMITTED: say.WAITING,
  // Its message may be a note on progress, a thought or the answer. Nothing says which.
  TASK_STATE_WORKING: say.WAITING,
  TASK_STATE_INPUT_REQUIRED: asks(true),
  TASK_STATE_AUTH_REQUIRED: asks(false),
  TASK_STATE_COMPLETED: say.end('completed'),
  TASK_STATE_FAILED: say.end('failed'),
  TASK_STATE_REJECTED: say.end('failed'),
  TASK_STATE_CANCELED: say.end('canceled'),
};

const readState: Row<Event> = ({ state, payload }) => read(STATES, state, payload?.status);

const EVENTS: Record<Kind, Row<Event>> = {
  task: readState,
  statusUpdate: readState,
  artifactUpdate: ({ payload }) => [say.text(payload?.artifact?.parts?.[0]?.text), payload?.lastChunk && say.WAITING],
  // An agent that needs no task answers with one message.
  message: [say.OUTPUT, say.finish('completed')],
};

export const readEvent = (event: Event): Facts => read(EVENTS, event.kind, event);
export const isAsking = (state = ''): boolean => state.endsWith('_REQUIRED');
export const isUnderWay = (state = ''): boolean => /_(SUBMITTED|WORKING)$/.test(state);

/** Version 1.0 wraps a payload in its kind, and 0.3 names the kind within. A task that was asked for comes bare. */
export function eventOf(result: Loose<Payload & Record<Kind, Payload>>): Event {
  const wrapper = (Object.keys(EVENTS) as Kind[]).find((kind) => typeof result[kind] === 'object');
  const payload = (wrapper && result[wrapper]) ?? result;
  const kind = wrapper ?? result.kind?.replace('-update', 'Update') ?? (result.status ? 'task' : 'other');
  const word = payload.status?.state?.toUpperCase().replaceAll('-', '_');
  const state = word
    ?.replace(/^(TASK_STATE_)?/, 'TASK_STATE_')
    .replace('UNKNOWN', 'UNSPECIFIED')
    .replace('LLED', 'LED');
  const task = (kind === 'task' ? payload.id : payload.taskId) || undefined;
  return { kind, session: payload.contextId || undefined, task, state: state ?? 'TASK_STATE_UNSPECIFIED', payload };
}
