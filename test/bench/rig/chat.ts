import type { Page } from 'puppeteer-core';
import { until } from '../../harnesses/rig/until.ts';
import type { Running } from '../../support/browser.ts';
import { inside } from '../../support/inside.ts';
import { overlayNow } from '../../support/overlay.ts';

const MESSAGE = `<article><p>A message with <b>bold</b> text, <code>code</code> and <a href="#">a link</a>.</p>
<ul><li>One</li><li>Two</li></ul><button>Copy</button> <button>Retry</button></article>`;

/** A chat of 200 messages, with no script or animation: whatever its main thread does is our doing. */
export const CHAT = `<!doctype html><html lang="en"><title>Chat</title><link rel="icon" href="data:,">
<body style="font: 15px system-ui; margin: 0; height: 100vh; display: grid; grid-template: 1fr auto / 220px 1fr">
<nav style="grid-row: span 2; overflow: auto">${'<p><a href="#">An earlier chat</a></p>'.repeat(50)}</nav>
<main style="overflow: auto; padding: 0 15%">${MESSAGE.repeat(200)}</main>
<form style="margin: 16px 15%; border-radius: 12px"><textarea aria-label="Message" style="width: 100%"></textarea>
<button type="button" aria-haspopup="listbox" aria-label="Select model" style="padding: 6px 30px">gpt-5-mini</button>
<button type="button">Send</button></form>`;

export const shows = (page: Page, state: string) =>
  until(`the overlay to show ${state}`, async () => (await overlayNow(page)) === state);

/** The summary of the latest stored run of an origin. It reads no spans, so asking often costs little. */
export async function latestRun(running: Running, origin: string): Promise<any> {
  return (await inside(running)).evaluate(`store.listSessions({ origin: '${origin}', limit: 1 })
    .then(async ([session]) => {
      const [run] = session ? await store.listRuns(session.key, 1) : [];
      return run && { ...run, protocol: session.protocol };
    })`);
}
