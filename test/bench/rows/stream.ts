// What each way of watching a stream adds to a page that only counts its bytes.
import assert from 'node:assert/strict';
import { until } from '../../harnesses/rig/until.ts';
import type { Running } from '../../support/browser.ts';
import { serve } from '../../support/server.ts';
import { CHAT, latestRun } from '../rig/chat.ts';
import { cpuMeter } from '../rig/meters.ts';
import { cloning, PEERS, peerScript } from '../rig/observers.ts';
import { interleave, ratios } from '../rig/samples.ts';
import { openTab, type Sides } from '../rig/sides.ts';
import { FRAMES, STREAMS } from '../rig/streams.ts';
import { sidesOf, type Line } from '../rig/table.ts';

type Stream = (typeof STREAMS)[keyof typeof STREAMS];

export async function stream(sides: Sides): Promise<Line[]> {
  const lines = [];
  for (const [name, shape] of Object.entries(STREAMS)) {
    lines.push(...(await compare(sides, name, shape, name === 'AI SDK' ? PEERS : {})));
  }
  return lines;
}

async function compare({ plain, extended, own }: Sides, name: string, shape: Stream, peers: Partial<typeof PEERS>) {
  const body = shape.body();
  const { origin } = own(
    await serve({
      [shape.path]: (_, response) =>
        response.writeHead(200, { 'content-type': 'text/event-stream' }).write(body, () => response.end()),
      '/': CHAT,
    }),
  );
  const read = `(async () => {
    const counted = new Promise((resolve) => (globalThis.seen = resolve));
    const { body } = await fetch('${shape.path}', { method: 'POST', body: ${JSON.stringify(JSON.stringify(shape.request))} });
    let bytes = 0;
    for (let reader = body.getReader(), read; !(read = await reader.read()).done; ) bytes += read.value.length;
    return { bytes, count: globalThis.isWatched ? await counted : 0 };
  })()`;

  /** A page with one observer. `finish` waits for what it does outside the page. */
  async function side(running: Running, script = '', count = 0, finish = async () => {}) {
    const page = await openTab(running, origin);
    if (script) await page.evaluate(`${script}; globalThis.isWatched = true`);
    const cpuOf = await cpuMeter(page);
    return async () => {
      await page.bringToFront();
      return cpuOf(async () => {
        assert.deepEqual(await page.evaluate(read), { bytes: body.length, count });
        await finish();
      });
    };
  }

  let storedAt = 0;
  async function stored() {
    const run = await until('the run to be stored', async () => {
      const latest = await latestRun(extended, origin);
      return latest?.startedAt > storedAt && latest.outcome === 'completed' && latest;
    });
    assert.equal(run.outputTokens, FRAMES, 'The decoder read the last frame');
    storedAt = run.startedAt;
  }

  const readers: Record<string, () => Promise<number>> = {
    bare: await side(plain),
    ours: await side(extended, '', 0, stored),
    cloning: await side(plain, await cloning(), FRAMES),
  };
  for (const [peer, { source }] of Object.entries(peers))
    readers[peer] = await side(plain, await peerScript(source), 1);
  const ms = await interleave({ rounds: 11, warmUps: 2 }, readers);

  const added = (side: string) => ms[side]!.map((sample, round) => ((sample - ms.bare![round]!) * 1e6) / FRAMES);
  const samples = (side: string) => ratios(added(side), added('cloning'));
  const note = (side: string) => sidesOf(added(side), added('cloning'), 'ns');
  const measure = `Time added to each of 200,000 ${name} frames ÷ that added by cloning and parsing`;
  return [
    { measure, samples: samples('ours'), atMost: 0.5, note: note('ours') },
    ...Object.entries(peers).map(([peer, { unread }]) => ({
      measure: `The same for ${peer}`,
      samples: samples(peer),
      note: `${note(peer)}; ${unread}`,
    })),
  ];
}
