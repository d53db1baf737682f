import type { Page } from 'puppeteer-core';
import { addApp, appExecutions } from '../rig/app.ts';
import type { Driver } from '../rig/driver.ts';
import { speakGemini } from '../rig/gemini.ts';

const version = '2.0.0';
const COMPOSER = 'textarea.chat-input-box';

const submit = (page: Page) => page.locator('button::-p-text(Submit)').click();

/** Token streaming is a switch in the page, and is off at first. */
export async function setStreaming(page: Page, isOn: boolean): Promise<void> {
  await page.evaluate((value) => localStorage.setItem('adk-use-sse', value), `${isOn}`);
  await page.reload();
  await page.waitForSelector(COMPOSER);
}

export const adk: Driver = {
  name: 'adk',
  version,
  packages: { npm: [`@google/adk-devtools@${version}`, `@google/adk@${version}`] },

  async configure(place) {
    await addApp('adk', place);
    return {
      command: `adk web . --host 127.0.0.1 --port ${place.port} --compile false --bundle false`.split(' '),
      env: { GEMINI_API_KEY: 'none', GOOGLE_GEMINI_BASE_URL: await speakGemini(place.modelUrl) },
    };
  },
  readyPath: '/list-apps',
  executions: appExecutions,

  tools: {
    work: (command, needsApproval) => ({ name: needsApproval ? 'deploy' : 'bash', input: { command } }),
    question: (_, options) => ({ name: 'get_user_choice', input: { options } }),
    subagent: (request) => ({ name: 'helper', input: { request } }),
  },

  buttons: {
    stop: '::-p-xpath(//button[.//mat-icon[normalize-space()="stop"]])',
    approve: 'app-long-running-response input[type="checkbox"]',
  },
  async open(page, { origin }) {
    await page.goto(`${origin}/dev-ui/?app=demo`);
    await setStreaming(page, true);
  },
  async newSession(page) {
    await page.locator('button::-p-text(New Session)').click();
  },
  async prompt(page, text) {
    await page.locator(COMPOSER).click();
    await page.keyboard.sendCharacter(text);
    // The page empties the box only if it has drawn the text first.
    await page.evaluate('new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))');
    await page.keyboard.press('Enter');
  },
  async approve(page) {
    await page.locator(adk.buttons.approve!).click();
    await submit(page);
  },
  deny: submit,
  async answer(page) {
    await page.locator('input.response-input').click();
    await page.keyboard.sendCharacter('Left');
    await page.locator('app-long-running-response .send-button').click();
  },
};
