// A connection that carries an agent's own messages, on any transport and in any envelope.
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { unwrap } from '../../framing/envelope';
import type { Frame } from '../../framing/frame';
import { isStreamType } from '../../network/connection';
import { isPost, type Link, type Listener } from '../protocol';

/** What a feed tells this soon after it opens, in a burst this long, is what happened before. */
const BACKLOG_MS = { after: 1000, lasts: 200 };
const LONGEST_TOKEN = 2000;

export interface Format<Message> {
  /** Matches once in each message. A connection's frames are not parsed until one has matched. */
  mark: RegExp;
  /** Matches in a token. Two are alike if the groups are. */
  token: RegExp;
  isMessage(value: Message, label?: string): unknown;
  endsTurn(message: Message): unknown;
  sent(message: Message): Facts;
  received(message: Message, context: { label?: string; isOld: boolean }): Facts;
  /** Looks at all that the page sends, for what a UI says in words of its own. */
  overheard?(frame: Frame): Facts;
}

/** Addresses facts to a session, and makes the connection that session's. */
export type Tell = (session: string, ...facts: Facts[]) => Facts;

export function carry<Message>(link: Link, formatFor: (tell: Tell) => Format<Message>): Listener | undefined {
  if (link.via === 'event') return undefined;
  const sessions = new Set<string>();
  let roleOf = isPost(link) ? say.speaksOf : say.feed;
  let isOurs = false;
  let backlogUntil: number | undefined = isPost(link) ? 0 : undefined;
  let isDownload = false;

  const format = formatFor((session, ...facts) => {
    const isBack = roleOf === say.feed && !sessions.has(session);
    isOurs = true;
    sessions.add(session);
    return say.about({ session }, roleOf(session), isBack && say.BACK, facts);
  });
  const marks = new RegExp(format.mark, 'g');
  const messagesIn = ({ text, name }: Frame) =>
    isOurs || format.mark.test(text) ? [...unwrap(text, format.isMessage, name)] : [];

  return {
    tokens: (text) =>
      text.length < LONGEST_TOKEN && text.match(marks)?.length === 1
        ? format.token.exec(text)?.slice(1).join()
        : undefined,
    *sent(frame) {
      for (const { message } of messagesIn(frame)) yield format.sent(message);
      if (isOurs) backlogUntil ??= 0;
      yield format.overheard?.(frame);
    },
    head({ type, header }) {
      // A poll of socket.io is over at once, which is no loss of contact.
      if (link.url.searchParams.has('EIO')) return void ([roleOf, backlogUntil] = [say.speaksOf, 0]);
      // A file, or a whole body, may be anybody's log.
      const isStream = isPost(link)
        ? isStreamType(type) || type.includes('text/plain')
        : isStreamType(type) && !header('content-length');
      if (isStream && isPost(link)) roleOf = say.reply;
      isDownload = !type.includes('event-stream');
      return isOurs ? [...sessions].map(roleOf) : !isStream && say.RELEASE;
    },
    // Agents in the background go unheard once the reply has ended.
    closed: (how) =>
      roleOf === say.reply && how === 'ended' && [...sessions].map((session) => say.about({ session }, say.end())),
    *received(frame) {
      const found = messagesIn(frame);
      if (found.length === 0) return;
      const age = link.age();
      backlogUntil ??= age < BACKLOG_MS.after || isDownload ? age + BACKLOG_MS.lasts : 0;
      // Of a history, only the turn that is still open matters.
      const past = found.findLastIndex(({ message, isHistory }) => isHistory && format.endsTurn(message));
      for (const { message, label, isHistory } of found.slice(past + 1)) {
        const isOld = isHistory || age < backlogUntil;
        yield say.about({ replayed: isOld || undefined }, format.received(message, { label, isOld }));
      }
    },
  };
}
