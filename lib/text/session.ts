// What a session is called.
import type { Title } from '../model/presence';
import { COMMON, INFERRED } from '../model/signal';
import { DESCRIPTORS } from '../page/protocols/descriptors';
import { t, type MessageKey } from './i18n';
import { momentText } from './time';

/** Protocols that are no product, so their names are ordinary words. */
const TRANSLATED = new Map<string, MessageKey>([
  [INFERRED, 'source_inferred'],
  [COMMON, 'source_common'],
  ['announce', 'source_pageEvents'],
  ['voice', 'source_voice'],
  ['step-stream', 'source_stepStream'],
  ['polled-trace', 'source_polledTrace'],
  ['status-board', 'source_statusBoard'],
]);

interface Facts {
  protocol: string;
  model?: string;
  startedAt?: number;
  last?: { startedAt: number };
}

/** A stored session has these, and so has a live one. */
export interface Nameable extends Facts {
  origin: string;
  id: string;
  name?: string;
  title?: string;
}

/**
 * The user's name for a session, or else its title. One with no title of its own leads with its time and a tag, which
 * differ between sessions and are short enough never to be cut off: "14:05 #3fa2 · opencode · gpt-5".
 */
export function sessionName(session: Nameable, seen?: Title): string {
  const title = seen?.text ?? session.title;
  if (session.name) return session.name;
  if (title && !seen?.isShared) return title;
  const lead = [startText(session), tagOf(session)].filter(Boolean).join(' ');
  return [lead, ...(title ? [title] : [sourceName(session.protocol), session.model])].filter(Boolean).join(' · ');
}

/** Sessions can begin in the same minute, and their ids are too long to show. */
function tagOf({ origin, id }: Nameable): string {
  const hash = [...`${origin} ${id}`].reduce((sum, letter) => (sum * 257 + letter.codePointAt(0)!) % 65_521, 0);
  // Ids often differ only in their last letter, and this spreads that over every digit.
  return `#${((hash * 40_503) % 65_521).toString(16).padStart(4, '0')}`;
}

function startText({ startedAt, last }: Facts): string | undefined {
  const at = startedAt ?? last?.startedAt;
  return at === undefined ? undefined : momentText(at);
}

/** The harness or protocol that a session was read from, or that it was inferred. */
export function sourceName(protocol: string): string {
  const key = TRANSLATED.get(protocol);
  return key ? t(key) : (DESCRIPTORS[protocol]?.name ?? protocol);
}

/** "opencode · gpt-5 · 14:05". */
export function sessionFacts(session: Facts): string {
  return [sourceName(session.protocol), session.model, startText(session)].filter(Boolean).join(' · ');
}

/** Those of a session's facts that its name does not give. */
export function otherFacts(session: Facts, name: string): string {
  const facts = [sourceName(session.protocol), session.model, startText(session)];
  return facts.filter((fact) => fact && !name.includes(fact)).join(' · ');
}

/** The line under a session's name: its site, and its other facts. */
export function placeText(session: Nameable, name: string): string {
  return [hostText(session.origin), otherFacts(session, name)].filter(Boolean).join(' · ');
}

/** "localhost:3080". */
export function hostText(origin: string): string {
  return origin.replace(/^https?:\/\//, '');
}
