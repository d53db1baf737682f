import type { Settings } from '../../storage/settings';
import type { Card } from './cards';
import { messageOf } from './messages';

/** A message that is older than this was missed, and would only confuse. */
const STALE_MS = 2500;

/** A voice that is not local would send the text to a server. */
export function localVoice(voices: SpeechSynthesisVoice[], language: string): SpeechSynthesisVoice | undefined {
  const local = voices.filter(({ localService }) => localService);
  const fluent = local.filter(({ lang }) => lang.slice(0, 2) === language.slice(0, 2));
  return fluent.find((voice) => voice.default) ?? fluent[0] ?? local[0];
}

/** Returns a function that speaks each card's message once, when it is due. Equal messages are spoken as one. */
export function createSpeaker(): (settings: Settings, cards: Card[], now: number) => void {
  let said = new Set<string>();
  return (settings, cards, now) => {
    if (!settings.speak) return;
    // The first call only starts the browser listing its voices, so it is made well before one is needed.
    const voices = [...speechSynthesis.getVoices()];
    const before = said;
    const texts = new Set<string>();
    said = new Set();
    for (const card of cards) {
      const message = messageOf(settings, card);
      if (!message || message.at > now) continue;
      const id = `${card.call} ${card.state} ${card.since}`;
      const isNew = !before.has(id) && !texts.has(message.text) && now - message.at < STALE_MS;
      said.add(id);
      texts.add(message.text);
      const voice = isNew && localVoice(voices, /\p{sc=Han}/u.test(message.text) ? 'zh' : navigator.language);
      if (voice) speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(message.text), { voice }));
    }
  };
}
