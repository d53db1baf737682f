// The sessions that open tabs show now, as one list.
import { familiesOf } from '../../model/family';
import type { Presence, SessionReport } from '../../model/presence';
import { statusAt } from '../../model/status';
import { sessionKey } from '../../storage/history/database';

/** Most urgent first. `lost` is a run that is out of contact, or whose end was not seen. `idle` follows a stop. */
export const URGENCIES = ['needsYou', 'failed', 'lost', 'finished', 'working', 'idle'] as const;
export type Urgency = (typeof URGENCIES)[number];

/** A frame that reports a session or one of its subagents. */
export interface SessionFrame {
  tabId: number;
  frameId: number;
  /** It has the session, or one of its subagents, on screen. */
  isOnScreen: boolean;
  isAsleep?: boolean;
  toolbarAt?: number;
}

export interface LiveSession extends SessionReport {
  /** Its key in history. */
  key: string;
  origin: string;
  urgency: Urgency;
  /** The best tab to go to: one that has it on screen, if any does. */
  tabId: number;
  /** That tab has it on screen, so the tab's title is about it. */
  isOnScreen: boolean;
  /** The best one to go to is first. */
  frames: SessionFrame[];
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
      const frames = framesOf(family.flatMap((member) => byKey.get(sessionKey(member))!));
      const session = { ...root.report, status };
      const { tabId, isOnScreen } = frames[0]!;
      const { origin } = root;
      return { ...session, key, origin, tabId, isOnScreen, frames, subagents, urgency: urgencyOf(session) };
    })
    .sort((a, b) => URGENCIES.indexOf(a.urgency) - URGENCIES.indexOf(b.urgency) || beganAt(b) - beganAt(a));
}

/** A frame that knows of an open question is the best, then one that has the session on screen, then one that is awake. */
function framesOf(family: Sighting[]): SessionFrame[] {
  const ids = new Set(family.map(({ report }) => report.id));
  return [...Map.groupBy(family, ({ presence }) => presence)]
    .map(([{ tabId, frameId, onScreen, isAsleep, isCrashed, toolbarAt }, own]) => {
      const isOnScreen = onScreen !== undefined && ids.has(onScreen);
      const isAsking = own.some(({ report }) => report.status.state === 'approval');
      const merit = 4 * Number(isAsking) + 2 * Number(isOnScreen) + Number(!isAsleep && !isCrashed);
      return { frame: { tabId, frameId, isOnScreen, isAsleep, toolbarAt }, merit };
    })
    .sort((a, b) => b.merit - a.merit)
    .map(({ frame }) => frame);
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

function urgencyOf({ status, startedAt, last }: SessionReport): Urgency {
  if (status.state === 'approval') return 'needsYou';
  if (status.state === 'disconnected' || status.isUnheard) return 'lost';
  if (status.state !== 'idle') return 'working';
  // Reading the DOM often misses an ending, so there that is no sign of trouble.
  if (last?.outcome === 'unknown' && !last.inferred && startedAt === undefined) return 'lost';
  return last?.outcome === 'failed' ? 'failed' : last?.outcome === 'completed' ? 'finished' : 'idle';
}
