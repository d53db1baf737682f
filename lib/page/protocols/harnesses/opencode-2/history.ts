// Replays a session's latest run from what the page has fetched.
import type { Loose } from '../../../../model/json';
import type { RunWriter } from '../../protocol';
import { ask, endingOf, result, runId, spend, type Outcome, type Session, type Spending } from './session';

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

export function catchUp(writer: RunWriter, session: Session): void {
  const { info: { parentID, time: { busy, idle = 0 } = {} } = {}, messages } = session;
  writer.parent(parentID);
  if (busy && messages) {
    const run = writer.with({ run: runId(busy) });
    const since = messages.filter(({ time }) => time.created >= busy);
    const end = since.findIndex(({ type }) => type === 'idle');
    const isOver = end >= 0 || idle >= busy;
    // A server that died leaves a run with no end too, so only its word that the session is busy opens one.
    if (!isOver && !session.isBusy) return;
    if (!isOver) run.with({ reportedAt: busy }).start();
    const own = end < 0 ? since : since.slice(0, end);
    replay(run, own);
    const { outcome, time } = since[end] ?? { outcome: session.info?.outcome, time: { created: idle } };
    if (isOver) run.with({ reportedAt: time.created }).end(endingOf(outcome, own.at(-1)?.finish));
    // The details can be older than the messages. Any that are left belong to a later run.
    session.messages = end >= 0 && end < since.length - 1 ? since.slice(end + 1) : undefined;
  }
  for (const each of session.asks.splice(0)) {
    if (!writer.isOpen) writer.start({ joined: true });
    ask(writer, session, each);
  }
}

function replay(run: RunWriter, messages: Message[]): void {
  const steps: [at: number, write: (run: RunWriter) => void][] = [];
  const add = (at: number | undefined, write: (run: RunWriter) => void): unknown => at && steps.push([at, write]);

  for (const message of messages) {
    const { type, time, content = [] } = message;
    if (type === 'compaction') add(time.created, (run) => run.phase('compaction'));
    if (type !== 'assistant') continue;
    run.model(message.model?.id);
    add(time.created, (run) => run.phase('waiting'));
    // Text has no time of its own, so it is known only where it came first.
    if (content[0]?.type === 'text') add(time.firstToken, (run) => run.phase('output'));
    for (const { type, id = '', name, state = {}, time = {} } of content) {
      if (type === 'reasoning') add(time.created, (run) => run.phase('reasoning'));
      if (type !== 'tool') continue;
      add(time.created, (run) => run.call(id, name));
      add(time.ran, (run) => run.running(id));
      add(time.completed, (run) => result(run, id, state));
    }
    add(time.completed, (run) => spend(run, message.id, message));
  }
  for (const [reportedAt, write] of steps.sort(([a], [b]) => a - b)) write(run.with({ reportedAt }));
}
