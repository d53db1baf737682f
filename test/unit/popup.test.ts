import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { common } from '../../assets/locales/common.ts';
import { popup } from '../../assets/locales/popup.ts';
import { ticksOf } from '../../components/timeline/axis.ts';
import { tracksOf } from '../../components/popup/layout.ts';
import { sessionName } from '../../lib/text/session.ts';
import { timeSentence } from '../../lib/text/time-sentence.ts';
import { diagnose } from '../../lib/background/live/diagnosis.ts';
import type { FrameFacts } from '../../lib/background/live/inspect.ts';
import type { Presence, SessionReport } from '../../lib/model/presence.ts';
import { liveSessions } from '../../lib/background/live/sessions.ts';
import type { State } from '../../lib/model/status.ts';
import type { RunOutcome } from '../../lib/model/timeline.ts';
import { call, run, span } from '../support/sample-sessions.ts';

vi.mock('webextension-polyfill', () => ({
  default: {
    i18n: {
      getMessage: (key: keyof typeof popup, values: string[]) =>
        ({ ...common, ...popup })[key].en.replace(/\$(\d)/g, (_, n) => values[n - 1]!),
    },
  },
}));

const A = 'http://localhost:1';
const B = 'https://chat.example';

function going(id: string, state: State, more: Partial<SessionReport> = {}): SessionReport {
  return { id, protocol: 'ai-sdk', startedAt: 10, status: { state, activeAt: 20 }, ...more };
}
function ended(id: string, outcome: RunOutcome): SessionReport {
  return { id, protocol: 'ai-sdk', status: { state: 'idle' }, last: { startedAt: 10, durationMs: 90, outcome } };
}
function tab(tabId: number, sessions: SessionReport[], more: Partial<Presence> = {}): Presence {
  return { tabId, frameId: 0, origin: A, source: `${tabId}`, sessions, ...more };
}

describe('live sessions', () => {
  test('come most urgent first', () => {
    const silent = going('silent', 'tool', { status: { state: 'tool', lostAt: 50 } });
    const all = [
      ended('a', 'stopped'),
      going('b', 'tool'),
      ended('c', 'completed'),
      silent,
      ended('d', 'failed'),
      going('e', 'approval'),
    ];
    expect(liveSessions([tab(1, all)], 100).map(({ id, urgency }) => `${id} ${urgency}`)).toEqual([
      'e needsYou',
      'd failed',
      'silent lost',
      'c finished',
      'b working',
      'a idle',
    ]);
  });

  test('are listed once, as the best informed tab tells, with the tab that shows them', () => {
    const stale = tab(1, [going('s', 'disconnected')], { onScreen: 's' });
    const list = liveSessions([stale, tab(2, [ended('s', 'completed')]), tab(3, [going('s', 'tool')], { origin: B })]);
    expect(list).toMatchObject([
      { key: `${A} s`, urgency: 'finished', tabId: 1, isOnScreen: true },
      { key: `${B} s`, urgency: 'working', tabId: 3, isOnScreen: false },
    ]);
  });

  test('have the length that the tab which sent the prompt saw', () => {
    const told = (startedAt: number, durationMs: number) => ({
      ...ended('s', 'failed'),
      last: { startedAt, durationMs, outcome: 'failed' as const },
    });
    const [sender, bystander, later] = [told(1000, 1400), told(2340, 76), told(3000, 50)].map((each, id) =>
      tab(id, [each]),
    );
    const lengthOf = (...tabs: Presence[]) => liveSessions(tabs)[0]!.last!.durationMs;
    expect([lengthOf(sender, bystander), lengthOf(bystander, sender), lengthOf(sender, later)]).toEqual([
      1400, 1400, 50,
    ]);
  });

  test('take in their subagents, and a question from two levels down', () => {
    const family = [
      going('grandchild', 'approval', { parentId: 'child' }),
      going('child', 'tool', { parentId: 'root' }),
      going('root', 'tool'),
    ];
    expect(liveSessions([tab(1, family)])).toMatchObject([
      { id: 'root', urgency: 'needsYou', subagents: { length: 2 } },
    ]);
    const background = [ended('root', 'completed'), going('child', 'tool', { parentId: 'root' })];
    expect(liveSessions([tab(1, background)])).toMatchObject([{ id: 'root', urgency: 'working' }]);
  });

  test('lose none and repeat none, whatever parents a page claims', async () => {
    const ids = fc.constantFrom(...'abcdef');
    const reports = fc.uniqueArray(fc.tuple(ids, fc.option(ids, { nil: undefined })), { selector: ([id]) => id });
    const holds = fc.property(reports, (pairs) => {
      const list = liveSessions([
        tab(
          1,
          pairs.map(([id, parentId]) => going(id, 'tool', { parentId })),
        ),
      ]);
      const listed = list.flatMap((session) => [session, ...session.subagents]).map(({ id }) => id);
      expect(listed.sort()).toEqual(pairs.map(([id]) => id).sort());
    });
    await fc.assert(holds, { seed: 1 });
  });

  test('go by their name, the title they had on screen, a remembered title, or what differs', () => {
    const session = { origin: A, id: 's1', protocol: 'ai-sdk', model: 'gpt-5', startedAt: Date.now() };
    const seen = { text: 'Open', isShared: false };
    expect(sessionName({ ...session, name: 'Name', title: 'Old' }, seen)).toBe('Name');
    expect(sessionName({ ...session, title: 'Old' }, seen)).toBe('Open');
    expect(sessionName({ ...session, title: 'Old' })).toBe('Old');
    expect(sessionName(session, { ...seen, isShared: true })).toMatch(/^\d+\D\d\d.* #\w{4} · Open$/);
    expect(sessionName(session)).toMatch(/^\d+\D\d\d.* #\w{4} · AI SDK · gpt-5$/);
    const twins = [session, { ...session, id: 's2' }, { ...session, origin: B }];
    expect(new Set(twins.map((each) => sessionName(each).slice(0, 14))).size).toBe(3);
  });
});

describe('the sentence', () => {
  test.each([
    ['0ms', run(0, 0, [])],
    ['3.0s: 3.0s in slow', run(0, 3000, [call('quick', 0, 700), call('slow', 0, 3000)])],
    [
      '15s: 6s in 3 other tools, 5s in a, 4s in b',
      run(0, 15_000, [
        call('a', 0, 5000),
        call('b', 5000, 4000),
        ...[0, 1, 2].map((n) => call(`c${n}`, 9000 + n * 2000, 2000)),
      ]),
    ],
    ['12s: 9s waiting, 3s not seen', run(0, 12_000, [span('waiting', 0, 9000)], { inferred: true })],
    [
      '2h 00m: 1h 59m waiting for you, 1m 00s model',
      run(0, 7_200_000, [span('approval', 0, 7_150_000), span('output', 7_150_000, 50_000)]),
    ],
  ])('%s', (sentence, each) => expect(timeSentence(each)).toBe(sentence));

  const bound = (...args: Parameters<typeof call>) => ({ ...call(...args), timing: undefined, batched: true });
  test.each([
    ['7.0s: 7.0s in subagent', [call('subagent', 0, 6998), bound('read', 0, 7000)]],
    ['7.0s: up to 5.0s in read, 2.0s in bash', [call('bash', 0, 2000), bound('read', 0, 7000)]],
    ['7.0s: 6.0s model, up to 1.0s in read', [bound('read', 0, 7000), span('output', 1000, 6000)]],
    ['7.0s: up to 7.0s in read / bash', [bound('read', 0, 7000), bound('bash', 10, 6990)]],
    ['7.0s: up to 7.0s in 4 tools', [...'abcd'].map((tool) => bound(tool, 0, 7000))],
    [
      '7.0s: 3.0s in a, 2.5s in b, up to 1.5s in 2 other tools',
      [call('a', 0, 3000), call('b', 3000, 2500), call('c', 5500, 1000), bound('d', 6500, 500)],
    ],
  ])('with upper bounds: %s', (sentence, spans) => expect(timeSentence(run(0, 7000, spans))).toBe(sentence));

  test('has parts that add up to its whole', async () => {
    const holds = fc.property(
      fc.array(fc.integer({ min: 3400, max: 14_000 }), { minLength: 3, maxLength: 4 }),
      (lengths) => {
        let at = 0;
        const spans = lengths.map((ms, n) => call(`t${n}`, (at += ms) - ms, ms));
        const [whole, ...parts] = [...timeSentence(run(0, at, spans)).matchAll(/(\d+)s/g)].map(([, n]) => Number(n));
        expect(parts.reduce((a, b) => a + b)).toBe(whole);
      },
    );
    await fc.assert(holds, { seed: 1 });
  });
});

describe('the timeline', () => {
  test('has from three to six round ticks at any length', async () => {
    const holds = fc.property(fc.integer({ min: 2, max: 60 * 24 * 3600_000 }), fc.nat(9), (longest, digits) => {
      const totalMs = Math.max(2, Math.round(longest / 10 ** digits));
      const whole = { from: 0, to: totalMs };
      const ticks = ticksOf([whole], whole, 5).map(({ ms }) => ms);
      expect(ticks.length).toBeGreaterThanOrEqual(3);
      expect(ticks.length).toBeLessThanOrEqual(6);
      expect(ticks.at(-1)).toBeLessThanOrEqual(totalMs);
    });
    await fc.assert(holds, { seed: 1 });
  });

  test('places a subagent by its own start, and a duration with no start nowhere', () => {
    const delegated = [{ session: 'child', id: 'child', run: run(1500, 300, [call('grep', 100, 200)]) }];
    expect(tracksOf({ run: run(1000, 900, [call('late', undefined, 400)]), delegated })).toMatchObject([
      { name: 'subagents', lanes: [[{ tool: 'grep', startMs: 600 }]] },
    ]);
  });
});

describe('the diagnosis', () => {
  const frame = (notices = {}, isLate = false, origin = A): FrameFacts => ({
    origin,
    embeds: [],
    relay: { isLate, notices },
  });
  const inferred = [going('s', 'waiting', { protocol: 'dom' })];

  test.each<[string | undefined, string, FrameFacts[], Presence[]]>([
    ['reload', 'no relay runs', [{ origin: A, embeds: [] }], []],
    ['reload', 'the page cannot be read', [], []],
    ['reload', 'the tap came late, and only the page’s looks show a run', [frame({}, true)], [tab(1, inferred)]],
    [
      undefined,
      'the tap came late, and has seen a run',
      [frame({ protocol: 'ai-sdk', isDecoded: true }, true)],
      [tab(1, [going('s', 'tool')])],
    ],
    [
      'reload',
      'the tap came late, and has heard only a prompt',
      [frame({ protocol: 'dsh', isInferred: true }, true)],
      [],
    ],
    ['outdated', 'inference had to stand in for a decoder', [frame({ protocol: 'dsh', isInferred: true })], []],
    ['ready', 'the decoder has since caught up', [frame({ protocol: 'dsh', isInferred: true, isDecoded: true })], []],
    [
      'outdated',
      'it follows only part of a run',
      [frame({ isInferred: true, isDecoded: true, unknown: { 'dsh x': 1 } })],
      [],
    ],
    ['quiet', 'nothing was heard', [frame()], []],
    ['ready', 'a harness was heard, and no run', [frame({ protocol: 'ai-sdk', unrecognised: true })], []],
    ['button', 'the pill stands in', [frame()], [tab(1, inferred, { hasButton: false })]],
  ])('is %s when %s', (diagnosis, _, frames, presences) => {
    expect(diagnose({ sites: [{ origin: A, isOn: true }], frames }, presences).diagnosis).toBe(diagnosis);
  });

  test('warns that alerts may be missed only where the look is all that is left', () => {
    const isByLook = (notices: object, presences: Presence[] = []) =>
      diagnose({ sites: [{ origin: A, isOn: true }], frames: [frame(notices)] }, presences).isByLook;
    const read = tab(1, [{ ...inferred[0]!, protocol: 'common' }]);
    expect([isByLook({}, [tab(1, inferred)]), isByLook({ unrecognised: true })]).toEqual([true, true]);
    expect([isByLook({}), isByLook({ unrecognised: true }, [read])]).toEqual([false, false]);
  });

  test('does not call a page off when the chat in its frame is on', () => {
    const sites = [B, A].map((origin) => ({ origin, isOn: origin === A }));
    expect(diagnose({ sites: sites.slice(0, 1), frames: [] }, []).diagnosis).toBe('off');
    expect(diagnose({ sites, frames: [frame({ oversize: true })] }, [])).toEqual({
      diagnosis: 'quiet',
      isByLook: false,
      offFrames: [],
      limits: ['oversize'],
    });
  });
});
