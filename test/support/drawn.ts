// What the overlay has drawn, as a user would see it.
import { PNG } from 'pngjs';
import type { Frame, Page } from 'puppeteer-core';
import { expect, onTestFinished } from 'vitest';
import { overlaps, type Box } from '../../lib/content/placement/box.ts';
import type { Settings } from '../../lib/storage/settings.ts';
import type { Running } from './browser.ts';
import { bundle } from './bundle.ts';
import { changeSettings, inside } from './inside.ts';
import { startPuppet } from './puppet.ts';

/** A chat under the strictest CSP, whose colours follow `data-theme` and not the browser. */
export const chat = (toolbar = MODEL_BUTTON, theme = 'light') => `<!doctype html><html lang="en" data-theme="${theme}">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'self'; style-src 'nonce-page'; require-trusted-types-for 'script'; trusted-types 'none'">
<title>Chat</title><style nonce="page">
  html { font-size: 10px; background: #fff; color: #444 } [data-theme=dark] { background: #202124; color: #ccc }
  body { margin: 0; height: 2000px; font: 14px serif }
  main { position: absolute; top: 340px; left: 100px; width: 560px; padding: 12px; border-radius: 16px }
  textarea { display: block; width: 100% } p { display: flex; justify-content: end; gap: 8px; margin: 8px 0 0 }
  button { padding: 8px 20px; border: 0; border-radius: 9px; background: none; color: inherit; font: inherit }
</style><main><textarea aria-label="Message"></textarea><p>${toolbar}<button id="send">Send</button></p></main>`;

export const MODEL_BUTTON = '<button id="model" aria-haspopup="menu">Claude Sonnet 4.5</button>';

/** Opens a puppet's page with fresh settings, and sends a prompt. */
export async function openRun(running: Running, html = chat(), settings: Partial<Settings> = {}) {
  await (await inside(running)).evaluate('chrome.storage.local.clear()');
  await changeSettings(running, settings);
  const puppet = await startPuppet(html);
  const page = await running.browser.newPage();
  onTestFinished(() => page.close().then(puppet.close));
  await page.setViewport({ width: 800, height: 600 });
  await page.goto(puppet.origin);
  async function start() {
    const run = await puppet.prompt(page);
    await expect.poll(() => textsOf(page, '.spoken[role=status]')).toEqual(['Waiting']);
    return run;
  }
  return { puppet, page, start };
}

/** Selectors here look in the page and in its shadow roots, the overlay's among them. */
export function textsOf(page: Page | Frame, selector: string): Promise<string[]> {
  return page.$$eval(`pierce/${selector}`, (all) => all.map((each) => each.textContent.replace(/\s+/g, ' ').trim()));
}

export function boxesOf(page: Page | Frame, selector: string): Promise<Box[]> {
  return page.$$eval(`pierce/${selector}`, (all) =>
    all.map((each) => {
      const [x, y, width, height] = Object.values<number>(each.getBoundingClientRect().toJSON()).map(Math.round);
      return { x, y, width, height } as Box;
    }),
  );
}

export async function isLit(page: Page | Frame, button: string): Promise<boolean> {
  const [face, [box]] = [await boxesOf(page, '.face'), await boxesOf(page, button)];
  return JSON.stringify(face) === JSON.stringify([box]);
}

export async function coveredControls(page: Page): Promise<Box[]> {
  const ours = await boxesOf(page, '.label, .cards');
  const controls = await boxesOf(page, 'body :is(button, textarea, [role=menu])');
  return controls.filter((control) => ours.some((box) => overlaps(box, control)));
}

export async function pixelsOf(page: Page, selector: string): Promise<PNG> {
  const [clip] = await boxesOf(page, selector);
  return PNG.sync.read(Buffer.from(await page.screenshot({ clip, captureBeyondViewport: false })));
}

const HUES = { red: 12, orange: 36, gold: 66, green: 150, teal: 190, blue: 245, purple: 300, pink: 340 };

/** The name of the colour in an element's left padding. */
export async function colourOf(page: Page, selector: string): Promise<string> {
  const { data, width, height } = await pixelsOf(page, selector);
  const [red = 0, green = 0, blue = 0] = data.subarray(4 * (width * Math.floor(height / 2) + 8));
  if (Math.max(red, green, blue) - Math.min(red, green, blue) < 12) return red > 245 ? 'white' : 'grey';
  const hue = (360 + (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI) % 360;
  return Object.entries(HUES).find(([, below]) => hue < below)?.[0] ?? 'red';
}

/** The WCAG contrast between the lightest and darkest pixels of an element, inside its edge. */
export async function contrastOf(page: Page, selector: string): Promise<number> {
  const { data, width, height } = await pixelsOf(page, selector);
  const linear = (value: number) => (value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const lights: number[] = [];
  for (let y = 6; y < height - 6; y++) {
    for (let x = 20; x < width - 20; x++) {
      const [red, green, blue] = [...data.subarray(4 * (y * width + x), 4 * (y * width + x) + 3)].map(linear);
      lights.push(0.05 + 0.2126 * red! + 0.7152 * green! + 0.0722 * blue!);
    }
  }
  return Math.max(...lights) / Math.min(...lights);
}

/** Calls `pickButton` for the tab that shows `page`, as the popup does. */
export async function beginPicking(running: Running, page: Page): Promise<void> {
  const script = await bundle(`export * from './lib/messaging/pick';`, 'pick');
  await (
    await inside(running)
  ).evaluate(`${script}; chrome.tabs.query({}).then((tabs) =>
    pick.pickButton(tabs.find(({ url }) => url === ${JSON.stringify(page.url())}).id))`);
}

/** What the frame of `origin` last reported of its button. */
export async function hasButton(running: Running, origin: string): Promise<boolean | undefined> {
  const stored = await (await inside(running)).evaluate(() => (globalThis as any).chrome.storage.session.get());
  return Object.values<any>(stored).find((item) => item?.origin === origin && 'hasButton' in item)?.hasButton;
}
