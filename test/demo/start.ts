// `npm start`: the demo agent in a browser with the extension; with no display, one run and what it gave.
import { timelineOf } from '../../lib/model/timeline.ts';
import { until } from '../harnesses/rig/until.ts';
import { launch, type Running } from '../support/browser.ts';
import { inside, storedSessions } from '../support/inside.ts';
import { statesOf, watchOverlay } from '../support/overlay.ts';
import { startDemo } from './server.ts';

const { DISPLAY, WAYLAND_DISPLAY, CI } = process.env;
const hasDisplay = process.platform === 'linux' ? Boolean(DISPLAY || WAYLAND_DISPLAY) : !CI;

async function show({ browser }: Running, origin: string) {
  const [page = await browser.newPage()] = await browser.pages();
  await page.goto(origin);
  await page.bringToFront();
  console.log(`The demo is open at ${origin}. Close the browser, or press Ctrl+C, to stop.`);
  await new Promise((resolve) => browser.once('disconnected', resolve));
}

async function playHeadless(running: Running, origin: string) {
  console.log('There is no display, so here is "Parallel tools", played headless.\n');
  await inside(running);
  const page = await running.browser.newPage();
  const shown = await watchOverlay(page);
  await page.goto(origin);
  await page.locator('button::-p-text(Parallel tools)').click();
  const sessions = await until('the run to be shown and stored', async () => {
    const stored = await storedSessions(running);
    return stored[0]?.runs[0]?.outcome === 'completed' && shown.at(-1)?.state === 'idle' ? stored : undefined;
  });

  console.log('The overlay showed:');
  for (const [index, state] of statesOf(shown).entries()) {
    console.log(`${((shown[index]!.at - shown[0]!.at) / 1000).toFixed(2).padStart(7)} s  ${state}`);
  }
  console.log(`\nThe stored timeline:\n${JSON.stringify(timelineOf(sessions), null, 2)}`);
}

const demo = await startDemo();
const running = await launch({ headless: !hasDisplay });
try {
  await (hasDisplay ? show : playHeadless)(running, demo.origin);
} finally {
  await Promise.all([running.close(), demo.close()]);
}
