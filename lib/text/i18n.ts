import type { MessageKey } from '../../assets/locales';
import browser from 'webextension-polyfill';

export type { MessageKey };

const PLACES = ['$1', '$2', '$3', '$4', '$5', '$6', '$7', '$8', '$9'];
/** `getMessage` is slow, and the overlay runs on the page's own thread. */
const templates = new Map<MessageKey, string[]>();

/** The message for the browser's language, with `$1`, `$2`… filled in. In "$1 run | $1 runs", `$1` picks the form. */
export function t(key: MessageKey, ...values: (string | number)[]): string {
  if (!templates.has(key)) templates.set(key, browser.i18n.getMessage(key, PLACES).split(' | '));
  const forms = templates.get(key)!;
  return forms
    .at(String(values[0]) === '1' ? 0 : -1)!
    .replace(/\$([1-9])/g, (_, place: string) => String(values[Number(place) - 1] ?? ''));
}
