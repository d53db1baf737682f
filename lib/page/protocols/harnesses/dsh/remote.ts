// DeepSeek Harness from 0.1.2: one socket of numbered streams. Written from its source, and not checked against the real thing.
// The page follows the log of each session that it opens. Of the others it hears only whether they are running.
import type { Link, Listener } from '../../protocol';
import { readEntry, readHistory, type Chunk, type Entry } from './log';
import { adopt, type Questions, type Summary } from './sessions';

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

export function listenRemote(link: Link, questions: Questions): Listener {
  const followed = new Map<string | undefined, string>();

  function unfollow(streamId: string | undefined): void {
    const session = followed.get(streamId);
    followed.delete(streamId);
    if (session) link.run(session).leave();
  }

  function hear(event: string | undefined, [subject, isRunning]: unknown[]): void {
    if (event === 'api-session/added') adopt(link, subject as Summary);
    if (typeof subject !== 'string' || [...followed.values()].includes(subject)) return;
    const run = link.run(subject);
    if (event === 'api-session/status' && isRunning) run.start();
    else if (event === 'api-session/status') run.end(undefined);
    if (event === 'api-session/error') run.end('error');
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
      const { type, streamId, value = {} } = frame.json<Item>() ?? {};
      if (type !== 'item') return unfollow(streamId);
      const session = followed.get(streamId);
      if (!session) {
        const { event, eventId = '', agentId, args = [] } = frame.json<HostEvent>()?.value ?? {};
        // The answer is not on this socket: the result of the call that asks ends the question.
        return event === 'user-questions/request' && agentId
          ? questions.ask(link.run(agentId), eventId)
          : hear(event, args);
      }
      const run = link.run(session);
      if (value.records) {
        readHistory(link, run, value.records);
        return questions.repeat(run);
      }
      // From 0.1.3, the model's chunks come beside the log instead of in it.
      const { time, chunk } = value.frame ?? {};
      if (chunk || value.event)
        readEntry(link, run, chunk ? { event: { type: 'assistant/chunk', time, data: { chunk } } } : value);
    },
  };
}
