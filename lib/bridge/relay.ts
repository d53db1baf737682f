// The only part of ours that every page loads beside the tap. It holds what the tap says, and asks for the rest of our
// scripts only when there may be an agent to show.
import browser from 'webextension-polyfill';
import { parseJson } from '../framing/frame';
import { LIMITS } from '../run/limits';
import { isSiteOn, watchSettings } from '../settings';
import { EVENTS } from './channel';
import { createClock } from './clock';
import { ask } from './messages';

/** Shared with the overlay script and the popup through the isolated world's global, which the page cannot see. */
export interface Relay {
  /** Names this page load. */
  readonly source: string;
  now(): number;
  /** Aborted when the site is turned off, or this copy of the extension has been replaced. */
  readonly lifetime: AbortSignal;
  /** The page was running before this began, so the tap may have missed connections that are still open. */
  readonly isLate: boolean;
  /** What the tap has noticed on this page. */
  readonly notices: { protocol?: string; unrecognised?: boolean; oversize?: boolean; flooded?: boolean };
  /** Asks for the decoders and the overlay script, once. */
  load(): void;
  /** Hands over the signals held so far, and all later ones. They are not validated yet. */
  subscribe(listener: (signal: unknown, at: number) => void): void;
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

  watchSettings((settings) => {
    const isOn = isSiteOn(settings, location.origin);
    dispatchEvent(new CustomEvent(EVENTS.power, { detail: isOn ? 'on' : 'off' }));
    if (!isOn) site.abort();
    else if (site.signal.aborted && globalThis.waitlight?.lifetime.aborted) start();
  }, script.signal);
}

function createRelay(lifetime: AbortSignal, script: AbortController): Relay {
  const now = createClock();
  const held: [unknown, number][] = [];
  let deliver = (signal: unknown, at: number): void => {
    if (held.length < LIMITS.signalsPerSecond) held.push([signal, at]);
    relay.load();
  };
  let isLoading = false;
  let second = { from: 0, signals: 0 };

  const relay: Relay = {
    source: Math.random().toString(36).slice(2),
    now,
    lifetime,
    isLate: document.readyState !== 'loading' || document.scripts.length > 0,
    notices: {},
    load() {
      if (isLoading || !relay.isConnected()) return;
      isLoading = true;
      ask('load').catch(() => (isLoading = false));
    },
    subscribe(listener) {
      deliver = listener;
      for (const [signal, at] of held.splice(0)) listener(signal, at);
    },
    isConnected() {
      if (!browser.runtime?.id) script.abort();
      return !lifetime.aborted;
    },
  };

  function hear(name: string, listener: (message: Record<string, unknown>, at: number) => void): void {
    const onEvent = (event: Event): void => {
      const at = now();
      if (at - second.from >= 1000) second = { from: at, signals: 0 };
      if (++second.signals > LIMITS.signalsPerSecond) return void (relay.notices.flooded = true);
      const { detail } = event as CustomEvent<unknown>;
      const message =
        typeof detail === 'string' && detail.length <= LONGEST_DETAIL && parseJson<Record<string, unknown>>(detail);
      if (message && relay.isConnected()) listener(message, at);
    };
    addEventListener(name, onEvent, { signal: lifetime });
  }

  hear(EVENTS.signal, (signal, at) => {
    const lateMs = Math.min(Math.max(Math.round(Number(signal.lateMs)) || 0, 0), LONGEST_DELAY_MS);
    deliver(signal, at - lateMs);
  });
  hear(EVENTS.notice, ({ notice, protocol }) => {
    if (notice === 'scent') relay.load();
    if (notice === 'unrecognised' || notice === 'oversize') relay.notices[notice] = true;
    if (notice !== 'recognised' || typeof protocol !== 'string') return;
    relay.notices.protocol = protocol.slice(0, 32);
    relay.load();
  });
  return relay;
}
