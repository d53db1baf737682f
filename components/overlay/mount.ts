import heatCss from '../../assets/styles/heat.css?inline';
import overlayCss from '../../assets/styles/overlay.css?inline';
import { Decks } from '../../lib/cards/decks';
import { createSpeaker } from '../../lib/cards/speech';
import { statusAt, statusOf } from '../../lib/run/status';
import { DEFAULTS, watchSettings } from '../../lib/settings';
import { siteOf } from '../../lib/sites';
import { sessionOnScreen } from '../../lib/tab/on-screen';
import type { Tab } from '../../lib/tab/tab';
import { createHost } from './host';
import { createPacer } from './pacer';
import { handOf, nextChange, nextMessage, type Scene } from './scene';
import { createStage } from './stage';

/** Shows the session on screen, until the relay's lifetime ends. */
export function mountOverlay({ relay, tracker, refresh }: Tab): void {
  const { host, root, attach } = createHost('waitlight-overlay', heatCss + overlayCss);
  const decks = new Decks(tracker);
  const speak = createSpeaker();
  const pacer = createPacer(draw, relay.lifetime);
  const stage = createStage(root, {
    redraw: pacer.soon,
    onButton(isFound) {
      hasButton = isFound;
      refresh(isFound);
      if (!isFound) pacer.settle();
    },
    onDismiss: (key) => decks.dismiss(sessionOnScreen(tracker), key),
  });
  let settings = DEFAULTS;
  let published = { id: undefined as string | undefined, gist: '', deck: [] as unknown };
  let wasShown = false;
  let hasButton = false;

  /** Reads the scene, and keeps the public attributes true to it. They do not wait for a frame, or a visible tab. */
  function publish(): Scene {
    const [id, now] = [sessionOnScreen(tracker), relay.now()];
    const status = statusAt(statusOf(tracker.sessions.get(id ?? ''), tracker.sessions.values()), now);
    const { state, tool, since, more, attempt } = status;
    const deck = decks.of(id);
    const gist = [id, state, tool, since, more, attempt].join();
    if (id !== published.id) refresh();
    if (gist !== published.gist) {
      host.dataset.state = state;
      if (tool) host.dataset.tool = tool;
      else delete host.dataset.tool;
      // A page that takes its button away for a question brings it back a moment after the answer.
      if (hasButton && id === published.id) pacer.redraw();
      else pacer.settle();
    } else if (deck !== published.deck) pacer.redraw();
    published = { id, gist, deck };

    const scene = { now, settings, status, deck: deck ?? [] };
    wasShown ||= state !== 'idle' || handOf(scene).cards.length > 0;
    if (wasShown) attach();
    speak(settings, scene.deck, now);
    return scene;
  }

  /** Returns how long the picture will stay true. */
  function draw(mustLook: boolean): number {
    if (!relay.isConnected()) return Infinity;
    const scene = publish();
    if (document.hidden) return (settings.speak ? nextMessage(scene) : Infinity) - scene.now;
    const session = tracker.sessions.get(published.id ?? '');
    const picked = settings.sites[location.origin]?.button;
    if (host.isConnected) {
      stage.draw(scene, { picked, selector: siteOf(session?.protocol)?.modelButton, model: session?.model }, mustLook);
    }
    // A run elsewhere on the page can come on screen with no signal to say so.
    const isBusy = [...tracker.sessions.values()].some(({ run }) => run && !run.lost);
    return nextChange(scene, isBusy && scene.status.state !== 'disconnected') - scene.now;
  }

  tracker.listen(({ signal }) => {
    if (relay.lifetime.aborted) return;
    publish();
    if (signal.type !== 'prompt' && signal.type !== 'start') return;
    stage.forgetButton();
    pacer.settle();
  });
  watchSettings((changed) => {
    settings = changed;
    stage.forgetButton();
    pacer.soon();
  }, relay.lifetime);
  relay.lifetime.addEventListener('abort', () => {
    stage.clear();
    host.remove();
  });
}
