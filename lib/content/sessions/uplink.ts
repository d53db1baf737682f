import { ask } from '../../messaging/messages';
import type { Relay } from '../relay';
import type { Report } from '../../model/presence';
import { TRAFFIC_LIMITS } from '../../model/limits';
import type { Stamped } from '../../model/signal';

export interface Uplink {
  send(signal: Stamped): void;
  /** Sends the report again, if it has changed. */
  refresh(): void;
  /** Sends what is left, with a `last` report if the page is only falling asleep, and then nothing until `refresh`. */
  leave(last?: Report): void;
}

/** Other tabs wait while a message's signals are written. */
const SIGNALS_AT_ONCE = 2000;
const RETRY_MS = { first: 1000, longest: 30_000 };

/**
 * Carries signals to the background, one message at a time so that they stay in order. Each message wakes the service
 * worker. Signals are kept until history has them, and sent again if it fails: history keeps each fact once.
 */
export function createUplink(relay: Relay, report: () => Report, restate?: () => void): Uplink {
  let queue: Stamped[] = [];
  let reported = '';
  let isBusy = false;
  let isAway = false;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let retryMs = RETRY_MS.first;

  async function drain(): Promise<void> {
    if (isBusy) return;
    isBusy = true;
    // Signals come in bursts from one frame of the wire.
    await Promise.resolve();
    let isSaving = true;
    while (!isAway && relay.isConnected()) {
      const update = { source: relay.source, signals: queue.slice(0, SIGNALS_AT_ONCE), report: report() };
      const text = JSON.stringify(update.report);
      if (text === reported && (queue.length === 0 || !isSaving)) break;
      reported = text;
      const receipt = await ask('update', update).catch(() => undefined);
      isSaving = receipt?.isSaved ?? false;
      if (isSaving) forget(update.signals);
      else retryLater();
      if (receipt?.needsState) restate?.();
      if (receipt?.isCut) relay.notices.sessions = true;
      if (receipt) continue;
      reported = '';
      break;
    }
    isBusy = false;
  }

  function forget(saved: Stamped[]): void {
    const upTo = saved.at(-1)?.seq ?? -1;
    queue = queue.filter(({ seq }) => seq > upTo);
    retryMs = RETRY_MS.first;
  }

  function retryLater(): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      retryMs = Math.min(2 * retryMs, RETRY_MS.longest);
      void drain();
    }, retryMs);
  }

  return {
    send(signal) {
      if (queue.length < TRAFFIC_LIMITS.backlog) queue.push(signal);
      else relay.notices.backlog = true;
      void drain();
    },
    refresh() {
      isAway = false;
      void drain();
    },
    leave(last) {
      isAway = true;
      reported = '';
      const signals = [...queue];
      try {
        ask('update', { source: relay.source, signals, report: last }).then(
          (receipt) => receipt?.isSaved && forget(signals),
          () => {},
        );
      } catch {
        // An update has cut this script off, and the new background finds that out by itself.
      }
    },
  };
}
