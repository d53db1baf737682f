// DeepSeek Harness from 0.1.2: one socket of numbered streams. Written from its source, and not checked against the real thing.
// The page follows the log of each session that it opens. Of the others it hears only whether they are running.
import type { Sessions, Summary } from '.';
import { ask, readEntry, readHistory, type Chunk, type Entry } from './log';
import type { Link, Listener } from '../../protocol';

interface Opening {
  type: string;
  streamId: string;
  endpoint: string;
  payload: { args: { request: { address: Summary & { kind: string; childSessionId: string } } } };
}

interface Item {
  type: string;
  streamId: string;
  value: Entry & { type: string; records: Entry[]; frame: { time: number; chunk: Chunk } };
}

interface HostEvent {
  value: { event: string; eventId: string; agentId: string; args: unknown[] };
}

export function listenRemote(link: Link, sessions: Sessions): Listener {
  const followed = new Map<string | undefined, string>();

  function unfollow(streamId: string | undefined): void {
    const session = followed.get(streamId);
    followed.delete(streamId);
    if (session) link.emit(session, { type: 'lost' });
  }

  function hear(event: string | undefined, [subject, isRunning]: unknown[]): void {
    if (event === 'api-session/added') sessions.adopt(subject as Summary);
    if (typeof subject !== 'string' || [...followed.values()].includes(subject)) return;
    const [, emit] = sessions.open(subject);
    if (event === 'api-session/status') emit(isRunning ? { type: 'start' } : { type: 'end', outcome: 'unknown' });
    if (event === 'api-session/error') emit({ type: 'end', outcome: 'failed' });
  }

  return {
    sent(frame) {
      const { type, streamId, endpoint, payload } = frame.json<Opening>() ?? {};
      if (type === 'cancel') unfollow(streamId);
      if (type === 'open' && endpoint) link.claim();
      const address = endpoint === 'session/follow' ? payload?.args?.request?.address : undefined;
      const sessionId = address?.childSessionId ?? address?.sessionId;
      if (!sessionId) return;
      followed.set(streamId, sessionId);
      sessions.adopt({ ...address, sessionId, origin: address?.kind });
      link.emit(sessionId, { type: 'view' });
    },
    received(frame) {
      const { type, streamId, value = {} } = frame.json<Item>() ?? {};
      if (type !== 'item') return unfollow(streamId);
      const session = followed.get(streamId);
      if (!session) {
        const { event, eventId = '', agentId, args = [] } = frame.json<HostEvent>()?.value ?? {};
        if (event !== 'user-questions/request' || !agentId) return hear(event, args);
        const [log, emit] = sessions.open(agentId);
        // The answer is not on this socket: the result of the call that asks ends the question.
        if (log.call) ask(log, eventId, emit);
        else log.question = eventId;
        return;
      }
      const [log, emit] = sessions.open(session);
      if (value.records) return readHistory(log, value.records, emit);
      // From 0.1.3, the model's chunks come beside the log instead of in it.
      const { time, chunk } = value.frame ?? {};
      readEntry(log, chunk ? { event: { type: 'assistant/chunk', time, data: { chunk } } } : value, emit);
    },
  };
}
