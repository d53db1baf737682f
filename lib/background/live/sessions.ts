// The sessions that open tabs show now, as one list.
import { familiesOf } from '../../model/family';
import type { Presence, SessionReport } from '../../model/presence';
import { statusAt } from '../../model/status';
import { sessionKey } from '../../storage/history/database';

/** Most urgent first. `lost` is a run out of contact; `idle` follows a run that was stopped or whose end was not seen. */
export const URGENCIES = ['needsYou', 'failed', 'lost', 'finished', 'working', 'idle'] as const;
export type Urgency = (typeof URGENCIES)[number];

export interface LiveSession extends SessionReport {
  /** Its key in history. */
  key: string;
  origin: string;
  urgency: Urgency;
  /** The best tab to go to: one that has it on screen, if any does. */
  tabId: number;
  /** That tab has it on screen, so the tab's title is about it. */
  isOnScreen: boolean;
  /** The user is looking at it. */
  isInView: boolean;
  /** Its subagents at every depth. */
  subagents: SessionReport[];
}

interface Sighting {
  report: SessionReport;
  presence: Presence;
}

/** Each session once, however many tabs show it, with subagents folded into their parent. Most urgent first. */
export function liveSessions(presences: Presence[], now = Date.now()): LiveSession[] {
  const all = presences.flatMap((presence) => presence.sessions.map((report) => ({ report, presence })));
  const byKey = Map.groupBy(all, ({ report, presence }) => sessionKey({ origin: presence.origin, id: report.id }));
  const newest = [...byKey.values()].map((sightings) => sightings.reduce((a, b) => (isNewer(b, a) ? b : a)));
  const members = newest.map((each) => ({ ...each, ...each.report, origin: each.presence.origin }));

  return familiesOf(members)
    .map((family): LiveSession => {
      const root = family[0]!;
      const key = sessionKey(root);
      const subagents = family.slice(1).map(({ report }) => report);
      const status = familyStatus(root.report, subagents, now);
      const ids = new Set(family.map(({ report }) => report.id));
      const frames = byKey.get(key)!.map(({ presence }) => presence);
      const showing = frames.filter(({ onScreen }) => onScreen !== undefined && ids.has(onScreen));
      const inView = showing.find(({ isInView }) => isInView);
      const { tabId, origin } = inView ?? showing[0] ?? root.presence;
      const session = { ...root.report, status };
      const place = { tabId, isOnScreen: showing.length > 0, isInView: inView !== undefined };
      return { ...session, ...place, key, origin, subagents, urgency: urgencyOf(session) };
    })
    .sort((a, b) => URGENCIES.indexOf(a.urgency) - URGENCIES.indexOf(b.urgency) || beganAt(b) - beganAt(a));
}

function beganAt({ startedAt, last }: SessionReport): number {
  return startedAt ?? last?.startedAt ?? 0;
}

/** A tab that lost contact, or missed a run, knows less than one that heard more lately. */
function isNewer(a: Sighting, b: Sighting): boolean {
  const heardAt = ({ status, startedAt = 0, last }: SessionReport): number =>
    Math.max(status.activeAt ?? startedAt, last ? last.startedAt + last.durationMs : 0);
  const [ours, theirs] = [a, b].map(({ report }) => (report.startedAt === undefined ? report.last : undefined));
  // Tabs hear one ending moments apart, and only the one that sent the prompt saw the run begin.
  const [ourEnd, theirEnd] = [heardAt(a.report), heardAt(b.report)];
  const isSameRun = ours && ours.outcome === theirs?.outcome && ours.startedAt < theirEnd && theirs.startedAt < ourEnd;
  return isSameRun ? ours.startedAt < theirs.startedAt : ourEnd > theirEnd;
}

/** A subagent's question outranks all else, and its work shows once its parent has stopped. */
function familyStatus(root: SessionReport, subagents: SessionReport[], now: number): SessionReport['status'] {
  const statuses = [root, ...subagents].map(({ status }) => statusAt(status, now));
  const own = statuses[0]!;
  const working = statuses.find(({ state }) => state !== 'idle' && state !== 'disconnected');
  return statuses.find(({ state }) => state === 'approval') ?? (own.state === 'idle' ? (working ?? own) : own);
}

function urgencyOf({ status, last }: SessionReport): Urgency {
  if (status.state === 'approval') return 'needsYou';
  if (status.state === 'disconnected') return 'lost';
  if (status.state !== 'idle') return 'working';
  return last?.outcome === 'failed' ? 'failed' : last?.outcome === 'completed' ? 'finished' : 'idle';
}
