import heatCss from '../../assets/styles/heat.css?inline';
import overlayCss from '../../assets/styles/overlay.css?inline';
import { titled } from '../../lib/content/cards/cards';
import { createSpeaker } from '../../lib/content/cards/speech';
import { CardStore } from '../../lib/content/cards/store';
import { sessionOnScreen } from '../../lib/content/sessions/on-screen';
import type { Tab } from '../../lib/content/sessions/tab';
import { statusAt, statusOf } from '../../lib/model/status';
import { DESCRIPTORS } from '../../lib/page/protocols/descriptors';
import { DEFAULTS, watchSettings } from '../../lib/storage/settings';
import { setLabels } from '../../lib/text/labels';
import { createHost } from './host';
import { createRenderer } from './renderer';
import { createScheduler } from './scheduler';
import { isBlank, nextChange, nextMessage, type Snapshot } from './snapshot';

/** Shows the session on screen, until the relay's lifetime ends. */
export function mountOverlay({ relay, tracker, notes, refresh }: Tab): void {
  const { host, root, attach } = createHost('waitlight-overlay', heatCss + overlayCss);
  const cardStore = new CardStore(tracker);
  const speak = createSpeaker();
  const scheduler = createScheduler(draw, relay.lifetime);
  const renderer = createRenderer(root, {
    redraw: scheduler.redraw,
    onButton: (isFound) => void (hasButton !== (hasButton = isFound) && refresh(isFound)),
    actions: {
      dismiss: (key) => (cardStore.dismiss(published.id, key), scheduler.redraw()),
      turnPage: () => (cardsPage++, scheduler.redraw()),
    },
  });
  let settings = DEFAULTS;
  let published = { id: undefined as string | undefined, summary: '', cards: cardStore.of(undefined) };
  let cardsPage = 0;
  let wasShown = false;
  let hasButton: boolean | undefined;

  /** Takes a snapshot, and sets the public attributes by it. They do not wait for a frame, or for a visible tab. */
  function publish(): Snapshot {
    const [id, now] = [sessionOnScreen(tracker), relay.now()];
    const session = tracker.sessions.get(id ?? '');
    const status = statusAt(statusOf(session, tracker.sessions.values()), now);
    const { state, tool, since, more, attempt } = status;
    const [cards, note, open] = [cardStore.of(id), notes.current(), session?.run];
    const run = open && { startedAt: open.startedAt, calls: open.endedCalls + open.calls.length, joined: open.joined };
    const summary = [id, state, tool, since, more, attempt, note?.text].join();
    if (id !== published.id) refresh();
    if (cards !== published.cards) cardsPage = 0;
    if (host.dataset.state !== state) host.dataset.state = state;
    if (!tool) delete host.dataset.tool;
    else if (host.dataset.tool !== tool) host.dataset.tool = tool;
    const isChanged = summary !== published.summary || cards !== published.cards;
    if (isChanged && (!document.hidden || settings.speak)) {
      if (id === published.id) scheduler.redraw();
      else scheduler.settle();
    }
    published = { id, summary, cards };

    const snapshot = { now, settings, status: titled(status, cards), run, cards, cardsPage, note };
    wasShown ||= !isBlank(snapshot);
    if (wasShown) attach();
    speak(settings, cards, now);
    return snapshot;
  }

  function draw(isUnsettled: boolean): number {
    if (!relay.isConnected()) return Infinity;
    const snapshot = publish();
    const { now, status } = snapshot;
    if (document.hidden) return (settings.speak ? nextMessage(snapshot) : Infinity) - now;
    const session = tracker.sessions.get(published.id ?? '');
    const hints = {
      picked: settings.sites[location.origin]?.button,
      selector: DESCRIPTORS[session?.protocol ?? '']?.modelButton,
      model: session?.model,
    };
    if (host.isConnected) renderer.draw(snapshot, hints, isUnsettled);
    // A run in another session can come on screen with no signal to say so.
    const isRunning = [...tracker.sessions.values()].some(({ run }) => run && !run.lost);
    const isTicking = isRunning && status.state !== 'disconnected';
    return nextChange(snapshot, isTicking) - now;
  }

  tracker.listen(({ signal }) => {
    if (relay.lifetime.aborted) return;
    publish();
    if (signal.type !== 'prompt' && signal.type !== 'start') return;
    renderer.forgetButton('guess');
    if (!document.hidden) scheduler.redraw();
  });
  notes.listen(() => relay.lifetime.aborted || publish());
  watchSettings((changed) => {
    settings = changed;
    setLabels(settings.tools);
    renderer.forgetButton('any');
    scheduler.settle();
  }, relay.lifetime);
  relay.lifetime.addEventListener('abort', () => {
    renderer.clear();
    host.remove();
  });
}
