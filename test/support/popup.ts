import type { Page } from 'puppeteer-core';
import { expect, onTestFinished } from 'vitest';
import type { Running } from './browser.ts';

/** The popup in a tab, about `page` if one is given. It closes with the test. */
export async function openPopup(running: Running, page?: Page): Promise<Page> {
  await page?.bringToFront();
  const popup = await running.open('popup.html');
  onTestFinished(() => popup.close().catch(() => {}));
  await popup.waitForSelector('main');
  return popup;
}

/** Clicks the toolbar's button over `page`, and returns the real popup. It needs Chromium. */
export async function openToolbarPopup({ browser }: Running, page: Page): Promise<Page> {
  const [extension] = (await browser.extensions()).values();
  const before = browser.targets();
  await page.bringToFront();
  await page.triggerExtensionAction(extension!);
  const target = await browser.waitForTarget((each) => !before.includes(each) && each.url().endsWith('/popup.html'));
  const popup = await target.asPage();
  await popup.waitForSelector('main');
  return popup;
}

/** The text of each element that matches, on one line each. */
export function textsOf(page: Page, selector: string): Promise<string[]> {
  return page.$$eval(selector, (all) => all.map((each) => (each as HTMLElement).innerText.replace(/\s+/g, ' ').trim()));
}

export const expectTexts = (page: Page, selector: string) => expect.poll(() => textsOf(page, selector));

/** The names of the notices that the popup shows. */
export const expectNotices = (popup: Page) =>
  expect.poll(() => popup.$$eval('[data-notice]', (all) => all.map((each) => each.getAttribute('data-notice'))));

/** The focus has not dropped to the body. */
export const expectFocusInView = (popup: Page) =>
  expect.poll(() => popup.evaluate(() => document.activeElement!.closest('main') !== null)).toBe(true);

/** Clicks the button whose label or text begins with `name`, once it is there. */
export async function press(page: Page, name: string): Promise<void> {
  const button = await page.waitForFunction(
    (name) =>
      [...document.querySelectorAll('button')].find((each) => (each.ariaLabel ?? each.innerText).startsWith(name)),
    { polling: 50 },
    name,
  );
  await (button.asElement() as any).click();
}

/** The text of the overlay's note about another session. */
export const expectNote = (page: Page) =>
  expect.poll(() =>
    page.evaluate(
      () => document.querySelector('waitlight-overlay')?.shadowRoot?.querySelector('.note')?.textContent ?? '',
    ),
  );
