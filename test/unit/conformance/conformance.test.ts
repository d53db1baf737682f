// Each kind of fault, against each decoder whose wire can meet it. The wires here are written by hand, so this shows
// that a decoder keeps the rules of a run. The traces and the real harnesses show that it reads its wire.
import { describe, expect, test } from 'vitest';
import { statusOf } from '../../../lib/model/status.ts';
import type { Run } from '../../../lib/model/timeline.ts';
import { PROTOCOLS } from '../../../lib/page/protocols/index.ts';
import { play, replay } from '../../../lib/replay/replay.ts';
import { traceNames } from '../../support/traces.ts';
import { CODING_AGENTS } from './coding-agents.ts';
import { HARNESSES } from './harnesses.ts';
import { HOME_MADE } from './home-made.ts';
import { LOCAL_APPS } from './local-apps.ts';
import { MODEL_APIS } from './model-apis.ts';
import { OPEN_PROTOCOLS } from './open-protocols.ts';
import { MARKER, Net, type Wire, type Wires } from './wire.ts';

const WIRES: Wires = { ...HARNESSES, ...CODING_AGENTS, ...LOCAL_APPS, ...OPEN_PROTOCOLS, ...MODEL_APIS, ...HOME_MADE };

/** A run's steps, a second apart. */
type Step = (wire: Wire, net: Net) => unknown;
const text: Step = (wire) => wire.text?.(MARKER);
const call =
  (tool: string, id = 'c'): Step =>
  (wire) => (wire.call!(id, tool), wire.handOver?.());
const result =
  (failed = false, output: object = { found: MARKER }, id = 'c'): Step =>
  (wire) =>
    wire.result!(id, failed, output);
const close: Step = (wire, net) => (wire.close?.(), wire.carrier === 'stream' && net.line('close'));
const finish =
  (word?: string): Step =>
  (wire, net) => (wire.finish(word ?? wire.words?.[0]), close(wire, net));
const cut =
  (name: string): Step =>
  (_, net) =>
    net.line('error', { name });
const wait =
  (ms: number): Step =>
  (_, net) =>
    (net.t += ms - 1000);
/** A wire that tells only of calls has no run until there is one. */
const work: Step = (wire) => (wire.text ? wire.text(MARKER) : wire.call!('c', 'search'));

interface Seen {
  run: Run;
  /** What the overlay shows at the end. */
  state: string;
  tools: Run['spans'];
  ms(kind: string): number;
}

interface Fault {
  needs?(wire: Wire): unknown;
  status?: number;
  steps: Step[];
  check(seen: Seen, wire: Wire): void;
}

const endsAs =
  (outcome: string, state = 'idle') =>
  (seen: Seen) =>
    expect([seen.run.outcome, seen.state]).toEqual([outcome, state]);
const isStream = (wire: Wire) => wire.carrier === 'stream';
/** These tell of a call only when it is over, or end their run with it. */
const showsCalls = (wire: Wire) => wire.call && (wire.text ?? wire.carrier === 'stream');

function failsWith(output: object): Fault {
  return {
    needs: (wire) => wire.hasOutput,
    steps: [call('search'), result(false, output), text, finish()],
    check: ({ tools }) => expect(tools).toMatchObject([{ outcome: 'failed' }]),
  };
}

const FAULTS: Record<string, Fault> = {
  'an ordinary call and answer': {
    needs: (wire) => wire.call,
    steps: [call('search'), result(), text, finish()],
    check({ run, tools }, wire) {
      expect([run.outcome, tools]).toMatchObject(['completed', [{ tool: 'search', outcome: 'ok' }]]);
      expect(tools[0]!.unchecked).toBe(wire.marksFailure ? undefined : true);
    },
  },

  'a finish that more output follows, however much later': {
    needs: (wire) => wire.close,
    steps: [text, (wire) => wire.finish(wire.words![0]), wait(10_000), text, finish()],
    check: ({ run }) => expect(run).toMatchObject({ outcome: 'completed', durationMs: 14_000 }),
  },
  'a finish on a stream that stays open': {
    needs: (wire) => wire.close && wire.hosted,
    steps: [text, (wire) => wire.finish(wire.words![0]), wait(60_000), (_, net) => net.line('close')],
    check: ({ run }) => expect(run).toMatchObject({ outcome: 'completed', durationMs: 2000 }),
  },
  'an ending in a word that is not known': {
    needs: (wire) => wire.words,
    steps: [text, finish('new_word')],
    check: endsAs('unknown'),
  },
  'an error, with the usual end after it': {
    needs: (wire) => wire.error,
    steps: [text, (wire) => wire.error!(), (wire, net) => (isStream(wire) ? finish()(wire, net) : undefined)],
    check: endsAs('failed'),
  },

  'a prompt that the server refuses': {
    needs: (wire) => !wire.hasNoStatus,
    status: 400,
    steps: [],
    check: endsAs('failed'),
  },
  'a refusal that the page retries': {
    needs: (wire) => wire.handOver,
    status: 429,
    steps: [(wire, net) => ((net.status = 200), wire.prompt()), text, finish()],
    check: ({ run, ms }) => expect([run.outcome, ms('retry')]).toEqual(['completed', 1000]),
  },
  "the page's abort": { needs: isStream, steps: [work, cut('AbortError')], check: endsAs('stopped') },
  "the page's time limit": { needs: isStream, steps: [work, cut('TimeoutError')], check: endsAs('failed') },
  'a lost connection': {
    needs: (wire) => wire.carrier !== 'none',
    steps: [work, cut('TypeError')],
    check: endsAs('unknown', 'disconnected'),
  },
  'a connection that comes back': {
    needs: (wire) => wire.carrier === 'feed',
    steps: [work, cut('TypeError'), (wire) => wire.connect!()],
    check: ({ state }) => expect(state).not.toBe('disconnected'),
  },

  "a tool's failure": {
    needs: (wire) => wire.marksFailure,
    steps: [call('search'), result(true), text, finish()],
    check: ({ run, tools }) => expect([run.outcome, tools]).toMatchObject(['completed', [{ outcome: 'failed' }]]),
  },
  'a result with isError': failsWith({ isError: true }),
  'a result with a status of error': failsWith({ status: 'error' }),
  'a result with an error': failsWith({ error: MARKER }),
  'a call that the provider runs': {
    needs: (wire) => wire.hosted,
    steps: [(wire) => wire.hosted!('h'), (wire) => wire.hostedResult!('h'), text, finish()],
    check: ({ run, tools }) =>
      expect([run.outcome, tools]).toMatchObject(['completed', [{ outcome: 'ok', durationMs: 1000 }]]),
  },
  'a call of the provider that gets no result': {
    needs: (wire) => wire.hosted,
    steps: [(wire) => wire.hosted!('h'), text, wait(9000), finish()],
    check: ({ run, tools }) =>
      expect([run.outcome, tools]).toMatchObject(['completed', [{ outcome: 'unknown', durationMs: 1000 }]]),
  },
  'a call that is cut off before it is whole': {
    needs: (wire) => wire.begin && wire.words?.[1],
    steps: [(wire) => wire.begin!('c', 'write'), (wire, net) => finish(wire.words!.at(-1))(wire, net)],
    check: ({ run, tools }) => expect([run.outcome, tools]).toEqual(['failed', []]),
  },
  'calls that start only when all are written': {
    needs: (wire) => wire.startsTogether,
    steps: [
      (wire) => (wire.call!('a', 'read'), wire.begin!('b', 'write')),
      wait(5000),
      call('write', 'b'),
      (wire) => (wire.result!('a', false, {}), wire.result!('b', false, {}), wire.text!(MARKER)),
      finish(),
    ],
    check: ({ tools }) => expect(tools).toMatchObject([{ durationMs: 1000 }, { durationMs: 1000 }]),
  },

  ...Object.fromEntries(
    ['ask_user', 'AskUserQuestion'].map((tool): [string, Fault] => [
      `${tool}, unanswered`,
      {
        needs: showsCalls,
        steps: [call(tool), wait(600_000), (_, net) => net.request('/other', undefined)],
        check: endsAs('running', 'approval'),
      },
    ]),
  ),
  'a question, answered': {
    needs: showsCalls,
    steps: [call('ask_user'), wait(40_000), (wire, net) => (result()(wire, net), text(wire, net)), finish()],
    check({ run, ms }) {
      expect([run.outcome, ms('approval')]).toEqual(['completed', 41_000]);
      expect(ms('tool')).toBeLessThanOrEqual(1000);
    },
  },
  'generateQuestions, which asks nobody': {
    needs: showsCalls,
    steps: [call('generateQuestions')],
    check: endsAs('running', 'tool'),
  },

  'reasoning between tags': {
    needs: (wire) => wire.readsTags,
    steps: [
      ...['<thi', 'nk>So', ' then</think>', '\n\nYes'].map(
        (piece): Step =>
          (wire) =>
            wire.text!(piece),
      ),
      finish(),
    ],
    check: ({ ms }) => expect([ms('reasoning'), ms('output')]).toEqual([2000, 1000]),
  },
  compaction: {
    needs: (wire) => wire.compact,
    steps: [text, (wire) => wire.compact!(false), wait(60_000), (wire) => wire.compact!(true), finish()],
    check: ({ run, ms }) => expect([run.outcome, ms('compaction')]).toEqual(['completed', 61_000]),
  },
  'a tool that is named with a path': {
    needs: (wire) => wire.call,
    steps: [call(`read:/home/${MARKER}/taxes.txt`, 'a'), result(false, {}, 'a'), text, finish()],
    check: ({ tools }) => expect(tools).toMatchObject([{ tool: 'tool' }]),
  },
};

function see(protocol: string, { steps, status = 200 }: Omit<Fault, 'check'>): Seen {
  const net = Object.assign(new Net(), { status });
  const wire = WIRES[protocol]!(net);
  wire.connect?.();
  net.t += 1000;
  wire.prompt();
  for (const step of steps) {
    net.t += 1000;
    step(wire, net);
  }

  const { tracker, signals, faults } = play(net.trace);
  const { sessions } = replay(net.trace);
  expect(sessions).toMatchObject([{ protocol, runs: [{}] }]);
  expect(faults).toEqual([]);
  expect(JSON.stringify(signals)).not.toContain(MARKER);
  const [
    {
      id,
      runs: [run],
    },
  ] = sessions as any;
  const spansOf = (kind: string): Run['spans'] => run.spans.filter((span: any) => span.kind === kind);
  const ms = (kind: string) => spansOf(kind).reduce((sum, { durationMs }) => sum + durationMs, 0);
  return { run, state: statusOf(tracker.sessions.get(id)).state, tools: spansOf('tool'), ms };
}

test('every decoder has a wire here, and a trace', () => {
  // The reader of common words has no wire of its own. It is measured on all the others'.
  const ids = PROTOCOLS.flatMap(({ id }) => (id === 'common' ? [] : id)).sort();
  expect(Object.keys(WIRES).sort()).toEqual(ids);
  expect([...new Set(traceNames().map((name) => name.split('/')[0]))].sort()).toEqual(ids);
});

describe.each(Object.keys(WIRES))('%s', (protocol) => {
  const wire = WIRES[protocol]!(new Net());
  const faults = Object.entries(FAULTS).filter(([, { needs = () => true }]) => needs(wire));

  test.each(faults)('%s', (_, fault) => {
    expect.hasAssertions();
    fault.check(see(protocol, fault), wire);
  });

  test.each(wire.words?.slice(1) ?? [])('a reply that ends with %s has failed', (word) => {
    expect(see(protocol, { steps: [text, finish(word)] }).run.outcome).toBe('failed');
  });
});
