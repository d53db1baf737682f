// A page with no decoder calls its user back: by its wire's common words, and else by its look.
import { expect, test } from 'vitest';
import { hide } from '../../support/browser.ts';
import { inEachBrowser } from '../../support/each-browser.ts';
import { inside } from '../../support/inside.ts';
import { overlayNow } from '../../support/overlay.ts';
import { visit } from '../../support/visit.ts';
import { startStreamingChat } from './streaming-chat.ts';

const buttons = (...labels: string[]) => labels.map((label) => `<button>${label}</button>`).join('');
const choice = (label: string) => `<label><input type="radio" name="way">${label}</label>`;
const ASKS = [
  `<p>Delete the branch</p>${buttons('Accept', 'Decline')}`,
  `<code>rm cookies.txt</code>${buttons('Run', 'Skip')}`,
  `<form><p>Which way?</p>${choice('Left')}${choice('Right')}<button disabled>Submit</button></form>`,
];
const NO_ASKS = [
  `<p>We use cookies.</p>${buttons('Accept', 'Decline')}`,
  `<div class="cookie-bar">${buttons('Allow all', 'Reject')}</div>`,
  `<pre>print(1)</pre>${buttons('Copy', 'Run')}`,
  `<form><p>Was this helpful?</p>${choice('Yes')}${choice('No')}${buttons('Submit')}</form>`,
];

inEachBrowser((running) => {
  async function prompted() {
    const chat = await startStreamingChat();
    const visited = await visit(running, chat);
    await visited.page.type('textarea', 'Ask something');
    await visited.page.keyboard.press('Enter');
    await expect.poll(chat.isAsked).toBe(true);
    await visited.shows('waiting');
    return { ...visited, chat };
  }

  test('common words give ? and ✓ in a hidden tab that draws neither', async () => {
    const home = await inside(running);
    const badge = () => expect.poll(() => home.evaluate('chrome.action.getBadgeText({})'));
    const { page, chat, ended } = await prompted();
    const show = await hide(page);
    chat.send({ kind: 'tool.call', callId: 'c', name: 'deploy' });
    chat.send({ kind: 'permission.request', id: 'r' });
    await badge().toBe('?');
    chat.send({ kind: 'tool.result', callId: 'c' });
    chat.send({ kind: 'turn.end' });
    await badge().toBe('✓');
    await ended('completed');
    await show();
  });

  test('the look tells of asks that the wire does not, and a site’s own banners are none', async () => {
    const { page, chat, shows } = await prompted();
    chat.send({ kind: 'tool.call', callId: 'c', name: 'deploy' });
    await shows('tool deploy');
    const add = (html: string) =>
      page.evaluateHandle(
        (text) => Object.assign(document.body.appendChild(document.createElement('div')), { innerHTML: text }),
        html,
      );
    // These stay throughout, so the tool shows again only if none of them counts.
    for (const html of NO_ASKS) await add(html);
    for (const html of ASKS) {
      const box = await add(html);
      await expect.poll(() => overlayNow(page)).toMatch(/^approval/);
      await box.evaluate((element) => element.remove());
      await expect.poll(() => overlayNow(page)).toMatch(/^(tool|waiting)/);
    }
  });
});
