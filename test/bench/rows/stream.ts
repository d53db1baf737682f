// What each way of watching a stream adds to a page that only counts its bytes.
import assert from 'node:assert/strict';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../harnesses/rig/until.ts';
import type { Running } from '../../support/browser.ts';
import { serve } from '../../support/server.ts';
import { CHAT, latestRun } from '../rig/chat.ts';
import { cpuMeter } from '../rig/meters.ts';
import { cloning, PEERS, peerScript } from '../rig/observers.ts';
import { interleave, ratios, together } from '../rig/samples.ts';
import { launchPlain, nextFrame, openTab, type Sides } from '../rig/sides.ts';
import { STREAMS } from '../rig/streams.ts';
import { figure, sidesOf, type Line } from '../rig/table.ts';

interface Case {
  name: keyof typeof STREAMS;
  count: number;
  /**
   * The server writes a frame each millisecond, to all sides at once, and not all in one burst. The tabs are then hidden:
   * over so few frames, drawing the overlay would outweigh what each one costs.
   */
  isPaced?: boolean;
  atMost?: number;
  peers?: typeof PEERS;
}

const CASES: Case[] = [
  { name: 'AI SDK', count: 200_000, atMost: 0.5, peers: PEERS },
  { name: 'OpenAI Chat', count: 200_000, atMost: 0.5 },
  { name: 'home-made', count: 200_000 },
  { name: 'AI SDK', count: 2000, isPaced: true, atMost: 0.7 },
];

export async function stream(sides: Sides): Promise<Line[]> {
  const lines = [];
  for (const each of CASES) lines.push(...(await compare(sides, each)));
  return lines;
}

async function compare({ plain, extended, own }: Sides, each: Case): Promise<Line[]> {
  const { name, count, isPaced, atMost, peers } = each;
  const shape = STREAMS[name];
  const frames = shape.frames(count);
  const body = Buffer.from(frames.join(''));
  const waiting: ServerResponse[] = [];
  async function answer(_: unknown, response: ServerResponse) {
    response.writeHead(200, { 'content-type': 'text/event-stream', 'x-content-type-options': 'nosniff' });
    if (!isPaced) return void response.write(body, () => response.end());
    if (waiting.push(response) < Object.keys(readers).length) return;
    const all = waiting.splice(0);
    for (const frame of frames) {
      for (const listener of all) listener.write(frame);
      await sleep(1, all.push(all.shift()!));
    }
    for (const listener of all) listener.end();
  }
  const { origin } = own(await serve({ [shape.path]: answer, '/': CHAT }));
  const read = `(async () => {
    const counted = new Promise((resolve) => (globalThis.seen = resolve));
    const { body } = await fetch('${shape.path}', { method: 'POST', body: ${JSON.stringify(JSON.stringify(shape.request))} });
    let bytes = 0;
    for (let reader = body.getReader(), read; !(read = await reader.read()).done; ) bytes += read.value.length;
    return { bytes, seen: globalThis.isWatched ? await counted : 0 };
  })()`;

  /** A page with one observer. `finish` waits for what it does outside the page. */
  async function side(running: Running, script = '', seen = 0, finish = async () => {}) {
    const page = await openTab(running, origin);
    if (script) await page.evaluate(`${script}; globalThis.isWatched = true`);
    const cpuOf = await cpuMeter(page);
    return async () => {
      if (!isPaced) await page.bringToFront().then(() => nextFrame(page));
      return cpuOf(async () => {
        assert.deepEqual(await page.evaluate(read), { bytes: body.length, seen });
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
    assert.equal(run.protocol, shape.protocol);
    if (shape.protocol !== 'common') assert.equal(run.outputTokens, count, 'The decoder read the last frame');
    storedAt = run.startedAt;
  }

  // Pages of one browser that work at the same time keep the processor's caches warm for each other.
  const other = isPaced ? own(await launchPlain()) : plain;
  const readers: Record<string, () => Promise<number>> = {
    bare: await side(plain),
    ours: await side(extended, '', 0, stored),
    cloning: await side(other, await cloning(), count),
  };
  for (const [peer, { source }] of Object.entries(peers ?? {}))
    readers[peer] = await side(plain, await peerScript(source), 1);
  if (isPaced) await Promise.all([plain, extended, other].map((running) => openTab(running)));
  const ms = isPaced ? await together({ rounds: 15 }, readers) : await interleave({ rounds: 11, warmUps: 2 }, readers);

  const added = (side: string) => ms[side]!.map((sample, round) => ((sample - ms.bare![round]!) * 1e6) / count);
  const samples = (side: string) => ratios(added(side), added('cloning'));
  const note = (side: string) => sidesOf(added(side), added('cloning'), 'ns');
  const frame = `each of ${figure(count)} ${name} frames${isPaced ? ', sent one by one to a hidden tab,' : ''}`;
  const measure = `Time added to ${frame} ÷ that added by cloning and parsing`;
  return [
    { measure, samples: samples('ours'), atMost, note: note('ours') },
    ...Object.entries(peers ?? {}).map(([peer, { unread }]) => ({
      measure: `The same for ${peer}`,
      samples: samples(peer),
      note: `${note(peer)}; ${unread}`,
    })),
  ];
}
