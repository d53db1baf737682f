// A page's event, a decoder and inference on one page.
import { describe, expect, test } from 'vitest';
import { Tracker } from '../../lib/model/fold/tracker.ts';
import { ANNOUNCED, INFERRED, type Signal, type Stamped } from '../../lib/model/signal.ts';
import { statusOf } from '../../lib/model/status.ts';
import type { Session } from '../../lib/model/timeline.ts';
import { sessionsOf } from '../../lib/replay/history.ts';
import { play, replay } from '../../lib/replay/replay.ts';
import { Net } from './conformance/wire.ts';

const runsOf = (sessions: Session[]) =>
  sessions.flatMap(({ protocol, runs }) =>
    runs.map(({ spans, ...run }) => ({
      ...run,
      protocol,
      spans: spans.map(({ kind, tool, outcome, durationMs }) =>
        [kind, tool, outcome, durationMs].filter(Boolean).join(' '),
      ),
    })),
  );

describe('a page that calls a model’s API and announces its state', () => {
  const CALL = { id: 'c1', type: 'function', function: { name: 'rm', arguments: '{}' } };
  const ASKED = [{ role: 'user', content: 'Tidy up' }];
  const ANSWERED = [
    ...ASKED,
    { role: 'assistant', tool_calls: [CALL] },
    { role: 'tool', tool_call_id: 'c1', content: '' },
  ];

  function page() {
    const net = new Net();
    net.open('event', 'http://localhost/');
    const say = (detail: object, thenMs = 0) => (net.line('data', { text: detail }, 1), (net.t += thenMs));
    const ask = (messages: object[]) => net.stream('/v1/chat/completions', { model: 'm1', stream: true, messages });
    function reply(delta: object, finish_reason: string) {
      net.t += 1000;
      const chunk = { id: `r${net.conn}`, object: 'chat.completion.chunk' };
      net.sse({ ...chunk, choices: [{ index: 0, delta }] });
      net.t += 1000;
      const usage = { prompt_tokens: 10, completion_tokens: 5 };
      net.sse({ ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage });
      net.sse('[DONE]');
      net.line('close');
    }
    const states = () => [...play(net.trace).tracker.sessions.values()].map((each) => statusOf(each).state);
    return { net, say, ask, reply, states };
  }

  describe.each(['before its request', 'after its request', 'at the approval'])('first %s', (when) => {
    function run({ net, say, ask, reply, states }: ReturnType<typeof page>) {
      if (when === 'before its request') say({ state: 'waiting' });
      ask(ASKED);
      if (when === 'after its request') say({ state: 'waiting' });
      reply({ tool_calls: [{ index: 0, ...CALL }] }, 'tool_calls');
      say({ state: 'approval', tool: 'rm' }, 5000);
      expect(states().filter((state) => state !== 'idle')).toEqual(['approval']);
      say({ state: 'tool', tool: 'rm' }, 300);
      say({ state: 'waiting' });
      ask(ANSWERED);
      reply({ content: 'Done' }, 'stop');
      say({ state: 'idle' });
      expect(new Set(states())).toEqual(new Set(['idle']));
      net.t += 500;
    }

    test('has one run for each prompt, with the page’s steps and the decoder’s figures', () => {
      const both = page();
      run(both);
      run(both);
      const runs = runsOf(replay(both.net.trace).sessions);
      expect(runs).toHaveLength(2);
      for (const { spans, ...each } of runs) {
        expect(each).toMatchObject({ outcome: 'completed', durationMs: 9300, model: 'm1', outputTokens: 10 });
        expect(spans.filter((span) => /^(approval|tool)/.test(span))).toEqual(['approval rm 5000', 'tool rm ok 300']);
      }
    });
  });

  test('has no run in the rest of a reply after `idle`, and a run for a later request that it does not announce', () => {
    const { net, say, ask, reply } = page();
    say({ state: 'waiting', model: 'mine' });
    ask(ASKED);
    say({ state: 'idle', outcome: 'stopped' });
    reply({ content: 'Done' }, 'stop');
    ask([{ role: 'user', content: 'Again' }]);
    reply({ content: 'Done' }, 'stop');
    expect(runsOf(replay(net.trace).sessions)).toMatchObject([
      { outcome: 'stopped', model: 'mine' },
      { outcome: 'completed', durationMs: 2000 },
    ]);
  });
});

describe('facts of several sources', () => {
  /** Each signal is told a second after the one before. */
  function told(...all: [protocol: string, Signal][]) {
    const signals: Stamped[] = [];
    const tracker = new Tracker('page', (signal) => signals.push(signal));
    tracker.resume([]);
    all.forEach(([protocol, signal], index) => tracker.take({ ...signal, protocol, session: protocol }, 1000 * index));
    return { runs: runsOf(sessionsOf('', signals)), viewed: tracker.viewed?.session };
  }
  const [PROMPT, OUTPUT, END]: Signal[] = [
    { type: 'prompt' },
    { type: 'phase', phase: 'output' },
    { type: 'end', ending: 'completed' },
  ] as const;

  test.each([ANNOUNCED, 'acme'])('inference gives way to %s, which keeps the wait before it', (exact) => {
    const { runs } = told(
      [INFERRED, PROMPT],
      [INFERRED, OUTPUT],
      [exact, PROMPT],
      [exact, OUTPUT],
      [exact, END],
      [INFERRED, OUTPUT],
    );
    expect(runs).toEqual([expect.objectContaining({ protocol: exact, spans: ['waiting 3000', 'output 1000'] })]);
    expect(runs[0]!.inferred).toBeUndefined();
  });

  test('an announcement leaves alone another session’s run that was under way', () => {
    const { runs } = told(['a', PROMPT], ['b', PROMPT], [ANNOUNCED, PROMPT], ['a', END], [ANNOUNCED, END]);
    expect(runs.map(({ protocol, outcome }) => `${protocol} ${outcome}`)).toEqual([
      'a completed',
      'announce completed',
    ]);
  });

  test('inference gives way, on screen too, to a run whose prompt no decoder heard', () => {
    expect(told(['acme', { type: 'view' }], [INFERRED, PROMPT], ['acme', { type: 'start' }])).toMatchObject({
      runs: [{ protocol: 'acme' }],
      viewed: 'acme',
    });
  });

  test.each(['before', 'after'])(
    'inference shows and ends a run whose reply closed unread, %s the page showed it',
    (when) => {
      const early: [string, Signal][] = [
        ['acme', { type: 'close', how: 'ended' }],
        [INFERRED, { type: 'prompt', agoMs: 2000 }],
      ];
      if (when === 'after') early.reverse();
      expect(told(['acme', PROMPT], ...early, [INFERRED, OUTPUT], [INFERRED, END]).runs).toMatchObject([
        { protocol: 'acme', inferred: true, outcome: 'completed', durationMs: 4000 },
      ]);
    },
  );

  test('inference withdraws no run that has ended', () => {
    expect(told([INFERRED, PROMPT], [INFERRED, END], [INFERRED, { type: 'withdraw' }]).runs).toHaveLength(1);
  });

  test('inference only ends what it began, once the decoder has told a step', () => {
    const { runs } = told(
      ['acme', PROMPT],
      [INFERRED, { type: 'ask', id: 'a' }],
      ['acme', OUTPUT],
      [INFERRED, { type: 'answer', id: 'a', decision: 'granted' }],
      [INFERRED, { type: 'tool', call: 'c', tool: 'grep' }],
      ['acme', END],
    );
    expect(runs[0]!.spans).toEqual(['waiting 1000', 'approval 2000', 'output 3000']);
  });

  describe('a guessed ask', () => {
    const GUESS: Signal = { type: 'ask', id: 'g', guessed: true };
    const spansOf = (...all: Signal[]) =>
      told(...all.map((each): [string, Signal] => ['acme', each])).runs.map(({ spans }) => spans.join(', '));

    test('begins no run, and brings none back', () => {
      expect(spansOf(GUESS)).toEqual([]);
      expect(spansOf(PROMPT, { type: 'finish', ending: 'completed' }, GUESS, END)).toEqual(['waiting 1000']);
    });

    test.each<Signal>([OUTPUT, { type: 'answer', id: 'other', decision: 'granted' }])('ends at %j', (next) => {
      expect(spansOf(PROMPT, GUESS, next, END)[0]).toContain('approval 1000');
    });

    test('is not the page’s look’s to make, while the decoder knows every event', () => {
      const { runs } = told(['acme', PROMPT], ['acme', OUTPUT], [INFERRED, { type: 'ask', id: 'a' }], ['acme', END]);
      expect(runs[0]!.spans).toEqual(['waiting 1000', 'output 2000']);
    });
  });

  test('inference does not complete a run in which the decoder sees a tool at work', () => {
    const { runs } = told(['acme', PROMPT], ['acme', { type: 'tool', call: 'c' }], [INFERRED, END]);
    expect(runs).toMatchObject([{ outcome: 'running' }]);
  });
});
