import browser from 'webextension-polyfill';
import type { MessageKey } from '../../assets/locales';

export type { MessageKey };

const PLACES = ['$1', '$2', '$3', '$4', '$5', '$6', '$7', '$8', '$9'];
/** Asking the browser is slow, and the overlay draws on other people's time. */
const templates = new Map<MessageKey, string>();

/** The message for the browser's language, with `$1`, `$2`… filled in. */
export function t(key: MessageKey, ...values: (string | number)[]): string {
  if (!templates.has(key)) templates.set(key, browser.i18n.getMessage(key, PLACES));
  return templates.get(key)!.replace(/\$([1-9])/g, (_, place: string) => String(values[Number(place) - 1] ?? ''));
}
