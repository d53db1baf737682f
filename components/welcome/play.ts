// Draws a made-up run with the overlay's own renderer.
import heatCss from '../../assets/styles/heat.css?inline';
import overlayCss from '../../assets/styles/overlay.css?inline';
import type { Status } from '../../lib/model/status';
import { DEFAULTS, type Settings } from '../../lib/storage/settings';
import { createHost } from '../overlay/host';
import { createRenderer } from '../overlay/renderer';
import { createScheduler } from '../overlay/scheduler';

export const SPEED = 4;

export interface Scene {
  status: Status;
  calls: number;
  settings: Settings;
}

/** Returns the way to show the next scene over `button`. One that follows `idle` begins a run. */
export function createPlayer(button: HTMLElement, until: AbortSignal): (scene: Scene) => void {
  const { host, root, attach } = createHost('waitlight-overlay', heatCss + overlayCss);
  const clock = (): number => performance.now() * SPEED;
  let scene: Scene = { status: { state: 'idle' }, calls: 0, settings: DEFAULTS };
  let [startedAt, since] = [0, 0];

  const scheduler = createScheduler((isUnsettled) => {
    const { top, bottom } = button.parentElement!.getBoundingClientRect();
    // With its button out of view, the overlay would follow the reader down the page as a pill.
    const status: Status = top >= 0 && bottom <= innerHeight ? { ...scene.status, since } : { state: 'idle' };
    const run = { startedAt, calls: scene.calls };
    const snapshot = { now: clock(), settings: scene.settings, status, run, cards: [], cardsPage: 0 };
    renderer.draw(snapshot, { selector: `#${button.id}` }, isUnsettled);
    return status.state === 'idle' || document.hidden ? Infinity : 1000 / SPEED;
  }, until);
  const renderer = createRenderer(root, {
    redraw: scheduler.redraw,
    onButton() {},
    actions: { dismiss() {}, turnPage() {} },
  });
  attach();
  addEventListener('scroll', scheduler.settle, { signal: until });
  until.addEventListener('abort', () => (renderer.clear(), host.remove()));

  return (next) => {
    if (next.status !== scene.status) since = clock();
    if (scene.status.state === 'idle') startedAt = since;
    scene = next;
    scheduler.settle();
  };
}
