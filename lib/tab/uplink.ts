import { ask } from '../bridge/messages';
import type { Relay } from '../bridge/relay';
import type { Report } from '../live/presence';
import { LIMITS } from '../run/limits';
import type { Stamped } from '../run/signal';

export interface Uplink {
  send(signal: Stamped): void;
  /** Sends the report again, if it has changed. */
  refresh(): void;
  /** Sends what is left, and says that the page is going away. */
  leave(): void;
}

const RETRY_MS = 1000;

/**
 * Carries signals to the background, one message at a time so that they stay in order. Each message wakes the service
 * worker, and one that fails is sent again: the reducer ignores what it has seen.
 */
export function createUplink(relay: Relay, report: () => Report): Uplink {
  let queue: Stamped[] = [];
  let reported = '';
  let isBusy = false;
  let isAway = false;

  async function drain(): Promise<void> {
    if (isBusy) return;
    isBusy = true;
    // Signals come in bursts from one frame of the wire.
    await Promise.resolve();
    while (!isAway && relay.isConnected()) {
      const update = { source: relay.source, signals: [...queue], report: report() };
      const text = JSON.stringify(update.report);
      if (queue.length === 0 && text === reported) break;
      try {
        await ask('update', update);
        const sent = update.signals.at(-1)?.seq ?? -1;
        queue = queue.filter(({ seq }) => seq > sent);
        reported = text;
      } catch {
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    isBusy = false;
  }

  return {
    send(signal) {
      if (queue.length < 4 * LIMITS.signalsPerSecond) queue.push(signal);
      void drain();
    },
    refresh() {
      isAway = false;
      void drain();
    },
    leave() {
      isAway = true;
      reported = '';
      try {
        ask('update', { source: relay.source, signals: queue.splice(0) }).catch(() => {});
      } catch {
        // An update has cut this script off, and the new background finds that out by itself.
      }
    },
  };
}
