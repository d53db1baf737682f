// What requests that have nothing to do with an agent pay, before a page has loaded the decoders and after.
import assert from 'node:assert/strict';
import type { RequestListener } from 'node:http';
import type { Page } from 'puppeteer-core';
import { overlayNow } from '../../support/overlay.ts';
import { startPuppet } from '../../support/puppet.ts';
import { serve } from '../../support/server.ts';
import { CHAT, shows } from '../rig/chat.ts';
import { cpuMeter } from '../rig/meters.ts';
import { interleave, median, ratios } from '../rig/samples.ts';
import { openTab, type Sides } from '../rig/sides.ts';
import { figure, sidesOf, type Line } from '../rig/table.ts';

const ITEMS = Array.from({ length: 20 }, (_, id) => ({ id, title: `Item ${id}`, isDone: id % 3 === 0 }));
const FILE_BYTES = 200_000_000;

/** A fifth are POSTs, which the tap looks at more closely. */
const fetches = (origin: string, count: number) => `
  let items = 0;
  for (let index = 0; index < ${count}; index++) {
    const post = { method: 'POST', headers: { 'content-type': 'text/plain' }, body: JSON.stringify({ title: 'New', index }) };
    items += (await (await fetch('${origin}/items?page=' + index, index % 5 ? {} : post)).json()).items.length;
  }
  if (items !== ${count * ITEMS.length}) throw new Error('Items are missing');`;

const download = (origin: string) => `
  const reader = (await fetch('${origin}/file')).body.getReader();
  let bytes = 0;
  for (let read; !(read = await reader.read()).done; ) bytes += read.value.length;
  if (bytes !== ${FILE_BYTES}) throw new Error('Bytes are missing');`;

function answer(type: string, body: Buffer): RequestListener {
  const headers = { 'content-type': type, 'cache-control': 'no-store', 'access-control-allow-origin': '*' };
  return (_, response) => response.writeHead(200, { ...headers, 'content-length': body.length }).end(body);
}

export async function traffic({ plain, extended, own }: Sides): Promise<Line[]> {
  const { origin } = own(
    await serve({
      '/items': answer('application/json', Buffer.from(JSON.stringify({ items: ITEMS }))),
      '/file': answer('application/octet-stream', Buffer.alloc(FILE_BYTES, 1)),
    }),
  );
  const puppet = own(await startPuppet(CHAT));
  const [withIt, without] = [await openTab(extended, puppet.origin), await openTab(plain, puppet.origin)];
  const timers = { withIt: await timerOf(withIt), without: await timerOf(without) };

  /** A sample is the sum of `slices` turns of each side. Short turns keep the machine's drift out of the ratio. */
  async function compare(measure: string, code: string, atMost: number, samples: number, slices = 1): Promise<Line> {
    const turns = await interleave(
      { rounds: samples * slices, warmUps: slices },
      { withIt: () => timers.withIt(code), without: () => timers.without(code) },
    );
    const summed = (side: keyof typeof turns, field: 'ms' | 'cpuMs') =>
      Array.from({ length: samples }, (_, index) =>
        turns[side].slice(index * slices, (index + 1) * slices).reduce((sum, turn) => sum + turn[field], 0),
      );
    const [over, under] = [summed('withIt', 'ms'), summed('without', 'ms')];
    const cpu = median(ratios(summed('withIt', 'cpuMs'), summed('without', 'cpuMs')));
    const note = `${sidesOf(over, under, 'ms')}; main thread alone ${figure(cpu)}`;
    return { measure, samples: ratios(over, under), atMost, note };
  }

  const lines = [
    await compare('A 200 MB download, with ÷ without', download(origin), 1.05, 21),
    await compare('1,000 ordinary fetches, with ÷ without', fetches(origin, 50), 1.01, 7, 20),
  ];
  assert.notEqual(await withIt.evaluate('String(fetch)'), await without.evaluate('String(fetch)'), 'The tap is on');
  assert.equal(await overlayNow(withIt), 'none');

  for (const page of [without, withIt]) {
    const run = await puppet.prompt(page);
    if (page === withIt) await shows(page, 'waiting');
    run.finish();
  }
  await shows(withIt, 'idle');
  return [...lines, await compare('The same on a page that has loaded the decoders', fetches(origin, 50), 1.05, 7, 20)];
}

async function timerOf(page: Page) {
  const cpuOf = await cpuMeter(page);
  return async (code: string) => {
    let ms = 0;
    const timed = `(async () => { const from = performance.now(); ${code}; return performance.now() - from; })()`;
    const cpuMs = await cpuOf(async () => (ms = (await page.evaluate(timed)) as number));
    return { ms, cpuMs };
  };
}
