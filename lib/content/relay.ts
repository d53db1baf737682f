// The only part of ours that every page loads beside the tap. It holds what the tap says, and asks for the rest of our
// scripts only when there may be an agent to show.
import browser from 'webextension-polyfill';
import { parseJson } from '../model/json';
import type { Submission } from './inference/submissions';
import { LIMITS } from '../model/limits';
import type { Notices } from '../model/presence';
import type { Addressed } from '../model/signal';
import { isSiteOn, watchSettings } from '../storage/settings';
import { EVENTS } from '../model/page-events';
import { createClock, type Clock } from './clock';
import { loadScripts } from '../messaging/load';

export interface Subscriber {
  /** It is not validated yet. */
  signal(message: unknown, at: number): void;
  /** Signals are being dropped. */
  gap(at: number): void;
}

/** Shared with the overlay script and the popup through the isolated world's global, which the page cannot see. */
export interface Relay extends Clock {
  /** Names this page load. */
  readonly source: string;
  /** Aborted when the site is turned off, or this copy of the extension has been replaced. */
  readonly lifetime: AbortSignal;
  /** The page was running before this began, so the tap may have missed connections that are still open. */
  readonly isLate: boolean;
  /** What the tap has noticed on this page. */
  readonly notices: Notices;
  /** Aborted once a decoder has recognised the page's traffic. The network outranks the DOM. */
  readonly decoded: AbortSignal;
  /** Set by the inference script. */
  infer?(submission: Submission): void;
  /** Takes an inferred signal, which then goes the way of the tap's. */
  take(signal: Addressed, at: number): void;
  /** Asks for the decoders and the overlay script, once. */
  load(): void;
  /** Hands over the signals held so far, and all later ones. */
  subscribe(subscriber: Subscriber): void;
  /** Set by the overlay script, which is injected again if the background stopped before it could answer. */
  isStarted?: boolean;
  /** False, and ends the lifetime, once an update has cut this script off from the extension. */
  isConnected(): boolean;
}

declare global {
  var waitlight: Relay | undefined;
}

/** Far more than the JSON of any true signal. */
const LONGEST_DETAIL = 20_000;
/** Far more than the decoders take to arrive. */
const LONGEST_DELAY_MS = 60_000;
/** The background can be stopped while it injects. Some frames can never be injected. */
const LOAD_TRIES = 5;
const LOAD_RETRY_MS = 1000;

/** Keeps one relay running while the site is on. `onStart` is given each. */
export function runRelay(onStart?: (relay: Relay) => void): void {
  // Injected twice, as when a site is turned on while its page loads.
  if (globalThis.waitlight?.isConnected()) return;
  dispatchEvent(new Event(EVENTS.takeover));
  // Firefox ends the old scripts before they can tidy up, and a new overlay may be long in coming.
  document.querySelector('waitlight-overlay')?.remove();

  const script = new AbortController();
  let site: AbortController;
  function start(): void {
    site = new AbortController();
    globalThis.waitlight = createRelay(AbortSignal.any([script.signal, site.signal]), script);
    onStart?.(globalThis.waitlight);
  }
  start();
  // A page could send this event too, so it only prompts a check.
  addEventListener(EVENTS.takeover, () => browser.runtime?.id ?? script.abort(), { signal: script.signal });
  addEventListener(EVENTS.isOn, (event) => site.signal.aborted || event.preventDefault(), { signal: script.signal });

  watchSettings((settings) => {
    if (!isSiteOn(settings, location.origin)) site.abort();
    else if (site.signal.aborted && globalThis.waitlight?.lifetime.aborted) start();
    dispatchEvent(new Event(EVENTS.power));
  }, script.signal);
}

function createRelay(lifetime: AbortSignal, script: AbortController): Relay {
  const held: ((to: Subscriber) => void)[] = [];
  let deliver = (tell: (to: Subscriber) => void): void => {
    if (held.length < LIMITS.backlog) held.push(tell);
    else relay.notices.backlog = true;
    relay.load();
  };
  const decoded = new AbortController();
  let isLoading = false;
  let second = { from: 0, signals: 0 };

  const relay: Relay = {
    source: Math.random().toString(36).slice(2),
    ...createClock(),
    lifetime,
    isLate: document.readyState !== 'loading' || document.scripts.length > 0,
    notices: {},
    decoded: decoded.signal,
    take: (signal, at) => deliver((to) => to.signal(signal, at)),
    load() {
      if (!isLoading) askToLoad(LOAD_TRIES);
    },
    subscribe(subscriber) {
      deliver = (tell) => tell(subscriber);
      held.splice(0).forEach(deliver);
    },
    isConnected() {
      if (!browser.runtime?.id) script.abort();
      return !lifetime.aborted;
    },
  };

  function askToLoad(tries: number): void {
    isLoading = tries > 0 && relay.isConnected();
    if (isLoading) loadScripts('overlay').catch(() => setTimeout(askToLoad, LOAD_RETRY_MS, tries - 1));
  }

  function hear(name: string, listener: (message: Record<string, unknown>, at: number) => void): void {
    const onEvent = (event: Event): void => {
      const at = relay.now();
      if (at - second.from >= 1000) second = { from: at, signals: 0 };
      if (second.signals++ === LIMITS.signalsPerSecond) {
        relay.notices.flooded = true;
        // This also asks for the decoders, in case the one request for them is among what is dropped.
        deliver((to) => to.gap(at));
      }
      if (second.signals > LIMITS.signalsPerSecond) return;
      const { detail } = event as CustomEvent<unknown>;
      if (typeof detail !== 'string') return;
      // Only a name or an id can make a signal this long.
      if (detail.length > LONGEST_DETAIL) return void (relay.notices.name = true);
      const message = parseJson<Record<string, unknown>>(detail);
      if (message && relay.isConnected()) listener(message, at);
    };
    addEventListener(name, onEvent, { signal: lifetime });
  }

  hear(EVENTS.signal, (signal, at) => {
    const lateMs = Math.min(
      Math.max(Math.round(typeof signal.lateMs === 'number' ? signal.lateMs : 0), 0),
      LONGEST_DELAY_MS,
    );
    if (typeof signal.protocol === 'string') decoded.abort();
    deliver((to) => to.signal(signal, at - lateMs));
  });
  hear(EVENTS.notice, ({ notice, protocol }) => {
    if (notice === 'match') relay.load();
    if (notice === 'unrecognised' || notice === 'oversize') relay.notices[notice] = true;
    if (notice !== 'recognised' || typeof protocol !== 'string') return;
    relay.notices.protocol = protocol.slice(0, 32);
    decoded.abort();
    relay.load();
  });
  return relay;
}
