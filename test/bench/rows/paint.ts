// How soon the overlay shows what the wire said.
import { setTimeout as sleep } from 'node:timers/promises';
import { startPuppet } from '../../support/puppet.ts';
import { CHAT, shows } from '../rig/chat.ts';
import { median } from '../rig/samples.ts';
import { openTab, type Sides } from '../rig/sides.ts';
import { figure, type Line } from '../rig/table.ts';

/** `painted` counts frames until one begins with the text on screen. If we draw later in a frame, the next counts. */
const WATCH = `
  globalThis.painted = async (selector, text) => {
    const from = performance.now();
    for (let frames = 1; frames < 600; frames++) {
      await new Promise(requestAnimationFrame);
      const part = document.querySelector('waitlight-overlay')?.shadowRoot.querySelector(selector);
      if (part?.textContent.startsWith(text) && part.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
        return { frames, ms: performance.now() - from };
    }
    throw new Error(text + ' was never shown');
  };
  const native = fetch;
  globalThis.fetch = async (...args) => {
    globalThis.prompted = painted('.label .state', 'Waiting');
    const { body } = await native(...args);
    for await (const bytes of body) {
      const [, tool] = /"toolName":"(\\w+)"/.exec(new TextDecoder().decode(bytes)) ?? [];
      if (tool) report(painted('.face .name', tool));
    }
  };`;

type Painted = { frames: number; ms: number };

export async function paint({ extended, own }: Sides): Promise<Line[]> {
  const puppet = own(await startPuppet(CHAT));
  const [tools, prompts] = [[] as Painted[], [] as Painted[]];
  for (let pages = 0; pages < 7; pages++) {
    const page = await openTab(extended, puppet.origin);
    await page.evaluate(WATCH);
    const run = await puppet.prompt(page);
    prompts.push((await page.evaluate('prompted')) as Painted);
    for (const tool of ['bash', 'read', 'grep']) {
      await page.evaluate('void (globalThis.reported = new Promise((resolve) => (globalThis.report = resolve)))');
      await sleep(100);
      run.call(tool);
      tools.push((await page.evaluate('reported')) as Painted);
      run.succeed(tool);
      await shows(page, 'waiting');
    }
    await page.close();
  }
  return [
    {
      measure: "Frames from a tool's start reaching the page to its name being painted",
      samples: tools.map(({ frames }) => frames),
      atMost: 2,
      isStrict: true,
      note: `median ${figure(median(tools.map(({ ms }) => ms)))} ms`,
    },
    {
      measure: "From a page's first prompt to the overlay, which loads the decoders and views",
      samples: prompts.map(({ ms }) => ms),
      unit: 'ms',
    },
  ];
}
