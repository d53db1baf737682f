import { afterEach, describe, expect, test, vi } from 'vitest';
import { foldCards, isShown } from '../../lib/content/cards/cards.ts';
import { CardStore } from '../../lib/content/cards/store.ts';
import { createSpeaker } from '../../lib/content/cards/speech.ts';
import type { Signal, ToolOutcome } from '../../lib/model/signal.ts';
import { DEFAULTS } from '../../lib/storage/settings.ts';
import { Tracker } from '../../lib/model/fold/tracker.ts';

vi.mock('webextension-polyfill', () => ({ default: {} }));

function session(isResumed = true) {
  const tracker = new Tracker('page', () => {});
  const cardStore = new CardStore(tracker);
  if (isResumed) tracker.resume([]);
  const say = (at: number, signal: Signal) => tracker.take({ ...signal, protocol: 'test', session: 's' }, at);
  say(0, { type: 'prompt' });
  return {
    tracker,
    say,
    cards: () => cardStore.of('s'),
    start: (at: number, tool: string, call = tool) => say(at, { type: 'tool', tool, call }),
    end: (at: number, call: string, outcome: ToolOutcome = 'ok') => say(at, { type: 'result', call, outcome }),
    at(now: number, most = 5, page = 0) {
      const shown = cardStore.of('s').filter((card) => isShown(card, now));
      const { cards, folded } = foldCards(shown, most, page);
      const texts = cards.map(({ tool, count, state, durationMs }) =>
        [tool, count > 1 && `×${count}`, state, durationMs].filter(Boolean).join(' '),
      );
      return folded ? [...texts, `+${folded}`] : texts;
    },
  };
}

test('parallel calls end on their own, and even a quick one stays for 3 s', () => {
  const { start, end, at } = session();
  start(100, 'bash', 'a');
  start(100, 'bash', 'b');
  end(120, 'b');
  expect(at(3119)).toEqual(['bash running', 'bash ok 20']);
  expect(at(3120)).toEqual(['bash running']);
});

test('repeats are counted until another tool is called', () => {
  const { start, end, at } = session();
  for (const time of [1000, 2000, 9000, 10_000]) {
    start(time, 'read', `${time}`);
    end(time + 5, `${time}`);
  }
  expect(at(10_005)).toEqual(['read ×4 ok 5']);
  start(20_000, 'bash');
  start(20_000, 'read');
  expect(at(20_000)).toEqual(['bash running', 'read running']);
});

test('a failure leaves after the card of the next success', () => {
  const { start, end, at } = session();
  start(10, 'bash');
  end(20, 'bash', 'failed');
  start(60_000, 'bash', 'again');
  expect(at(60_000)).toEqual(['bash failed 10', 'bash running']);
  end(60_050, 'again', 'failed');
  start(60_060, 'read');
  end(60_070, 'read');
  expect(at(60_070)).toEqual(['bash ×2 failed 50', 'read ok 10']);
  expect(at(63_070)).toEqual(['bash ×2 failed 50']);
  expect(at(65_070)).toEqual([]);
});

test.each([
  ['run beside it', [10, 10]],
  ['run one after another', [20, 2000]],
])('a failure outlasts the successes of calls that %s', (_, [second, third]) => {
  const { start, end, at } = session();
  start(10, 'bash');
  if (third === 10) start(third, 'grep');
  start(second!, 'read');
  end(20, 'bash', 'failed');
  end(1000, 'read');
  if (third !== 10) start(third!, 'grep');
  const last = third === 10 ? 20_000 : 5000;
  end(last, 'grep');
  expect(at(last + 3000)).toEqual(['bash failed 10']);
  expect(at(last + 5000)).toEqual([]);
});

test('a failure leaves when contact is lost, but not if that is soon back', () => {
  const { say, start, end, at } = session();
  start(10, 'bash');
  end(20, 'bash', 'failed');
  say(30, { type: 'lost' });
  expect(at(3030)).toEqual([]);
  start(500, 'read');
  expect(at(3030)).toEqual(['bash failed 10', 'read running']);
});

test('a failure does not stay for the whole of a busy run', () => {
  const { start, end, at } = session();
  start(10, 'bash');
  end(20, 'bash', 'failed');
  for (let now = 1000; now <= 16_000; now += 1000) {
    start(now, 'read', `${now}`);
    end(now + 10, `${now}`);
  }
  expect(at(16_010)).toEqual(['read ×16 ok 10']);
});

test.each(['prompt', 'start'] as const)('a call that was open before this page loaded has no card at a %s', (type) => {
  const earlier = session();
  earlier.say(5, { type: 'start', run: 'first' } as Signal);
  earlier.start(10, 'bash');
  const { run } = earlier.tracker.sessions.get('s')!;
  const tracker = new Tracker('next page', () => {});
  const cardStore = new CardStore(tracker);
  tracker.resume([{ id: 's', protocol: 'test', run: { ...run!, lost: true } } as never]);
  const say = (at: number, signal: Signal) => tracker.take({ ...signal, protocol: 'test', session: 's' }, at);
  if (type === 'prompt') say(5000, { type });
  say(5000, { type: 'start', run: 'next' } as Signal);
  say(5010, { type: 'tool', tool: 'read', call: 'read' });
  expect(cardStore.of('s').map(({ tool, state }) => `${tool} ${state}`)).toEqual(['read running']);
});

test.each(['prompt', 'start'] as const)('a failure outlasts its run, and leaves at the next %s', (type) => {
  const { say, start, end, at } = session();
  start(10, 'read');
  end(20, 'read', 'failed');
  say(30, { type: 'end', ending: 'completed' });
  expect(at(60_000)).toEqual(['read failed 10']);
  say(60_000, { type });
  expect(at(60_000)).toEqual([]);
});

test('with room for one card, it is the running call, and the rest can be paged through', () => {
  const { start, end, at } = session();
  start(10, 'read');
  end(20, 'read', 'failed');
  start(30, 'bash');
  expect([0, 1, 2].map((page) => at(30, 1, page).join())).toEqual([
    'bash running,+1',
    'read failed 10,+1',
    'bash running,+1',
  ]);
});

test('a question is not an approval', () => {
  const { say, start, at } = session();
  start(10, 'choose');
  say(20, { type: 'ask', id: 'q', call: 'choose', question: true });
  expect(at(20)).toEqual(['choose question']);
});

test('an approval is not running time, and a denial has no duration', () => {
  const { say, start, end, at } = session();
  for (const call of ['a', 'b']) {
    start(10, call);
    say(20, { type: 'ask', id: call, call });
  }
  expect(at(30)).toEqual(['a approval', 'b approval']);
  say(5000, { type: 'answer', id: 'a', decision: 'granted' });
  say(5000, { type: 'answer', id: 'b', decision: 'denied' });
  end(7300, 'a');
  expect(at(7300)).toEqual(['a ok 2300', 'b denied']);
});

test.each([
  [{ type: 'end', ending: 'stopped' }, 'bash stopped 90'],
  [{ type: 'end', ending: 'completed' }, 'bash unknown'],
  [{ type: 'lost' }, 'bash unknown'],
  [{ type: 'withdraw' }, 'bash unknown'],
  [{ type: 'prompt', reply: 'next' }, 'bash unknown'],
] as const)('a call with no end stops running at %j', (ending, shown) => {
  const { say, start, at } = session();
  start(10, 'bash');
  say(100, ending);
  expect([at(100), at(3100)]).toEqual([[shown], []]);
});

test('a call is taken up again when contact returns', () => {
  const { say, start, at } = session();
  start(10, 'bash');
  say(100, { type: 'lost' });
  say(9000, { type: 'activity' });
  expect(at(9000)).toEqual(['bash running']);
});

test('past five, the urgent cards stay and the rest are counted', () => {
  const { say, start, end, at } = session();
  for (const tool of 'abcdefgh') start(10, tool);
  end(20, 'a');
  end(30, 'g', 'failed');
  say(30, { type: 'ask', id: 'h', call: 'h' });
  expect(at(30)).toEqual(['b running', 'c running', 'd running', 'g failed 20', 'h approval', '+3']);
});

test('a call that is only reported afterwards gets a card, unless it is history', () => {
  const { say, at } = session();
  say(10, { type: 'result', call: 'a', tool: 'old', outcome: 'failed', replayed: true });
  say(10, { type: 'result', call: 'b', tool: 'search', outcome: 'ok', durationMs: 420 });
  expect(at(10)).toEqual(['search ok 420']);
});

test('signals that the tracker tells twice count once', () => {
  const { tracker, start, end, at } = session(false);
  start(10, 'bash');
  end(20, 'bash');
  tracker.resume([]);
  expect(at(20)).toEqual(['bash ok 10']);
});

describe('speech', () => {
  afterEach(() => vi.unstubAllGlobals());
  const remote = { name: 'remote', lang: navigator.language, localService: false, default: true };
  const local = { name: 'local', lang: 'xx', localService: true };

  function heard(voices: object[], changes: object) {
    const said: string[] = [];
    const speak = ({ text, voice }: any) => said.push(`${voice.name}: ${text}`);
    vi.stubGlobal('speechSynthesis', { getVoices: () => voices, speak });
    vi.stubGlobal(
      'SpeechSynthesisUtterance',
      class {
        constructor(public text: string) {}
      },
    );
    const settings = { ...DEFAULTS, ...changes, tools: { bash: { waitMessage: 'Hold on', errorMessage: 'Sorry' } } };
    const { start, end, cards } = session();
    const speaker = createSpeaker();
    start(0, 'bash', 'a');
    start(200, 'bash', 'b');
    speaker(settings, cards(), 2999);
    said.push('3 s');
    for (const now of [3000, 3200, 4000]) speaker(settings, cards(), now);
    end(5000, 'a', 'failed');
    for (const now of [5000, 5001]) speaker(settings, cards(), now);
    return said;
  }

  test('says each message once, when it is due, with a local voice', () => {
    expect(heard([remote, local], { speak: true })).toEqual(['3 s', 'local: Hold on', 'local: Sorry']);
  });
  test('is off by default', () => expect(heard([local], {})).toEqual(['3 s']));
  test('says nothing when every voice is remote', () => expect(heard([remote], { speak: true })).toEqual(['3 s']));
});
