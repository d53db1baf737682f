import browser from 'webextension-polyfill';
import { chime } from './chime';

interface Offscreen {
  createDocument(page: { url: string; reasons: string[]; justification: string }): Promise<void>;
}

/** Chimes, unless it is chiming already: agents that ask together make one sound. */
export function playSound(): void {
  const playing = import.meta.env.FIREFOX
    ? navigator.locks.request('sound', { ifAvailable: true }, (lock) => lock && chime())
    : // Chrome refuses a second such page. This one closes itself.
      (browser as unknown as { offscreen: Offscreen }).offscreen.createDocument({
        url: '/chime.html',
        reasons: ['AUDIO_PLAYBACK'],
        justification: 'Plays a short sound when an agent needs the user.',
      });
  playing.catch(() => {});
}
