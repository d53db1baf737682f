// Real traces with their events renamed, as a new release would, beside a page that still shows the run.
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import type { Decoded } from '../../lib/content/inference/follow.ts';
import { createInference } from '../../lib/content/inference/inference.ts';
import type { Teller } from '../../lib/content/inference/teller.ts';
import type { Relay } from '../../lib/content/relay.ts';
import { noteInferred } from '../../lib/content/sessions/inferred.ts';
import { expireWaits, timersOn } from '../../lib/content/sessions/waits.ts';
import { Tracker } from '../../lib/model/fold/tracker.ts';
import { validSignal } from '../../lib/content/sessions/validate.ts';
import type { Notices } from '../../lib/model/presence.ts';
import { showsWork, type Signal, type Stamped } from '../../lib/model/signal.ts';
import { statusOf } from '../../lib/model/status.ts';
import type { Run } from '../../lib/model/timeline.ts';
import { PROTOCOLS } from '../../lib/page/protocols/index.ts';
import { createDecoders } from '../../lib/page/decoding/last-resort.ts';
import { sessionsOf } from '../../lib/replay/history.ts';
import { createPlayer } from '../../lib/replay/network.ts';
import { play, replay } from '../../lib/replay/replay.ts';
import type { Trace } from '../../lib/replay/trace.ts';
import { readTrace, statesIn } from '../support/traces.ts';

/** The follower that is watching the page. The test shows it the run, in place of a DOM. */
const watching = vi.hoisted(() => ({}) as { teller?: Teller; decoded: Decoded });
vi.mock('../../lib/content/inference/composer.ts', () => ({ findComposer() {} }));
vi.mock('../../lib/content/inference/recorder.ts', () => ({
  Recorder: class {
    watch() {}
    stop() {}
  },
}));
vi.mock('../../lib/content/inference/follow.ts', () => ({
  Follower: class {
    teller: Teller;
    constructor(...all: unknown[]) {
      watching.teller = this.teller = all[3] as Teller;
      watching.decoded = all[2] as Decoded;
      this.teller.tell({ type: 'prompt' }, Date.now());
    }
    get isOver() {
      return watching.teller !== this.teller;
    }
    absorbs = () => !this.isOver;
    finish() {}
    cancel = () => (watching.teller = undefined);
  },
}));

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubGlobal('document', { body: {} });
});
afterEach(() => void vi.useRealTimers());

const ORIGIN = 'http://localhost';
/** How long after a frame the page has drawn it. */
const DRAW_MS = 50;

const endOf = (trace: Trace) => play(trace).signals.findLast(({ type }) => ['finish', 'close', 'end'].includes(type))!;

/** Plays `heard` to the decoders, while the page shows what the decoders make of `real`. */
function playBeside(real: Trace, heard: Trace, isLate = false) {
  const shown = play(real).signals.filter(({ replayed }) => !replayed);
  const signals: Stamped[] = [];
  const notices: Notices = {};
  vi.setSystemTime(real.startedAt);
  const tracker = new Tracker('page', (signal) => signals.push(signal));
  tracker.resume([]);
  expireWaits(tracker, timersOn(Date.now));
  tracker.listen((change) => noteInferred(notices, change));
  const take = (signal: unknown, at: number) => tracker.take(validSignal(signal)!, at);
  const lifetime = new AbortController().signal;
  const relay = { source: 'page', isLate, notices, lifetime, now: Date.now, take };
  const inference = createInference(relay as unknown as Relay);
  const route = createDecoders(PROTOCOLS, {
    pageSession: 'page',
    now: Date.now,
    signal(signal) {
      if (showsWork(signal)) notices.isDecoded = true;
      take(signal, Date.now());
      inference.hear(signal, Date.now());
    },
    notice(notice) {
      if (notice.notice === 'recognised') notices.protocol = notice.protocol;
      if (notice.notice !== 'unknown') return;
      notices.unknown = { ...notices.unknown, [notice.type]: notice.count };
      inference.hear(undefined, Date.now());
    },
  });

  const when = (at: number, action: () => void) => setTimeout(action, at - real.startedAt);
  when(shown[0]!.at - 1, () => inference.submit({ kind: 'typed', recorder: { stop() {} } } as never));
  const playLine = createPlayer(heard, ORIGIN, route);
  for (const line of heard.lines) when(real.startedAt + line.t, () => playLine(line));
  function draw({ type, ...fields }: Stamped) {
    if (!['phase', 'tool', 'result', 'ask', 'answer'].includes(type)) return;
    const { phase, call, tool, outcome, id, decision } = fields as Record<string, any>;
    const signal = { type, phase, call: call && `drawn-${call}`, tool, outcome, id: id && `drawn-${id}`, decision };
    if (phase !== 'waiting') watching.teller?.noteReply(Date.now());
    watching.teller?.tell(signal as Signal, Date.now());
  }
  for (const signal of shown) when(signal.at + DRAW_MS, () => draw(signal));
  when(endOf(real).at + DRAW_MS, () => {
    watching.teller?.tell({ type: 'end', ending: 'completed' }, Date.now());
    watching.teller = watching.decoded.run = undefined;
  });
  vi.runAllTimers();
  return {
    notices,
    runs: sessionsOf(ORIGIN, signals).flatMap(({ runs }) => runs),
    states: [...tracker.sessions.values()].map((session) => statusOf(session).state),
  };
}

/** The trace with a prefix on each match of `names` that is received after the prompt. */
function renamed(trace: Trace, names: RegExp): Trace {
  const promptedAt = play(trace).signals[0]!.at - trace.startedAt;
  const lines = trace.lines.map((line) =>
    line.event === 'data' && line.t >= promptedAt ? { ...line, text: line.text.replace(names, 'new_$&') } : line,
  );
  expect(lines).not.toEqual(trace.lines);
  return { ...trace, lines };
}

const kindsOf = ({ spans }: { spans: { kind: string }[] }) => new Set(spans.map(({ kind }) => kind));
const countOf = ({ spans }: { spans: { kind: string }[] }, kind: string) =>
  spans.filter((span) => span.kind === kind).length;
const typesBut = (envelopes: string) =>
  new RegExp(`(?<="(?:type|stream|sessionUpdate|state)":")(?!(?:${envelopes})")[^"]+`, 'g');

/** For each harness: a run with an approval, its events' names, and the names of only those that end a run. */
const HARNESSES: [trace: string, all: RegExp, ends?: RegExp][] = [
  ['dsh/approve', typesBut('server-request'), /turn\/end/g],
  ['opencode/approve', typesBut('server.connected'), /idle(?=")/g],
  ['openclaw/approve', typesBut('event|res')],
  ['qwen/approve', typesBut('session_update'), /turn_complete/g],
  ['mastra/approve', typesBut(''), /(?<="type":")finish/g],
  ['adk/streamed', /(?<=")(partial|function\w+|finishReason)"/g],
  ['chainlit/tool', /(?<=^42\d*\[")\w+/g, /update_message/g],
  ['opencode-2/approve', typesBut('server.connected'), /execution\.succeeded/g],
  ['kimi/approve', /(?<="op":")[^"]+/g],
  ['n8n/tool', typesBut('')],
  ['flowise/tool', /(?<="event":")[^"]+/g],
  ['librechat/recorded-tool', /on_\w+|(?<=")final(?=")/g],
  ['open-webui/recorded-tool', typesBut('')],
];

describe.each(HARNESSES)('%s', (name, all, ends) => {
  const trace = readTrace(name);

  test('as recorded is left to its decoder', () => {
    const { runs, notices } = playBeside(trace, trace);
    expect(runs).toEqual(sessionsOf(ORIGIN, play(trace).signals).flatMap((session) => session.runs));
    expect(notices.isInferred).toBeUndefined();
  });

  test.each(ends ? [all, ends] : [all])('with %s renamed is one inferred run, with every kind of step', (names) => {
    const [real] = playBeside(trace, trace).runs;
    const { runs, notices, states } = playBeside(trace, renamed(trace, names));
    expect(runs).toMatchObject([{ inferred: true, outcome: 'completed' }]);
    expect(
      kindsOf(real!)
        .difference(kindsOf(runs[0]!))
        .difference(new Set(['call'])),
    ).toEqual(new Set());
    for (const kind of ['tool', 'approval']) expect(countOf(runs[0]!, kind)).toBe(countOf(real!, kind));
    // A page that heard the end late also drew it late.
    const { at, reportedAt = at } = endOf(trace);
    expect(Math.abs(runs[0]!.durationMs - real!.durationMs)).toBeLessThan(500 + Math.max(0, at - reportedAt));
    expect(notices.isInferred).toBe(true);
    expect(new Set(states)).toEqual(new Set(['idle']));
  });
});

describe('a release that renames only its approvals', () => {
  const APPROVALS = /(?<="(?:type|subtype)\\*":\\*")[\w./-]*(approval|permission|can_use_tool|suspended)/gi;
  const waitsOf = ({ spans }: Run) => spans.filter(({ kind }) => kind === 'approval');
  function expectSameWait(runs: Run[], trace: Trace) {
    const [real] = playBeside(trace, trace).runs;
    expect(runs).toMatchObject([{ outcome: real!.outcome }]);
    expect(countOf(runs[0]!, 'tool')).toBe(countOf(real!, 'tool'));
    expect(waitsOf(runs[0]!)).toHaveLength(1);
    expect(Math.abs(waitsOf(runs[0]!)[0]!.durationMs - waitsOf(real!)[0]!.durationMs)).toBeLessThan(500);
  }

  test.each([
    ...'anythingllm dsh mastra n8n opencode opencode-2 qwen'.split(' ').map((harness) => `${harness}/approve`),
    'claude-code/approval',
    'n8n/stop-while-asked',
  ])('%s needs the user by its common words, though the page draws nothing', (name) => {
    const trace = readTrace(name);
    expectSameWait(replay(renamed(trace, APPROVALS)).sessions[0]!.runs, trace);
  });

  test('needs the user by the page’s look, where the words are not common', () => {
    const trace = readTrace('dsh/approve');
    const heard = renamed(trace, /(?<=")(?=approval\/)/g);
    for (const line of heard.lines) if (line.event === 'data') line.text = line.text.replaceAll('_approval/', 'gate/');
    expect(statesIn(heard).join()).not.toContain('approval');
    const { runs } = playBeside(trace, heard);
    expectSameWait(runs, trace);
    expect(runs[0]!.inferred).toBe(true);
  });
});

test('a page whose sockets opened before the tap has its run inferred', () => {
  const trace = readTrace('dsh/approve');
  const sockets = trace.lines.flatMap((line) => (line.event === 'open' && line.via === 'websocket' ? [line.conn] : []));
  const lines = trace.lines.filter((line) => !('conn' in line && sockets.includes(line.conn)));
  expect(playBeside(trace, { ...trace, lines }, true).runs).toMatchObject([{ inferred: true, outcome: 'completed' }]);
});
