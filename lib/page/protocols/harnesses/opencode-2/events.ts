// opencode 2's live events. Their types are in the package `@opencode/client`.
import type { Loose } from '../../../../model/json';
import type { Link, RunWriter } from '../../protocol';
import { ask, endingOf, open, result, runId, spend } from './session';
import type { Ask, Outcome, Session, Sessions, Spending } from './session';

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
      form: Ask & { sessionID: string };
    };
}

type Reader = (run: RunWriter, data: Loose<Event['data']>, session: Session, event: Loose<Event>) => void;

const block =
  (phase: 'reasoning' | 'output' | 'compaction'): Reader =>
  (run, _, session) => {
    session.isStreaming = true;
    run.phase(phase);
  };

const toolEnded: Reader = (run, data) => result(run, data.id ?? '', data);

const stepEnded: Reader = (run, data, session) => {
  session.isStreaming = false;
  session.finish = data.finish;
  spend(run, data.assistantMessageID, data);
};

const compactionEnded: Reader = (run, data, session, { id }) => {
  session.isStreaming = false;
  spend(run, id, data);
  run.phase('waiting');
};

/** The events that show a run under way, even to a page that missed its start. */
const WORK: Record<string, Reader | undefined> = {
  'session.step.started'(run, { model, started }, session, { created }) {
    session.isStreaming = false;
    run.model(model?.id);
    // It is sent with the first token. `started` is when the request was made.
    run.with({ reportedAt: started ?? created }).phase('waiting');
  },
  'session.reasoning.started': block('reasoning'),
  'session.reasoning.delta': block('reasoning'),
  'session.text.started': block('output'),
  'session.text.delta': block('output'),
  'session.compaction.started': block('compaction'),
  'session.compaction.delta': block('compaction'),
  // It counts attempts, of which the first is no retry.
  'session.retry.scheduled': (run, { attempt }) => run.retry(attempt && attempt - 1),
  'session.tool.input.started'(run, { id = '', name }, session) {
    session.call = { id, name };
    run.call(id, name);
  },
  'session.tool.called': (run, { id = '' }) => run.running(id),
  'permission.asked': (run, data, session) => ask(run, session, data),
};

const OTHERS: Record<string, Reader | undefined> = {
  'session.created': (run, { parentID }) => run.parent(parentID),
  'session.execution.started': (run, _, __, { created }) => run.with({ run: runId(created) }).start(),
  'session.tool.input.delta': (run) => run.beat(),
  'session.tool.progress': (run) => run.beat(),
  'session.tool.success': toolEnded,
  'session.tool.failed': toolEnded,
  'session.step.ended': stepEnded,
  'session.step.failed': stepEnded,
  'session.compaction.ended': compactionEnded,
  'session.compaction.failed': compactionEnded,
  'permission.replied': (run, { requestID = '', reply }) =>
    run.answer(requestID, reply === 'reject' ? 'denied' : 'granted'),
  'form.created': (run, { form = {} }, session) => ask(run, session, form),
  'form.replied': (run, { id = '' }) => run.answer(id, 'answered'),
  'form.cancelled': (run, { id = '' }) => run.answer(id, 'denied'),
};

const ENDING = /^session\.execution\.(succeeded|failed|interrupted)$/;
/** Events about a session that say nothing new of its run. */
const IGNORED =
  /^session\.((text|reasoning|tool\.input)\.ended|step\.(streamed|first-token)|status|idle|moved|renamed|viewed|(un)?archived|deleted|forked|synthetic|permissions|(agent|model|metadata|inbox|instructions|skill|shell|revert|usage|message)\..*)$/;

export function readEvent(link: Link, sessions: Sessions, event: Loose<Event>): void {
  const { type = '', created, data = {} } = event;
  const id = data.sessionID ?? data.form?.sessionID;
  if (!id?.startsWith('ses_') || IGNORED.test(type)) return;
  const run = link.run(id, { reportedAt: created });

  const ending = ENDING.exec(type)?.[1];
  if (ending) {
    run.end(endingOf(ending, sessions.get(id)?.finish));
    return void sessions.delete(id);
  }
  const read = WORK[type] ?? OTHERS[type];
  if (!read) return link.unknown(type);
  const session = open(sessions, id);
  if (WORK[type] && !run.isOpen) run.start({ joined: true });
  read(run, data, session, event);
  session.isBusy ||= run.isOpen;
}
