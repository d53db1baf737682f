import { useEffect, useState } from 'preact/hooks';
import browser from 'webextension-polyfill';
import { useHistory, type Reading } from '../ui/hooks';

/** What `ask` says of the browser's permissions, asked again when they or `inputs` change. */
export function usePermission(ask: () => Promise<boolean>, inputs: unknown[] = []): boolean | undefined {
  const [isAllowed, setAllowed] = useState<boolean>();
  useEffect(() => {
    const refresh = (): void => void ask().then(setAllowed);
    const events = [browser.permissions.onAdded, browser.permissions.onRemoved];
    for (const event of events) event.addListener(refresh);
    refresh();
    return () => events.forEach((event) => event.removeListener(refresh));
  }, inputs);
  return isAllowed;
}

/** Reads all of history. That is too slow to repeat during a run, so it repeats after a deletion or on window focus. */
export function useSurvey<T>(read: () => Promise<T>): Reading<T> {
  const [visits, setVisits] = useState(0);
  useEffect(() => {
    const visit = (): void => setVisits((count) => count + 1);
    addEventListener('focus', visit);
    return () => removeEventListener('focus', visit);
  }, []);
  return useHistory(read, [visits], () => false);
}

/** The voices that speak without a server. Browsers find their voices late. */
export function useLocalVoices(): SpeechSynthesisVoice[] {
  const [voices, setVoices] = useState<SpeechSynthesisVoice[]>([]);
  useEffect(() => {
    const refresh = (): void => setVoices(speechSynthesis.getVoices().filter(({ localService }) => localService));
    speechSynthesis.addEventListener('voiceschanged', refresh);
    refresh();
    return () => speechSynthesis.removeEventListener('voiceschanged', refresh);
  }, []);
  return voices;
}
