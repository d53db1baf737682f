// opencode's live events.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { guess } from '../../../decoding/guess';
import { ignored, read, type Table } from '../../../decoding/table';
import { errorWord, readPart, readStep, type History, type Info, type Part } from './messages';

export interface Ask {
  id: string;
  sessionID: string;
  permission: string;
  tool: { callID: string };
}

interface Properties extends Ask {
  time: number;
  info: Info;
  part: Part;
  status: { type: string; attempt: number };
  error: { name: string };
  requestID: string;
  reply: string;
}

export interface Event {
  id: string;
  type: string;
  properties: Properties;
}

/** What is remembered of a session until it is idle, since `idle` itself does not say how a run went. */
export interface Session {
  isBusy?: boolean;
  isRetrying?: boolean;
  /** No step has been missed since the latest. */
  isFollowed?: boolean;
  /** The latest prompt, and the latest model request. */
  prompt?: Loose<Info>;
  step?: Loose<Info>;
  /** The word for an error that no step has followed. */
  error?: string;
  /** History with no end. It waits for word that the session is busy, as a server that died leaves the same. */
  unfinished?: History;
  /** A recent time on the server's clock, from history. */
  promptedAt?: number;
  /** Questions that were open when the page loaded. */
  asks?: Loose<Ask>[];
}

export const askOf = ({ id, tool, permission }: Loose<Ask>): Facts =>
  say.ask(id, { call: tool?.callID, tool: permission, question: permission === undefined });

function readStatus({ status: { type, attempt } = {} }: Loose<Properties>, session: Session): Facts {
  const { isBusy, isRetrying, step, error } = session;
  if (type === 'idle') return Boolean(isBusy || step) && say.end(error ?? step?.finish ?? 'stop');
  Object.assign(session, { isBusy: true, isRetrying: type === 'retry' });
  return read({ busy: isRetrying && say.WAITING, retry: say.retry(attempt) }, type);
}

function readMessage({ info = {} }: Loose<Properties>, session: Session): Facts {
  // A prompt is sent again after each step, with a summary of the changes.
  if (info.role === 'user') return void (info.summary || (session.prompt = info));
  const { step, prompt, isFollowed } = session;
  const isNew = info.id !== step?.id && !info.finish && !info.time?.completed;
  // A page that loaded during a step hears only its end.
  if (isNew || (step ? info.id === step.id : session.isBusy)) session.step = info;
  if (!isNew) return readStep(info, false);

  Object.assign(session, { error: undefined, isFollowed: true });
  const isBeginning = !step && prompt?.id === info.parentID;
  const start = say.about({ run: info.parentID }, isBeginning ? say.at(prompt?.time?.created, say.START) : say.JOIN);
  return [isFollowed ? say.name(info.parentID) : start, readStep(info, true)];
}

const EVENTS: Table<Properties, [Session]> = {
  'session.created': ({ info }) => say.parent(info?.parentID),
  'session.updated': ({ info }) => say.parent(info?.parentID),
  'session.status': readStatus,
  // A run can outlive an error, as when it compacts a context that overflowed. One before its first step cannot.
  'session.error'({ error = {} }, session) {
    session.error = errorWord(error);
    return [
      session.error === 'stopped' && say.STOP,
      !session.step && say.about({ ofPrompt: true }, say.end(session.error)),
    ];
  },
  'message.updated': readMessage,
  // A part does not name its run. Until a step has, it can only complete one, as history does.
  'message.part.updated': ({ part = {} }, { step, isFollowed }) =>
    step?.summary === true ? say.ACTIVITY : say.about({ replayed: !isFollowed || undefined }, readPart(part, false)),
  'message.part.delta': say.ACTIVITY,
  'permission.asked': askOf,
  'question.asked': askOf,
  'permission.replied': ({ requestID, reply }) => say.answer(requestID, reply === 'reject' ? 'denied' : 'granted'),
  'question.replied': ({ requestID }) => say.answer(requestID, 'answered'),
  'question.rejected': ({ requestID }) => say.answer(requestID, 'denied'),
  ...ignored(
    'session.idle session.diff session.deleted session.compacted session.next.* message.removed message.part.removed',
  ),
};

/** Other families of events tell of files, terminals and the like. */
const OF_RUNS = /^(session|message|permission|question)\./;

export const readEvent = (type: string, properties: Loose<Properties>, session: Session): Facts =>
  OF_RUNS.test(type) ? read(EVENTS, type, properties, session) : guess(type, properties);
