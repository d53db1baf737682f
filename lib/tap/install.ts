import { EVENTS, post } from '../bridge/channel';
import { Frame } from '../framing/frame';
import type { Protocol } from '../protocols/protocol';
import { tapFetch } from './fetch';
import { createRouter, type Connection, type Router } from './router';
import { tapSockets } from './sockets';
import { tapStreams } from './streams';
import { quietly } from './wrap';
import { tapXhr } from './xhr';

/** Starts watching this page's traffic, unless a tap from before an update still does. */
export function installTap(protocols: Protocol[]): void {
  if (!dispatchEvent(new Event(EVENTS.probe, { cancelable: true }))) return;
  addEventListener(EVENTS.probe, (event) => event.preventDefault());

  let isOn = true;
  addEventListener(EVENTS.power, (event) => (isOn = (event as CustomEvent).detail === 'on'));

  const router = createRouter({
    protocols,
    pageSession: `page-${Math.random().toString(36).slice(2)}`,
    now: Date.now,
    signal: (signal) => post(EVENTS.signal, signal),
    notice: (notice) => post(EVENTS.notice, notice),
  });
  const route: Router = (opening) => (isOn ? router(opening) : undefined);
  for (const tap of [tapStreams, tapFetch, tapXhr, tapSockets, tapAnnouncements]) quietly(() => tap(route));
}

function tapAnnouncements(route: Router): void {
  let connection: Connection | undefined;
  const onEvent = (event: Event): void => {
    connection ??= route({ via: 'event', url: new URL(location.href), method: event.type });
    connection?.received(Frame.ofValue((event as CustomEvent).detail));
  };
  // Capturing hears the event on any element, whether or not it bubbles.
  addEventListener(EVENTS.announce, (event) => quietly(() => onEvent(event)), true);
}
