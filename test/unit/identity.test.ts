// Every run and every call is stored exactly once, whichever tabs hear whichever parts of a stream. Each tab here is the
// real path from the network to the database.
import 'fake-indexeddb/auto';
import * as fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import { LIMITS } from '../../lib/model/limits.ts';
import type { Stamped } from '../../lib/model/signal.ts';
import { statusOf } from '../../lib/model/status.ts';
import { play } from '../../lib/replay/replay.ts';
import { unfinishedIn } from '../../lib/storage/history/journals.ts';
import { listSessions, readWhole } from '../../lib/storage/history/read.ts';
import { record } from '../../lib/storage/history/record.ts';
import { emptyHistory } from '../support/history.ts';
import { opencodeEvents } from '../support/opencode-events.ts';
import { Net, STARTED_AT } from './conformance/wire.ts';

const ORIGIN = 'http://localhost';
const STEP_MS = 100;
const range = (length: number) => Array.from({ length }, (_, index) => index);

interface Sent {
  t: number;
  event: object;
}

/** What an opencode server sends for runs of these numbers of calls. */
function stream(...calls: number[]): Sent[] {
  let t = 0;
  const events = opencodeEvents(() => STARTED_AT + t);
  const next = (make: () => object | object[]) => ((t += STEP_MS), [make()].flat().map((event) => ({ t, event })));
  return calls.flatMap((count, index) => {
    const run = `run${index}`;
    return [
      ...next(() => events.begin(run)),
      ...range(count).flatMap((call) => [
        ...next(() => events.step(run, `${run}.${call}`)),
        ...next(() => events.call(`${run}-${call}`, 'bash')),
        ...next(() => events.result(`${run}-${call}`, false, 'bash')),
      ]),
      ...next(() => [events.step(run, `${run}.${Math.max(0, count - 1)}`, { finish: 'stop' }), events.status('idle')]),
    ];
  });
}

/** A page that hears `sent`, but nothing before `thawsAt`. */
function listen(sent: Sent[], thawsAt = 0): Net {
  const net = new Net();
  net.t = Math.max(0, (sent[0]?.t ?? 0) - 1);
  net.stream('/global/event');
  net.sse(opencodeEvents(() => 0).connected());
  for (const { t, event } of sent) {
    net.t = Math.max(t, thawsAt);
    net.sse(event);
  }
  return net;
}

let pages = 0;
const signalsOf = (net: Net) => play(net.trace, `page-${pages++}`).signals;

/** Saves tabs' signals in the order that they came, in batches. */
async function save(tabs: Stamped[][], batch = 500) {
  const batches = tabs.flatMap((signals, tab) =>
    range(Math.ceil(signals.length / batch)).map((index) => ({
      tab,
      own: signals.slice(index * batch, (index + 1) * batch),
    })),
  );
  for (const { tab, own } of batches.sort((a, b) => a.own.at(-1)!.at - b.own.at(-1)!.at))
    await record(ORIGIN, tab, own);
}

const storedRuns = async () => (await Promise.all((await listSessions()).map(readWhole))).flatMap(({ runs }) => runs);

/** Each run's outcome, and each of its calls' outcome and length. */
const stored = async () =>
  (await storedRuns())
    .sort((a, b) => a.id!.localeCompare(b.id!, 'en', { numeric: true }))
    .map(({ outcome, spans }) => [
      outcome,
      ...spans.filter(({ kind }) => kind === 'tool').map((call) => `${call.outcome} ${call.durationMs}`),
    ]);
const whole = (...calls: number[]) => calls.map((count) => ['completed', ...range(count).map(() => `ok ${STEP_MS}`)]);

beforeEach(emptyHistory);

// The longer run has more calls than a page remembers.
test.for([301, LIMITS.recentCalls + 501])(
  'an AI SDK run of %i calls is reloaded, and resumed from its first chunk',
  async (calls) => {
    const chunks = [
      { type: 'start', messageId: 'm' },
      ...range(calls).flatMap((call) => [
        { type: 'tool-input-available', toolCallId: `${call}`, toolName: 'bash' },
        { type: 'tool-output-available', toolCallId: `${call}` },
      ]),
      { type: 'finish' },
    ];
    const headers = { 'x-vercel-ai-ui-message-stream': 'v1' };
    const [first, second] = [new Net(), new Net()];
    first.stream('/api/chat', { id: 'chat', messages: [], trigger: 'submit-message' }, undefined, headers);
    for (const chunk of chunks.slice(0, -2)) {
      first.t += STEP_MS;
      first.sse(chunk);
    }
    await save([signalsOf(first)]);

    second.t = first.t + 10;
    second.stream('/api/chat/chat/stream', undefined, undefined, headers);
    for (const chunk of chunks.slice(0, -2)) second.sse(chunk);
    second.t = first.t + 5 * STEP_MS;
    for (const chunk of chunks.slice(-2)) second.sse(chunk);
    second.line('close');
    const unfinished = await unfinishedIn(ORIGIN, 0);
    await save([play(second.trace, 'reloaded', (tracker) => tracker.resume(unfinished)).signals]);
    expect(await stored()).toEqual([[...whole(calls - 1)[0]!, `ok ${5 * STEP_MS}`]]);
  },
);

test('two tabs show a session, and one crashes', async () => {
  const sent = stream(36);
  await save([signalsOf(listen(sent.slice(0, 34))), signalsOf(listen(sent))], 7);
  expect(await stored()).toEqual(whole(36));
});

test.each([
  ['20 calls', [20]],
  ['140 runs', range(140).map(() => 1)],
])('one of two tabs is frozen through %s', async (_, calls) => {
  const sent = stream(...calls);
  await save([signalsOf(listen(sent)), signalsOf(listen(sent, 600_000))]);
  expect(await stored()).toEqual(whole(...calls));
});

test('the only tab is frozen through 3,000 calls', async () => {
  const { signals, tracker } = play(listen(stream(3000), 3600_000).trace);
  await save([signals], 5000);
  expect(await stored()).toEqual(whole(3000));
  expect(statusOf(tracker.sessions.get('ses_a')).state).toBe('idle');
});

test('a connection that comes back to no busy session shows as idle', () => {
  const net = listen(stream(2).slice(0, 5));
  const state = () => statusOf(play(net.trace).tracker.sessions.get('ses_a')).state;
  net.line('error', { name: 'TypeError' });
  expect(state()).toBe('disconnected');
  net.stream('/global/event');
  net.sse(opencodeEvents(() => 0).connected());
  net.request('/session/status', undefined, {});
  expect(state()).toBe('idle');
});

test('any tabs, each hearing any part of a stream at any time, add nothing to what one whole hearing stores', async () => {
  const part = fc.record({ from: fc.nat(60), length: fc.nat(60), thawsAt: fc.nat(20_000), isSentAgain: fc.boolean() });
  const runs = fc.array(fc.nat(4), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(
    runs,
    fc.array(part, { maxLength: 4 }),
    fc.nat(20_000),
    fc.integer({ min: 1, max: 30 }),
    async (calls, parts, thawsAt, batch) => {
      await emptyHistory();
      const sent = stream(...calls);
      const tabs = parts.flatMap(({ from, length, thawsAt, isSentAgain }) => {
        const signals = signalsOf(listen(sent.slice(from % sent.length).slice(0, length), thawsAt));
        // A tab sends a batch again if the background restarted before it answered.
        return isSentAgain ? [signals, signals] : [signals];
      });
      await save([...tabs, signalsOf(listen(sent, thawsAt))], batch);
      expect(await stored()).toEqual(whole(...calls));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

test('tabs that each hear only a part, and all of it between them, store the whole', async () => {
  const property = fc.asyncProperty(
    fc.array(fc.nat(4), { minLength: 1, maxLength: 3 }),
    fc.array(fc.nat(60), { maxLength: 4 }),
    async (calls, cuts) => {
      await emptyHistory();
      const sent = stream(...calls);
      // A page knows which run it has joined from the next step, so each overlaps the one before by a step.
      const edges = [0, ...cuts.map((cut) => cut % sent.length).sort((a, b) => a - b), sent.length];
      await save(
        edges.slice(1).map((to, index) => signalsOf(listen(sent.slice(Math.max(0, edges[index]! - 5), to)))),
        5,
      );
      expect(await stored()).toEqual(whole(...calls));
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 60 });
});
