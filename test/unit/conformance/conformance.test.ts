// The faults that no drawn run has, against each decoder whose wire can meet them. The wires are written by hand, so
// this shows that a decoder keeps the rules of a run. The traces and the real harnesses show that it reads its wire.
import { describe, expect, test } from 'vitest';
import { statusOf } from '../../../lib/model/status.ts';
import type { Run } from '../../../lib/model/timeline.ts';
import { PROTOCOLS } from '../../../lib/page/protocols/index.ts';
import { play, replay } from '../../../lib/replay/replay.ts';
import { traceNames } from '../../support/traces.ts';
import { MARKER, Net, STARTED_AT, type Wire } from './wire.ts';
import { protocolOf, WIRES } from './wires/index.ts';

const COUNTS = { input: 100, cached: 0, output: 20, reasoning: 0 };

/** A run's steps, a second apart. */
type Step = (wire: Wire, net: Net) => unknown;
const text: Step = (wire) => wire.text?.(MARKER);
const call =
  (tool: string, id = 'c'): Step =>
  (wire) => (wire.begin?.(id, tool), wire.call!(id, tool), wire.usage?.(COUNTS), wire.handOver?.());
const result =
  (id = 'c'): Step =>
  (wire) => (wire.result!(id, false, { found: MARKER }), wire.step?.());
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

const FAULTS: Record<string, Fault> = {
  'a success, which is unchecked unless its wire can mark a failure': {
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
  'a prompt that the server refuses': {
    needs: (wire) => !wire.hasNoStatus,
    status: 400,
    steps: [],
    check: endsAs('failed'),
  },
  'a refusal that the page retries': {
    needs: (wire) => wire.handOver && wire.isAlwaysBound,
    status: 429,
    steps: [(wire, net) => ((net.status = 200), wire.prompt()), text, finish()],
    check: ({ run, ms }) => expect([run.outcome, ms('retry')]).toEqual(['completed', 1000]),
  },
  'a connection that comes back': {
    needs: (wire) => wire.carrier === 'feed' && wire.connect,
    steps: [text, cut('TypeError'), (wire, net) => net.load(wire)],
    check: ({ state }) => expect(state).not.toBe('disconnected'),
  },

  'a call that is cut off before it is whole': {
    needs: (wire) => wire.begin && wire.words?.[1] && !wire.runsCutCalls,
    steps: [(wire) => wire.begin!('c', 'write'), (wire, net) => finish(wire.words!.at(-1))(wire, net)],
    check: ({ run, tools }) => expect([run.outcome, tools]).toEqual(['failed', []]),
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
  'a tool that is named with a path': {
    needs: (wire) => wire.call,
    steps: [call(`read:/home/${MARKER}/taxes.txt`, 'a'), result('a'), text, finish()],
    check: ({ tools }) => expect(tools).toMatchObject([{ tool: 'tool' }]),
  },
};

function see(name: string, { steps, status = 200 }: Omit<Fault, 'check'>): Seen {
  const net = Object.assign(new Net(), { status });
  const wire = WIRES[name]!(net);
  net.load(wire);
  net.t += 1000;
  wire.prompt();
  if (status < 400) for (const move of [wire.start, wire.step]) move?.();
  for (const step of steps) {
    net.t += 1000;
    step(wire, net);
  }

  const { tracker, signals, faults } = play(net.trace);
  // What a wire does as it connects is no part of the case.
  const sessions = replay(net.trace).sessions.filter(({ runs }) => runs[0]!.startedAt > STARTED_AT);
  expect(sessions).toMatchObject([{ protocol: protocolOf(name), runs: [{}] }]);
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
  expect([...new Set(Object.keys(WIRES).map(protocolOf))].sort()).toEqual(ids);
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
