// The path of a tab, in Node: the tap's buffer, the decoders, validation, the tracker and its timers, and history.
import { validSignal } from '../content/sessions/validate';
import { expireWaits } from '../content/sessions/waits';
import { Tracker } from '../model/fold/tracker';
import type { Stamped } from '../model/signal';
import { statusAt, statusOf } from '../model/status';
import { timelineOf, type Timeline } from '../model/timeline';
import type { Notice } from '../page/network/connection';
import { createDeferredRouter } from '../page/network/deferred-router';
import { PROTOCOLS } from '../page/protocols';
import { createDecoders } from '../page/decoding/last-resort';
import { sessionsOf } from './history';
import { createPlayer } from './network';
import type { Trace } from './trace';

const FALLBACK_ORIGIN = 'http://localhost';

/** The timeline that a trace gives. A run that the trace leaves open stays `running`. */
export function replay(trace: Trace): Timeline {
  return timelineOf(sessionsOf(originOf(trace), play(trace).signals));
}

function originOf({ lines }: Trace): string {
  const first = lines.find(({ event }) => event === 'navigate') ?? lines.find(({ event }) => event === 'open');
  const url = first && 'url' in first ? URL.parse(first.url.replace(/^ws/, 'http')) : undefined;
  return url?.origin ?? FALLBACK_ORIGIN;
}

/** What a tab would hold after a trace. */
export interface Played {
  tracker: Tracker;
  /** Those that it sent to history. */
  signals: Stamped[];
  notices: Notice[];
  /** What decoders threw. */
  faults: unknown[];
}

/** A tab that has yet to hear its trace. */
export interface Tab extends Played {
  /** Plays the lines, and runs the timers, that are due `t` ms into the trace. */
  playUntil(t: number): void;
}

/** `page` names the page load, and `onStart` is given its tracker before the first line. */
export function play(
  trace: Trace,
  page = 'page',
  onStart = (tracker: Tracker): void => tracker.resume([]),
  protocols = PROTOCOLS,
): Played {
  const { playUntil, ...played } = openTab(trace, page, protocols);
  const { tracker } = played;
  const lastMs = trace.lines.reduce((latest, { t }) => Math.max(latest, t), 0);
  const now = Math.round(trace.startedAt + lastMs);
  onStart(tracker);
  playUntil(lastMs);

  // The page made no more requests, so a run that may have ended has. So has one whose server's keepalives stopped.
  for (const state of Array.from(tracker.sessions.values())) {
    const { id: session, protocol, run } = state;
    const isSilent = run && !run.lost && statusAt(statusOf(state), now).state === 'disconnected';
    if (run?.wait?.outcome || isSilent) tracker.take({ type: 'lost', session, protocol, replayed: true }, now);
  }
  return played;
}

export function openTab(trace: Trace, page: string, protocols = PROTOCOLS): Tab {
  const played: Played = {
    tracker: new Tracker(page, (signal) => played.signals.push(signal)),
    signals: [],
    notices: [],
    faults: [],
  };
  const { tracker, notices } = played;
  let now = trace.startedAt;
  let hasMatch = false;

  const timers = new Set<{ action(): void; at: number }>();
  expireWaits(tracker, (action, at) => {
    const timer = { action, at };
    timers.add(timer);
    return () => timers.delete(timer);
  });
  function waitUntil(t: number): void {
    const time = Math.max(now, Math.round(trace.startedAt + t));
    for (const timer of [...timers].sort((a, b) => a.at - b.at))
      if (timer.at <= time && timers.delete(timer)) timer.action();
    now = time;
  }

  const { route, attach } = createDeferredRouter({
    pageSession: page,
    now: () => now,
    fault: (error) => played.faults.push(error),
    notice(notice) {
      hasMatch ||= notice.notice === 'match';
      notices.push(notice);
    },
    signal(message) {
      const signal = validSignal(JSON.parse(JSON.stringify(message)));
      if (signal) tracker.take(signal, now - ((message as { lateMs?: number }).lateMs ?? 0));
    },
  });

  let address = '';
  const storage = new Map<unknown, string | undefined>();
  const pageState = { address: () => address, stored: (key: string) => storage.get(key) };

  const playLine = createPlayer(trace, originOf(trace), route);
  let next = 0;
  function playUntil(t: number): void {
    for (let line; (line = trace.lines[next]) && line.t <= t; next++) {
      waitUntil(line.t);
      if (line.event === 'navigate') address = line.url;
      if (line.event === 'storage') storage.set(line.key, line.value ?? undefined);
      playLine(line);
      if (hasMatch) attach((host) => createDecoders(protocols, host, pageState));
    }
    if (Math.round(trace.startedAt + t) > now) waitUntil(t);
  }
  return { ...played, playUntil };
}
