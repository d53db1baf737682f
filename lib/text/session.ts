// What a session is called.
import { INFERRED } from '../model/signal';
import { DESCRIPTORS } from '../page/protocols/descriptors';
import { t } from './i18n';
import { momentText } from './time';

/** A stored session has these, and so has a live one. */
export interface Nameable {
  protocol: string;
  name?: string;
  title?: string;
  model?: string;
  startedAt?: number;
  last?: { startedAt: number };
}

/** The user's name for a session, or else its tab's title, or else what tells it from others. */
export function sessionName(session: Nameable, tabTitle?: string): string {
  // Harnesses end a title with their own name, which every view has beside it.
  const [, subject, ending] = /^(.+) [—–|·-] (.+)$/.exec(tabTitle ?? session.title ?? '') ?? [];
  const isSigned = ending?.toLowerCase() === harnessName(session.protocol).toLowerCase();
  return session.name ?? (isSigned ? subject : (tabTitle ?? session.title)) ?? sessionFacts(session);
}

/** The harness or protocol that a session was read from, or that it was inferred. */
export function sourceName(protocol: string): string {
  return protocol === INFERRED ? t('source_inferred') : harnessName(protocol);
}

/** "opencode · gpt-5 · 14:05". */
export function sessionFacts({ protocol, model, startedAt, last }: Nameable): string {
  const at = startedAt ?? last?.startedAt;
  return [sourceName(protocol), model, at !== undefined && momentText(at)].filter(Boolean).join(' · ');
}

/** The line under a session's name: its site, and its facts unless they are its name. */
export function placeText(session: Nameable & { origin: string }, name: string): string {
  const facts = sessionFacts(session);
  return hostText(session.origin) + (facts === name ? '' : ` · ${facts}`);
}

/** "localhost:3080". */
export function hostText(origin: string): string {
  return origin.replace(/^https?:\/\//, '');
}

export function harnessName(protocol: string): string {
  return DESCRIPTORS[protocol]?.name ?? protocol;
}
