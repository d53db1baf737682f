import heatCss from '../../assets/styles/heat.css?inline';
import overlayCss from '../../assets/styles/overlay.css?inline';
import { CardStore } from '../../lib/content/cards/store';
import { createSpeaker } from '../../lib/content/cards/speech';
import { statusAt, statusOf } from '../../lib/model/status';
import { DEFAULTS, watchSettings } from '../../lib/storage/settings';
import { DESCRIPTORS } from '../../lib/page/protocols/descriptors';
import { sessionOnScreen } from '../../lib/content/sessions/on-screen';
import type { Tab } from '../../lib/content/sessions/tab';
import { createHost } from './host';
import { createScheduler } from './scheduler';
import { shownCards, nextChange, nextMessage, type Snapshot } from './snapshot';
import { createRenderer } from './renderer';

/** Shows the session on screen, until the relay's lifetime ends. */
export function mountOverlay({ relay, tracker, refresh }: Tab): void {
  const { host, root, attach } = createHost('waitlight-overlay', heatCss + overlayCss);
  const cardStore = new CardStore(tracker);
  const speak = createSpeaker();
  const scheduler = createScheduler(draw, relay.lifetime);
  const renderer = createRenderer(root, {
    redraw: scheduler.soon,
    onButton(isFound) {
      hasButton = isFound;
      refresh(isFound);
      if (!isFound) scheduler.settle();
    },
    onDismiss: (key) => cardStore.dismiss(sessionOnScreen(tracker), key),
  });
  let settings = DEFAULTS;
  let published = { id: undefined as string | undefined, gist: '', cardList: [] as unknown };
  let wasShown = false;
  let hasButton = false;

  /** Reads the snapshot, and keeps the public attributes true to it. They do not wait for a frame, or a visible tab. */
  function publish(): Snapshot {
    const [id, now] = [sessionOnScreen(tracker), relay.now()];
    const status = statusAt(statusOf(tracker.sessions.get(id ?? ''), tracker.sessions.values()), now);
    const { state, tool, since, more, attempt } = status;
    const cardList = cardStore.of(id);
    const gist = [id, state, tool, since, more, attempt].join();
    if (id !== published.id) refresh();
    if (gist !== published.gist) {
      host.dataset.state = state;
      if (tool) host.dataset.tool = tool;
      else delete host.dataset.tool;
      // A page that takes its button away for a question brings it back a moment after the answer.
      if (hasButton && id === published.id) scheduler.redraw();
      else scheduler.settle();
    } else if (cardList !== published.cardList) scheduler.redraw();
    published = { id, gist, cardList };

    const snapshot = { now, settings, status, cardList: cardList ?? [] };
    wasShown ||= state !== 'idle' || shownCards(snapshot).cards.length > 0;
    if (wasShown) attach();
    speak(settings, snapshot.cardList, now);
    return snapshot;
  }

  /** Returns how long the picture will stay true. */
  function draw(mustLook: boolean): number {
    if (!relay.isConnected()) return Infinity;
    const snapshot = publish();
    if (document.hidden) return (settings.speak ? nextMessage(snapshot) : Infinity) - snapshot.now;
    const session = tracker.sessions.get(published.id ?? '');
    const picked = settings.sites[location.origin]?.button;
    if (host.isConnected) {
      renderer.draw(
        snapshot,
        { picked, selector: DESCRIPTORS[session?.protocol ?? '']?.modelButton, model: session?.model },
        mustLook,
      );
    }
    // A run elsewhere on the page can come on screen with no signal to say so.
    const isBusy = [...tracker.sessions.values()].some(({ run }) => run && !run.lost);
    return nextChange(snapshot, isBusy && snapshot.status.state !== 'disconnected') - snapshot.now;
  }

  tracker.listen(({ signal }) => {
    if (relay.lifetime.aborted) return;
    publish();
    if (signal.type !== 'prompt' && signal.type !== 'start') return;
    renderer.forgetButton();
    scheduler.settle();
  });
  watchSettings((changed) => {
    settings = changed;
    renderer.forgetButton();
    scheduler.soon();
  }, relay.lifetime);
  relay.lifetime.addEventListener('abort', () => {
    renderer.clear();
    host.remove();
  });
}
