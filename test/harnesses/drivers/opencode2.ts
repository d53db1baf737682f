import type { Page } from 'puppeteer-core';
import type { Driver, Place } from '../rig/driver.ts';
import { eventLog } from '../rig/event-log.ts';
import { MARKER } from '../rig/scripts.ts';
import { disabling, opencode, prepare } from './opencode.ts';

const version = '2.2.5';
const PASSWORD = 'scripted';
const MODEL_BUTTON = '[data-action="composer-model"]';
const NEW_SESSION = 'button[aria-label="New session"]';

const headers = { authorization: `Basic ${btoa(`opencode:${PASSWORD}`)}` };
const { events, listen } = eventLog('/api/event', headers);

async function get({ origin }: Place, path: string): Promise<any[]> {
  return (await (await fetch(`${origin}/api/${path}`, { headers })).json()).data;
}

/** The browser remembers the password and the project, so this is done once. */
async function signIn(page: Page): Promise<void> {
  await page.locator('button::-p-text(Use password)').click();
  await page.locator('input[type="password"]').fill(PASSWORD);
  await page.locator('button::-p-text(Connect)').click();
  await page.locator('[data-action="home-add-project-row"]').click();
  await page.locator('button::-p-text(Select folder)').click();
  await page.waitForSelector('[data-component="home-project-row"]');
}

const signedIn = new WeakSet<Place>();

export const opencode2: Driver = {
  name: 'opencode2',
  version,
  // Its install script puts the binary in place.
  packages: { npm: [`@opencode/cli@${version}`], npmScripts: true },

  async configure(place) {
    await prepare(place);
    return {
      command: ['opencode', 'serve', '--hostname', '127.0.0.1', '--port', `${place.port}`],
      env: { OPENCODE_PASSWORD: PASSWORD, ...disabling(['AUTOUPDATE', 'MODELS_FETCH', 'FREE_MODELS', 'CLAUDE_CODE']) },
    };
  },
  readyPath: '/',

  tools: {
    work: (command, needsApproval) => ({ ...opencode.tools.work(command, needsApproval), name: 'shell' }),
    question: opencode.tools.question,
    subagent: (prompt) => ({ name: 'subagent', input: { description: `Errand ${MARKER}`, prompt, agent: 'general' } }),
  },

  buttons: { ...opencode.buttons, model: MODEL_BUTTON, stop: '[data-action="composer-submit"][aria-label="Stop"]' },
  async open(page, place) {
    // Its page is heavy, and on a busy machine takes longer than the usual limit.
    await page.goto(place.origin, { waitUntil: 'domcontentloaded', timeout: 90_000 });
    if (!signedIn.has(place)) await signIn(page);
    signedIn.add(place);
    await opencode2.newSession!(page);
  },
  async newSession(page) {
    await page.locator(NEW_SESSION).click();
    await page.waitForFunction(() => location.pathname === '/new-session');
    await page.waitForSelector(`${MODEL_BUTTON} ::-p-text(Scripted)`, { timeout: 90_000 });
  },
  async prompt(page, text) {
    listen(page);
    await page.locator('[data-component="composer-editor"]').click();
    await page.keyboard.sendCharacter(text);
    await page.keyboard.press('Enter');
  },
  async answer(page) {
    await page.locator('[role="radio"] ::-p-text(Left)').click();
    await page.locator('button[aria-label="Submit"]').click();
  },

  async executions(place, callIds) {
    const sessions = await get(place, 'session');
    const messages = await Promise.all(sessions.map(({ id }) => get(place, `session/${id}/message?order=desc`)));
    const parts = messages.flat().flatMap(({ content = [] }) => content);
    return callIds.map((id) => {
      const { time } = parts.find((part) => part.id === id);
      // A call's own start is from before its approval.
      const asked = events.find(({ data }) => data.source?.id === id);
      const replied = asked && events.find(({ data }) => data.requestID === asked.data.id);
      return { start: replied?.created ?? time.ran, end: time.completed };
    });
  },
};
