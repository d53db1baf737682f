import type { CDPSession, Page } from 'puppeteer-core';
import { EVENTS } from '../../../lib/model/page-events.ts';
import type { Running } from '../../support/browser.ts';
import { inside } from '../../support/inside.ts';

const isOurs = (url = '') => url.startsWith('chrome-extension:');

/** Records all that the extension says between its parts, and every request that it or the page makes. */
export async function eavesdrop(running: Running, page: Page) {
  const events: string[] = [];
  const requests = { page: [] as string[], extension: [] as string[] };

  await page.exposeFunction('reportBridgeEvent', (detail: string) => void events.push(detail));
  await page.evaluateOnNewDocument(`for (const name of ${JSON.stringify(Object.values(EVENTS))})
    addEventListener(name, ({ detail }) => reportBridgeEvent(JSON.stringify(detail) ?? ''))`);

  // Every page of the extension hears what its content scripts send.
  const listener = await inside(running);
  await listener.evaluate(`globalThis.heard = [];
    chrome.runtime.onMessage.addListener((message) => void heard.push(JSON.stringify(message)))`);

  async function watchRequests(session: CDPSession, isExtension: boolean) {
    const note = (url: string, frames: { url: string }[] = []) => {
      // The page's own calls pass through the tap, so a request is ours only if no frame is the page's.
      const byUs = isExtension || (frames.length > 0 && frames.every((frame) => isOurs(frame.url)));
      if (/^(http|ws)/.test(url)) requests[byUs ? 'extension' : 'page'].push(url);
    };
    session.on('Network.requestWillBeSent', ({ request, initiator }) => note(request.url, initiator.stack?.callFrames));
    session.on('Network.webSocketCreated', ({ url, initiator }) => note(url, initiator?.stack?.callFrames));
    await session.send('Network.enable');
  }
  // Firefox does not say who made a request.
  if (running.name === 'chromium') {
    const worker = await running.browser.waitForTarget(
      (each) => each.type() === 'service_worker' && isOurs(each.url()),
    );
    await watchRequests(await worker.createCDPSession(), true);
    await watchRequests(await page.createCDPSession(), false);
  }

  return { events, requests, messages: () => listener.evaluate('heard') as Promise<string[]> };
}
