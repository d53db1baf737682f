// A drawn session, and what befalls the browser meanwhile, written as each page load's trace.
import type { Fence } from '../../../lib/model/journal/fences.ts';
import { Dice } from './dice.ts';
import { BEAT_MS, Draw, FIRST_AT, type Move, type TrueRun } from './draw.ts';
import { MARKER, Net, type Wire, type Wires } from './wire.ts';

/** What happens to the browser and the extension, and not on the network. */
export type Happening =
  | { is: 'load'; page: number; tab: number }
  | { is: 'leave'; page: number }
  | { is: 'set back'; ms: number }
  | { is: 'pause' | 'unpause' | 'delete' };

export interface Story {
  wire: Wire;
  net: Net;
  runs: TrueRun[];
  moves: (Move & { happening?: Happening })[];
  /** From the story's start. */
  fence?: Fence;
  /** Pages that could be told nothing as they loaded, and know of no run until its next move. */
  untold: Set<number>;
}

/** Traffic of ordinary apps that looks a little like an agent's. */
const LOOK_ALIKES: ((net: Net) => void)[] = [
  (net) => net.request('/export', {}, 'data: {"type":"start"}\n\ndata: {"type":"progress"}\n\n', 'text/event-stream'),
  (net) => net.request('/api/agents/alice/send-message', { text: MARKER }),
  (net) => net.request('/api/generate', { title: MARKER }, { created_at: '2024-01-01', done: false }),
];

export function drawStory(wireOn: Wires[string], seed: string): Story {
  const [dice, net] = [new Dice(seed), new Net()];
  const wire = wireOn(net);
  const { runs, moves } = new Draw(dice, wire).session();
  const story: Story = { wire, net, runs, moves, untold: new Set() };
  befall(story, dice);
  story.moves.sort((a, b) => a.t - b.t);

  // A run beside another has its own connection, and its encoder its own memory.
  const sides = [wire, wire].map((own) => ({ wire: own, conn: 0 }));
  for (const { t, act, isBeside, name } of story.moves) {
    const side = sides[Number(isBeside ?? false)]!;
    if (isBeside && name === 'prompt') side.wire = wireOn(net);
    Object.assign(net, { t, conn: side.conn });
    act(side.wire, net);
    side.conn = net.conn;
  }
  return story;
}

function befall(story: Story, dice: Dice): void {
  const { wire, runs, moves, untold } = story;
  const drawn = [...moves];
  const moments = [...new Set(drawn.map(({ t }) => t))];
  const add = (t: number, name: string, act: Move['act'], happening?: Happening) =>
    void moves.push({ t, name, act, happening });
  const happen = (t: number, happening: Happening) => add(t, happening.is, () => {}, happening);
  let pages = 0;

  function load(t: number, tab: number): number {
    const page = pages++;
    function act(_: Wire, net: Net) {
      const before = net.page;
      net.page = page;
      net.load(wire);
      if (t > FIRST_AT && wire.catchUp!() === false) untold.add(page);
      if (tab > 0) net.page = before;
    }
    add(t, `load in tab ${tab}`, act, { is: 'load', page, tab });
    return page;
  }
  /** The page stays away for as long as it misses only what the server recalls. */
  function reload(page: number, t: number, mayMiss: boolean): number {
    add(t + 100, 'leave', (_, net) => net.feeds.delete(page), { is: 'leave', page });
    const isRecalled = (at: number) =>
      drawn.every(({ t, name }) => t !== at || wire.recalls?.includes(name.split(' ')[0]!));
    for (const next of moments.filter((each) => each > t)) {
      if (!mayMiss || !isRecalled(next) || dice.chance(0.2)) break;
      t = next;
    }
    return load(t + 200, 0);
  }

  const first = load(0, 0);
  const isOverlapped = drawn.some(({ isBeside }) => isBeside);
  // A page that drops a stream which it had rejoined may be about to rejoin it again, so that is no sure stop.
  const kept = runs.filter(({ brokenBy }) => brokenBy !== "page's abort");
  const within = moments.filter((t) => kept.some(({ takenUpAt, to }) => takenUpAt <= t && t < to));
  const mayReload = wire.catchUp && !isOverlapped && within.length > 0;
  if (dice.chance(0.3)) add(dice.pick(moments) + 50, 'look-alike', (_, net) => dice.pick(LOOK_ALIKES)(net));

  const trouble = dice.pick(['none', 'clock', 'pages', 'pages', 'fence']);
  if (trouble === 'clock') {
    // A step that is shorter than the silence around it cannot be told from a shorter silence.
    // Nor can one be told from the time that a prompt takes to be taken up.
    const mayStep = (t: number, index: number) =>
      moments[index + 1]! - t <= 5 * BEAT_MS &&
      runs.every(({ from, takenUpAt }) => takenUpAt <= t || takenUpAt === from);
    // A result may be told late, and a call told again, so only our own clock can show a small step back before those.
    const isUnsure = (t: number) =>
      wire.timesOnlyCalls ??
      drawn.some((move) => move.t === moments.find((each) => each > t) && /^(begin|call|result)/.test(move.name));
    const isOurs = dice.chance(0.4);
    const t = dice.pick(moments.filter((each, index) => mayStep(each, index) && (!isOurs || isUnsure(each)))) + 100;
    const ms = isOurs ? -10_000 : dice.pick([-1, 1]) * dice.pick([3600_000, isUnsure(t) ? 3600_000 : 10_000]);
    if (t) add(t, `clock ${ms}`, (_, net) => (net.skewMs += ms), isOurs ? { is: 'set back', ms: -ms } : undefined);
  } else if (trouble === 'pages' && wire.carrier === 'stream' && !isOverlapped && runs[1] && dice.chance(0.6)) {
    // The user goes on with the session in another tab.
    const page = pages++;
    add(runs[1].from - 300, 'load in tab 1', (w, net) => ((net.page = page), net.load(w)), {
      is: 'load',
      page,
      tab: 1,
    });
    for (const run of runs.slice(1)) run.page = page;
  } else if (trouble === 'pages') {
    const hasSecond = wire.isShared && dice.chance(0.5);
    if (hasSecond) load(mayReload && dice.chance(0.5) ? dice.pick(within) + 250 : 100, 1);
    if (mayReload && dice.chance(hasSecond ? 0.4 : 1)) reload(first, dice.pick(within), true);
  } else if (trouble === 'fence' && !isOverlapped && wire.onlyCalls !== 'afterwards') {
    // Such a run is known to have begun only once the pause is over.
    const unannounced = wire.hasNoStart && runs.find(({ isQueued }) => isQueued)?.from;
    const [from, to] = [dice.pick(moments), unannounced ?? dice.pick(moments)].sort((a, b) => a - b) as [
      number,
      number,
    ];
    const isPause = from < to && (to === unannounced || dice.chance(0.5));
    story.fence = { from: isPause ? from + 50 : -Infinity, to: to + 50 };
    if (isPause) happen(from + 50, { is: 'pause' });
    happen(to + 50, { is: isPause ? 'unpause' : 'delete' });
    const later = within.filter((t) => t >= to);
    if (mayReload && later.length > 0) reload(first, dice.pick(later), false);
  }
}
