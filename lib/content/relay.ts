// The one script that every page loads beside the tap. It holds what the tap says, and only then asks for our other
// scripts.
import browser from 'webextension-polyfill';
import { parseJson } from '../model/json';
import type { Inference } from './inference/submissions';
import { TRAFFIC_LIMITS } from '../model/limits';
import type { Notices } from '../model/presence';
import type { Addressed } from '../model/signal';
import { isSiteOn, watchSome } from '../storage/settings';
import { EVENTS } from '../model/page-events';
import { createClock, type Clock } from './clock';
import { loadScripts } from '../messaging/load';

export interface Subscriber {
  /** `message` has not been validated. */
  signal(message: unknown, at: number): void;
  /** A signal from the tap, and a notice. */
  decoded(message: Record<string, unknown>, at: number): void;
  notice(message: Record<string, unknown>, at: number): void;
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
  /** Set by the inference script. */
  inference?: Inference;
  /** Hears the tap's signals too. */
  onDecoded?: Inference['hear'];
  /** Takes a signal, whether it is inferred or the tap's. */
  take(signal: Addressed, at: number): void;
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

/** Characters of an event's JSON: far more than any real signal has. */
const LONGEST_DETAIL = 20_000;
/** Loading is retried because the background can be stopped midway, but some frames can never be injected. */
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

  watchSome(
    { sites: {} },
    (settings) => {
      if (!isSiteOn(settings, location.origin)) site.abort();
      else if (site.signal.aborted && globalThis.waitlight?.lifetime.aborted) start();
      dispatchEvent(new Event(EVENTS.power));
    },
    script.signal,
  );
}

function createRelay(lifetime: AbortSignal, script: AbortController): Relay {
  const notices: Notices = {};
  const held: ((to: Subscriber) => void)[] = [];
  let subscriber: Subscriber | undefined;
  let isLoading = false;
  let second = { begun: 0, signals: 0 };

  const relay: Relay = {
    source: Math.random().toString(36).slice(2),
    ...createClock(),
    lifetime,
    isLate: document.readyState !== 'loading' || document.scripts.length > 0,
    notices,
    take: (signal, at) => deliver((to) => to.signal(signal, at)),
    subscribe(to) {
      subscriber = to;
      held.splice(0).forEach(deliver);
    },
    isConnected() {
      if (!browser.runtime?.id) script.abort();
      return !lifetime.aborted;
    },
  };

  function deliver(send: (to: Subscriber) => void): void {
    if (subscriber) send(subscriber);
    else if (held.length < TRAFFIC_LIMITS.backlog) held.push(send);
    else notices.backlog = true;
    if (!isLoading) askToLoad(LOAD_TRIES);
  }

  function askToLoad(tries: number): void {
    isLoading = tries > 0 && relay.isConnected();
    if (isLoading) loadScripts('overlay').catch(() => setTimeout(askToLoad, LOAD_RETRY_MS, tries - 1));
  }

  function hear(name: string, kind: 'decoded' | 'notice'): void {
    const onEvent = (event: Event): void => {
      const at = relay.now();
      if (at - second.begun >= 1000) {
        // The second starts when this task ends, so one burst counts as one, however slow the machine.
        second = { begun: Infinity, signals: 0 };
        queueMicrotask(() => (second.begun = relay.now()));
      }
      if (second.signals++ === TRAFFIC_LIMITS.signalsPerSecond) {
        notices.flooded = true;
        // This also asks for the decoders, in case the one request for them is among what is dropped.
        deliver((to) => to.gap(at));
      }
      if (second.signals > TRAFFIC_LIMITS.signalsPerSecond) return;
      const { detail } = event as CustomEvent<unknown>;
      if (typeof detail !== 'string') return;
      // Only a name or an id can make a signal this long.
      if (detail.length > LONGEST_DETAIL) return void (notices.name = true);
      const message = parseJson<Record<string, unknown>>(detail);
      if (message && relay.isConnected()) deliver((to) => to[kind](message, at));
    };
    addEventListener(name, onEvent, { signal: lifetime });
  }

  hear(EVENTS.signal, 'decoded');
  hear(EVENTS.notice, 'notice');
  return relay;
}
