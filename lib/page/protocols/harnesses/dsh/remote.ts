// DeepSeek Harness from 0.1.2: one socket of numbered streams. Written from its source up to 0.1.7, and not checked against
// the real thing. The page follows the log of each session that it opens. Of the others it hears only whether they are
// running, and whether they wait for the user.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import type { Listener } from '../../protocol';
import { readChunk, readPacked, type Chunk, type Packed } from './chunks';
import { openIn, readEntry, readHistory, type Entry } from './log';
import { adopt, questionIn, type Memory, type Summary } from './sessions';

interface Opening {
  type: string;
  streamId: string;
  endpoint: string;
  payload: { args: { request: { address: Summary & { kind: string; childSessionId: string } } } };
}

/** An item of a session's stream: its history first, and then events and the chunks of replies. */
interface Followed extends Entry {
  records: Entry[];
  assistantStream: { activeAttempt: { stream: Packed[] } };
  frame: { time: number; chunk: Chunk };
}

/** An item of the stream that tells of all sessions. */
interface HostEvent {
  type: string;
  event: string;
  eventId: string;
  agentId: string;
  args: unknown[];
}

interface Item<Value> {
  type: string;
  streamId: string;
  value: Value;
}

const NEEDS: Record<string, 'approval' | 'question' | undefined> = {
  'approval/request': 'approval',
  'user-questions/request': 'question',
};

export function listenRemote(memory: Memory): Listener {
  /** Sessions, by the ids of their streams and of their open requests to the user. */
  const followed = new Map<string | undefined, string>();
  const requests = new Map<string, string>();
  /** The sessions whose reply has been heard as it was written, so that its packed copy says nothing new. */
  const streamed = new Set<string>();
  /** Whether the log has named a session's turn, since the host last said that it began or ceased to run. */
  const isNamed = new Map<string, boolean>();
  const isFollowed = (session: string): boolean => [...followed.values()].includes(session);
  const ANSWERED = say.answer(undefined, 'answered', { vague: true });

  function unfollow(streamId: string | undefined): Facts {
    const session = followed.get(streamId);
    followed.delete(streamId);
    return !!session && !isFollowed(session) && say.about({ session }, say.SET_ASIDE);
  }

  function readRequest(session: string, id: string, need: 'approval' | 'question'): Facts {
    // The log has approvals, but not questions. The result of the call that asks one is what ends it.
    if (isFollowed(session))
      return need === 'question' && memory.questions.set(session, id) && questionIn(memory, session);
    requests.set(id, session);
    isNamed.set(session, isNamed.get(session) ?? false);
    return say.about({ session }, say.ask(undefined, { vague: true, question: need === 'question' }), say.SUMMARISED);
  }

  function readHost({
    type,
    event = '',
    eventId = '',
    agentId,
    args: [session, isRunning] = [],
  }: Loose<HostEvent>): Facts {
    const [need, asker] = [NEEDS[event], requests.get(eventId)];
    if (need && agentId) return readRequest(agentId, eventId, need);
    if (type === 'cancel' && requests.delete(eventId)) return say.about({ session: asker }, ANSWERED);
    if (event === 'api-session/added') return adopt(session as Summary);
    if (typeof session !== 'string' || isFollowed(session)) return undefined;
    if (event !== 'api-session/status')
      return event === 'api-session/error' && say.about({ session }, say.end('error'));
    isNamed.set(session, false);
    return say.about({ session }, isRunning ? [say.START, say.SUMMARISED] : say.end());
  }

  function* readFollowed(
    session: string,
    { records, assistantStream, frame, event }: Loose<Followed>,
  ): Iterable<Facts> {
    if (records) {
      // A session stays "running" from one queued turn to the next. The end of an earlier one must not end its run.
      if (isNamed.get(session) === false) yield say.name(openIn(records)?.data?.turn?.toString());
      isNamed.set(session, true);
      yield [
        readHistory(records, memory),
        readPacked(assistantStream?.activeAttempt?.stream),
        questionIn(memory, session),
      ];
    } else if (frame?.chunk) {
      streamed.add(session);
      yield say.at(frame.time, readChunk(frame.chunk));
    } else if (event) {
      const isRepeat = event.data?.stream && streamed.delete(session);
      yield readEntry({ event: isRepeat ? { ...event, data: { ...event.data, stream: [] } } : event }, memory);
      // A question that was open before the page followed the session ends with its call.
      if (event.type === 'tool/result') yield (memory.questions.delete(session), ANSWERED);
    }
  }

  return {
    *sent(frame): Iterable<Facts> {
      const { type, streamId, endpoint, payload } = frame.json<Opening>() ?? {};
      if (type === 'cancel') yield unfollow(streamId);
      if (type === 'open' && endpoint) yield say.feed();
      const address = endpoint === 'session/follow' ? payload?.args?.request?.address : undefined;
      const session = address?.childSessionId ?? address?.sessionId;
      if (!session) return;
      followed.set(streamId, session);
      yield [adopt({ ...address, sessionId: session, origin: address?.kind }), say.about({ session }, say.VIEW)];
    },
    received(frame) {
      const { type, streamId, value = {} } = frame.json<Item<Followed>>() ?? {};
      if (type !== 'item') return unfollow(streamId);
      const session = followed.get(streamId);
      return session
        ? say.about({ session }, readFollowed(session, value))
        : readHost(frame.json<Item<HostEvent>>()?.value ?? {});
    },
  };
}
