// DeepSeek Harness from 0.1.2: one socket of numbered streams. Written from its source up to 0.1.7, and not checked against
// the real thing. The page follows the log of each session that it opens. Of the others it hears only whether they are
// running, and whether they wait for the user.
import type { Loose } from '../../../../model/json';
import type { Link, Listener } from '../../protocol';
import { readChunk, readPacked, type Chunk, type Packed } from './chunks';
import { openIn, readEntry, readHistory, type Entry } from './log';
import { adopt, type Questions, type Summary } from './sessions';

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

export function listenRemote(link: Link, questions: Questions): Listener {
  /** Sessions, by the ids of their streams and of their open requests to the user. */
  const followed = new Map<string | undefined, string>();
  const requests = new Map<string, string>();
  /** The sessions whose reply has been heard as it was written, so that its packed copy says nothing new. */
  const streamed = new Set<string>();
  /** The sessions whose run began while the page did not follow them, so that its turn is not known. */
  const unnamed = new Set<string>();
  const isFollowed = (session: string): boolean => [...followed.values()].includes(session);

  function unfollow(streamId: string | undefined): void {
    const session = followed.get(streamId);
    followed.delete(streamId);
    if (session && !isFollowed(session)) link.run(session).leave();
  }

  function readRequest(session: string, id: string, need: 'approval' | 'question'): void {
    const run = link.run(session);
    // The log has approvals, but not questions. The result of the call that asks one is what ends it.
    if (isFollowed(session)) return need === 'question' ? questions.ask(run, id) : undefined;
    requests.set(id, session);
    if (!run.isOpen) unnamed.add(run.start({ joined: true }).id);
    run.needsUser(need);
  }

  function readHost({
    type,
    event = '',
    eventId = '',
    agentId,
    args: [subject, isRunning] = [],
  }: Loose<HostEvent>): void {
    const [need, asker] = [NEEDS[event], requests.get(eventId)];
    if (need && agentId) return readRequest(agentId, eventId, need);
    if (type === 'cancel' && asker && requests.delete(eventId)) return link.run(asker).needsUser(undefined);
    if (event === 'api-session/added') adopt(link, subject as Summary);
    if (typeof subject !== 'string' || isFollowed(subject)) return;
    const run = link.run(subject);
    if (event === 'api-session/status' && !run.isOpen) unnamed.add(subject);
    if (event === 'api-session/status' && isRunning) run.start();
    else if (event === 'api-session/status') run.end(undefined);
    if (event === 'api-session/error') run.end('error');
  }

  function readFollowed(session: string, { records, assistantStream, frame, event }: Loose<Followed>): void {
    const run = link.run(session);
    if (records) {
      // A session stays "running" from one queued turn to the next. The end of an earlier one must not end its run.
      if (unnamed.delete(session)) run.name(openIn(records)?.data?.turn?.toString());
      readHistory(link, run, records);
      readPacked(run, assistantStream?.activeAttempt?.stream);
      questions.repeat(run);
    } else if (frame?.chunk) {
      streamed.add(session);
      readChunk(run.with({ reportedAt: frame.time }), frame.chunk);
    } else if (event) {
      const isRepeat = event.data?.stream && streamed.delete(session);
      readEntry(link, run, { event: isRepeat ? { ...event, data: { ...event.data, stream: [] } } : event });
      // A question that was open before the page followed the session ends with its call.
      if (event.type === 'tool/result') run.needsUser(undefined);
    }
  }

  return {
    sent(frame) {
      const { type, streamId, endpoint, payload } = frame.json<Opening>() ?? {};
      if (type === 'cancel') unfollow(streamId);
      if (type === 'open' && endpoint) link.followAll();
      const address = endpoint === 'session/follow' ? payload?.args?.request?.address : undefined;
      const sessionId = address?.childSessionId ?? address?.sessionId;
      if (!sessionId) return;
      followed.set(streamId, sessionId);
      adopt(link, { ...address, sessionId, origin: address?.kind });
      link.run(sessionId).view();
    },
    received(frame) {
      const { type, streamId, value = {} } = frame.json<Item<Followed>>() ?? {};
      if (type !== 'item') return unfollow(streamId);
      const session = followed.get(streamId);
      if (session) readFollowed(session, value);
      else readHost(frame.json<Item<HostEvent>>()?.value ?? {});
    },
  };
}
