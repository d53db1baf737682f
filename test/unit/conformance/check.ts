// Plays a drawn story, and compares what the tabs show and what history stores with its truth.
import assert, { AssertionError } from 'node:assert';
import { statusOf } from '../../../lib/model/status.ts';
import type { Run, Span } from '../../../lib/model/timeline.ts';
import { Browser, LAG_MS, type Page } from './browser.ts';
import { BEAT_MS, FIRST_AT, type TrueRun, type TrueSpan } from './draw.ts';
import { drawStory, type Story } from './story.ts';
import { MARKER, Net, STARTED_AT, type Counts, type Wire } from './wire.ts';
import { protocolOf, WIRES } from './wires/index.ts';

const SEEDS = Number(process.env.SEEDS ?? 20);

/** How many sessions are drawn for a wire. Far more can befall one that tells its history. */
export const seedsOf = (name: string) => SEEDS * (WIRES[name]!(new Net()).recalls ? 4 : 1);

/** Throws an `AssertionError` that lists the story's moves. */
export function check(name: string, seed: number): void {
  const story = drawStory(WIRES[name]!, `${name} ${seed}`);
  try {
    checkStory(story, protocolOf(name));
  } catch (error) {
    const moves = story.moves.map(({ t, name, isBeside }) => `${t} ${isBeside ? 'beside: ' : ''}${name}`);
    if (error instanceof AssertionError) error.message = `Seed ${seed}: ${error.message}\nMoves: ${moves.join(', ')}`;
    throw error;
  }
}

function checkStory(story: Story, protocol: string): void {
  const { moves, runs, wire, fence } = story;
  const browser = new Browser(story);
  function look(t: number) {
    browser.playUntil(t);
    for (const page of t < FIRST_AT ? [] : browser.open) checkLive(story, page, t);
  }
  for (const [index, { t, happening }] of moves.entries()) {
    browser.playUntil(t);
    if (happening) browser.happen(happening);
    // Once every tab has heard the move, and again when any timer that it set has had its chance.
    const next = moves[index + 1]?.t ?? t + 2 * 3600_000;
    if (next > t + LAG_MS) for (const at of [t + LAG_MS, next - 1]) look(at);
  }

  // What a wire does as it connects is no part of the story.
  const loads = moves.flatMap(({ t, happening }) => (happening?.is === 'load' ? STARTED_AT + t : []));
  const stored = browser.stored.filter(({ startedAt, durationMs }) => durationMs > 0 || !loads.includes(startedAt));
  if (fence) checkFenced(story, stored);
  else {
    const truth = runs.toSorted((a, b) => a.from - b.from);
    assert.deepStrictEqual(
      stored.map((run, index) => describeStored(run, truth[index], wire)),
      truth.map((run) => describeTrue(run, wire)),
    );
  }
  const sessions = new Set(stored.map(({ session }) => session));
  assert.ok(sessions.size <= new Set(runs.map(({ page }) => page)).size, "A page's runs are of one session");
  for (const run of stored) assert.equal(run.protocol, protocol);
  for (const { faults, signals } of browser.pages) {
    assert.deepStrictEqual(faults, []);
    assert.ok(!JSON.stringify(signals).includes(MARKER), 'No signal has content');
  }
  const counted = browser.pages.flatMap(({ notices }) => notices.flatMap((each) => ('type' in each ? each.type : [])));
  const novelties = moves.filter(({ name }) => name.startsWith('novelty'));
  assert.equal(new Set(counted).size, novelties.length, `Each novelty is counted, and nothing else: ${counted}`);
}

// What a tab shows

function checkLive(story: Story, { tracker, tab, page }: Page, t: number): void {
  const { runs, wire, moves, untold } = story;
  const loadedAt = moves.find(({ happening }) => happening?.is === 'load' && happening.page === page)!.t;

  // History with no times, of a run that was fenced, does not say which of its calls are still open.
  const isFenced = (run: TrueRun) => story.fence && run.from < story.fence.to && loadedAt < run.to && t < run.to;
  if (loadedAt > 0 && !wire.recalls && runs.some(isFenced)) return;
  const known = runs
    .filter((run) => wire.isShared || (run.page === undefined ? tab === 0 : run.page === page))
    .filter((run) => (tab > 0 || run.isQueued ? run.takenUpAt : run.from) <= t)
    .sort((a, b) => b.from - a.from);
  const doing = known.map(({ spans }) => spansAsTold(spans, wire).filter(({ from, to }) => from <= t && t < to));
  const ofKind = (spans: TrueSpan[], kind: string) => spans.filter((span) => span.kind === kind);
  const latest = doing.find((spans) => spans.length > 0) ?? [];
  const [span] = [...ofKind(doing.flat(), 'approval'), ...ofKind(latest, 'tool'), ...latest];
  const isCut = known[0]?.brokenBy === 'cut' && loadedAt < known[0].to && known[0].to <= t;
  const truth = span ? words(span.kind, span.tool, span.question && 'question') : isCut && 'disconnected';

  // What the model was doing as the page loaded is known only if history recalls it.
  const move = moves.findLast(
    (each) => each.t <= t && each.t % BEAT_MS === 0 && !/^(prompt again|usage)/.test(each.name),
  )!;
  const isRecalled = !story.fence && wire.recalls?.includes(move.name.split(' ')[0]!);
  if (move.t < loadedAt && (untold.has(page) || (!isRecalled && span && !isCall(span)))) return;
  const shown = [...tracker.sessions.values()]
    .map((session) => statusOf(session))
    .flatMap(({ state, tool, ask }) => (state === 'idle' ? [] : words(state, tool, ask?.question && 'question')));
  assert.equal(`${t} in tab ${tab}: ${shown.join(' and ') || 'idle'}`, `${t} in tab ${tab}: ${truth || 'idle'}`);
  const working = [...tracker.sessions.values()].find(({ run }) => run);
  if (working) assert.equal(tracker.viewed?.session, working.id, `${t} in tab ${tab}: the run is on screen`);
}

/** A call lasts until its result is told, and a state that the wire has no word for reads as its stand-in. */
function spansAsTold(spans: TrueSpan[], { standIns = {}, onlyCalls }: Wire): TrueSpan[] {
  return spans.map((span) => {
    const kind = onlyCalls === 'afterwards' ? 'waiting' : (standIns[span.kind] ?? span.kind);
    const to = span.toldAt ?? span.to;
    return kind === span.kind ? { ...span, to } : { kind, from: span.from, to };
  });
}

// What history stores

const words = (...all: unknown[]) => all.filter((word) => word !== undefined && word !== false).join(' ');
const COUNTS = ['input', 'cached', 'output', 'reasoning'] as const;

type Line = Omit<TrueSpan, 'toldAt' | 'isDoubtful'>;

const isCall = ({ kind }: Line) => kind === 'tool' || kind === 'approval';

/** Joins a phase to its like, and leaves out those that took no time. */
function linesOf(spans: Line[]): string[] {
  const joined: Line[] = [];
  for (const span of spans.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
    const isPhase = !isCall(span);
    const before = joined.find(({ kind, tool, to }) => kind === span.kind && tool === span.tool && to >= span.from);
    if (isPhase && before) before.to = Math.max(before.to, span.to);
    else if (!isPhase || span.to > span.from) joined.push({ ...span });
  }
  return joined
    .map(({ from, to, kind, tool, outcome, question, isBound }) =>
      words(`${from}-${to}`, kind, tool, outcome, question && 'question', isBound && 'at most'),
    )
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
}

function describeTrue({ from, to, outcome, spans, counts }: TrueRun, wire: Wire): string[] {
  const told = spansAsTold(spans, wire);
  const calls = wire.onlyCalls === 'afterwards' ? spans.filter(({ kind }) => kind === 'tool') : [];
  const unplaced = calls.map((call) => ({ ...call, from: 0, to: call.to - call.from }));
  return [words(`${from}-${to}`, outcome), describeCounts(counts, wire), ...linesOf([...told, ...unplaced])];
}

function describeCounts(counts: Counts, { usage, uncounted }: Wire): string {
  return COUNTS.flatMap((name) => (!usage || uncounted?.includes(name) ? [] : `${name} ${counts[name]}`)).join(', ');
}

function placed({ startedAt }: Run, { startMs, durationMs, batched, ...span }: Span): Line {
  const from = startMs === undefined ? 0 : startedAt - STARTED_AT + startMs;
  return { ...span, from, to: from + durationMs, isBound: batched };
}

function describeStored(run: Run, truth: TrueRun | undefined, wire: Wire): string[] {
  const spans = run.spans.map((span) => placed(run, span));
  // A time that is exact may be given as a bound, where the wire leaves that open.
  for (const exact of truth?.spans.filter(({ isDoubtful, isBound }) => isDoubtful && !isBound) ?? []) {
    const isLike = (span: Line) =>
      (['tool', 'from', 'to', 'outcome'] as const).every((key) => span[key] === exact[key]);
    const alike = spans.filter(isLike);
    const exacts = (all: Line[]) => all.filter(({ isBound }) => !isBound).length;
    const bound = alike.find(({ isBound }) => isBound);
    if (bound && exacts(alike) < exacts(truth!.spans.filter(isLike))) bound.isBound = false;
  }
  const counts = Object.fromEntries(COUNTS.map((name) => [name, run[`${name}Tokens`] ?? 0])) as unknown as Counts;
  const isPartial = truth?.brokenBy && COUNTS.every((name) => counts[name] <= truth.counts[name]);
  const from = run.startedAt - STARTED_AT;
  const head = words(`${from}-${from + run.durationMs}`, run.outcome);
  return [head, describeCounts(isPartial ? truth.counts : counts, wire), ...linesOf(spans)];
}

/** Nothing from within the fence is stored, nothing that is stored is untrue, and the calls outside it are all there. */
function checkFenced({ runs, wire, fence }: Story, stored: Run[]): void {
  const { from, to } = fence!;
  const spans = stored.flatMap((run) =>
    run.spans.flatMap((span) => (span.startMs === undefined ? [] : placed(run, span))),
  );
  const truth = runs.flatMap((run) => spansAsTold(run.spans, wire));
  // A call begins with its writing, and that of the calls made with it.
  const leadTo = (span: Line) => truth.find(({ kind, to }) => /call|approval/.test(kind) && to === span.from);
  const begunAt = (span: Line, lead = leadTo(span)): number => (lead ? begunAt(lead) : span.from);
  const isOutside = (span: Line) => span.to < from || begunAt(span) > to;
  const isWithin = (t: number) => from < t && t < to - 1;
  const exact = (all: Line[]) => linesOf(all.map((span) => ({ ...span, isBound: false })));

  assert.deepStrictEqual(exact(spans.filter((span) => isWithin(span.from) || isWithin(span.to))), []);
  const [kept, calls] = [exact(spans.filter(isCall)), truth.filter(isCall)];
  assert.deepStrictEqual(
    exact(calls.filter(isOutside)).filter((line) => !kept.includes(line)),
    [],
  );
  const isDuringCall = (span: Line) => calls.some((call) => span.from < call.to && call.from < span.to);
  assert.deepStrictEqual(exact(spans.filter((span) => !isCall(span) && isDuringCall(span))), []);
  const most = runs.filter((run) => run.from < from || run.to > to).length;
  assert.ok(stored.length <= most, `${stored.length} runs are stored, of ${most}`);
}
