import browser from 'webextension-polyfill';
import type { MessageKey } from '../assets/locales';

export type { MessageKey };

/** The message for the browser's language, with `$1`, `$2`… filled in. */
export function t(key: MessageKey, ...values: (string | number)[]): string {
  return browser.i18n.getMessage(key, values.map(String));
}
