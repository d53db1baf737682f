import { render, type ComponentChild } from 'preact';
import { t } from '../../lib/text/i18n';
import browser from 'webextension-polyfill';
import '../../assets/styles/page.css';

/** Shows one of the extension's pages, in the browser's language. */
export function showPage(view: ComponentChild, title?: string): void {
  document.documentElement.lang = t('language');
  document.title = [title, browser.runtime.getManifest().name].filter(Boolean).join(' · ');
  render(view, document.body);
}
