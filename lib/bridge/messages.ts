import browser from 'webextension-polyfill';
import type { Report } from '../live/presence';
import type { Stamped } from '../run/signal';
import type { SessionState } from '../run/state';

/** What a frame may ask of the background, and the answers. Its origin is never a field: the sender has it. */
export interface TabRequests {
  /** Inject the decoders and the overlay script into this frame. */
  load(): void;
  /** The open runs of this origin, for a page that was reloaded in mid-run. */
  resume(): SessionState[];
  /** New signals, and the frame as it now stands. With no `report`, the page is going away. */
  update(update: { source: string; signals: Stamped[]; report?: Report }): void;
}

export interface TabMessage {
  request: keyof TabRequests;
  argument?: unknown;
}

export function ask<Name extends keyof TabRequests>(
  request: Name,
  ...[argument]: Parameters<TabRequests[Name]>
): Promise<ReturnType<TabRequests[Name]>> {
  return browser.runtime.sendMessage({ request, argument } satisfies TabMessage);
}
