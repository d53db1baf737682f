import { EVENTS } from '../../model/page-events';
import { Frame } from '../framing/frame';
import { withHints } from './hints';
import type { Connection, Router } from './connection';
import { tapFetch } from './fetch';
import { createDeferredRouter } from './deferred-router';
import { post } from './post';
import { tapSockets } from './sockets';
import { quietly } from './wrap';
import { tapXhr } from './xhr';

/** Starts watching this page's traffic, unless a tap from before an update still does. */
export function installTap(): void {
  if (!dispatchEvent(new Event(EVENTS.probe, { cancelable: true }))) return;
  addEventListener(EVENTS.probe, (event) => event.preventDefault());

  const router = createDeferredRouter({
    pageSession: `page-${Math.random().toString(36).slice(2)}`,
    now: Date.now,
    signal: (signal) => post(EVENTS.signal, signal),
    notice: (notice) => post(EVENTS.notice, notice),
  });
  addEventListener(EVENTS.decoders, (event) => quietly(() => router.attach((event as CustomEvent).detail)));

  let isOn = true;
  addEventListener(EVENTS.power, () => {
    isOn = !dispatchEvent(new Event(EVENTS.isOn, { cancelable: true }));
    // The relay that was asked may have been replaced since.
    if (isOn) router.askAgain();
  });

  const hinted = withHints(router.route);
  const route: Router = (opening) => (isOn ? hinted(opening) : undefined);
  quietly(() => tapFetch(route, router.hasMatch));
  for (const tap of [tapXhr, tapSockets, tapAnnouncements]) quietly(() => tap(route));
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
