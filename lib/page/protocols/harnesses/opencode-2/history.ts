// Replays a session's latest run from what the page has fetched.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { usageOf } from '../opencode/messages';
import { askOf, endOf, resultOf, runId, type Outcome, type Session, type Spending } from './session';

export interface Info {
  parentID: string;
  outcome: string;
  /** When its latest run began, and when a run last ended. */
  time: { busy: number; idle: number };
}

interface Part {
  type: string;
  id: string;
  name: string;
  state: Outcome;
  time: { created: number; ran: number; completed: number };
}

export interface Message extends Loose<Spending> {
  id: string;
  type: string;
  time: { created: number; firstToken?: number; completed?: number };
  model?: { id: string };
  content?: Loose<Part>[];
  finish?: string;
  outcome?: string;
}

export function* catchUp(session: Session): Iterable<Facts> {
  const { info: { parentID, time: { busy, idle = 0 } = {} } = {}, messages } = session;
  yield say.parent(parentID);
  if (busy && messages) {
    const since = messages.filter(({ time }) => time.created >= busy);
    const end = since.findIndex(({ type }) => type === 'idle');
    const isOver = end >= 0 || idle >= busy;
    // A server that died leaves a run with no end too, so only its word that the session is busy opens one.
    if (!isOver && !session.isBusy) return;
    const own = end < 0 ? since : since.slice(0, end);
    const { outcome, time } = since[end] ?? { outcome: session.info?.outcome, time: { created: idle } };
    const ending = isOver && say.at(time.created, endOf(outcome, own.at(-1)?.finish));
    yield say.about({ run: runId(busy) }, !isOver && say.at(busy, say.START), replay(own), ending);
    // The details can be older than the messages. Any that are left belong to a later run.
    session.messages = end >= 0 && end < since.length - 1 ? since.slice(end + 1) : undefined;
  }
  yield session.asks.splice(0).map((each) => askOf(each, session));
}

function replay(messages: Message[]): Facts {
  const steps: [at: number, facts: Facts][] = [];
  const add = (at: number | undefined, ...facts: Facts[]): unknown => at && steps.push([at, facts]);

  for (const message of messages) {
    const { type, time, content = [] } = message;
    if (type === 'compaction') add(time.created, say.COMPACTION);
    if (type !== 'assistant') continue;
    add(time.created, say.model(message.model?.id), say.WAITING);
    // Text has no time of its own, so it is known only where it came first.
    if (content[0]?.type === 'text') add(time.firstToken, say.OUTPUT);
    for (const { type, id, name, state = {}, time = {} } of content) {
      if (type === 'reasoning') add(time.created, say.REASONING);
      if (type !== 'tool') continue;
      add(time.created, say.writing(id, name));
      add(time.ran, say.running(id));
      add(time.completed, resultOf({ ...state, id }));
    }
    add(time.completed, usageOf(message.id, message));
  }
  return steps.sort(([a], [b]) => a - b).map((step) => say.at(...step));
}
