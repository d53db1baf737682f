// Plays each real harness's traces without its decoder, and compares what the user is told with what the decoder tells.
import type { Tracker } from '../../../lib/model/fold/tracker.ts';
import { COMMON } from '../../../lib/model/signal.ts';
import { statusOf } from '../../../lib/model/status.ts';
import { PROTOCOLS } from '../../../lib/page/protocols/index.ts';
import { play } from '../../../lib/replay/replay.ts';
import { readTrace, traceNames } from '../../support/traces.ts';

/** The harnesses whose traces were recorded from the real program. */
export const HARNESSES =
  'adk chainlit dsh flowise kimi librechat llama-cpp mastra n8n open-webui openclaw opencode opencode-2 qwen'.split(
    ' ',
  );
const WITHIN_MS = 2000;
/** An ending is told only once nothing has followed it. */
const ENDING_MS = 4000;

interface Told {
  /** Each stretch of "Needs you". */
  waits: { from: number; to: number }[];
  endings: { at: number; outcome: string }[];
}

function toldBy(name: string, protocols: typeof PROTOCOLS): Told {
  const waits: Told['waits'] = [];
  const endings: Told['endings'] = [];
  const open = new Map<string, Told['waits'][0]>();
  function listen(tracker: Tracker) {
    tracker.resume([]);
    tracker.listen(({ state, ended, signal: { at } }) => {
      if (ended && ended.outcome !== 'unknown' && !state.parentId) endings.push({ at, outcome: ended.outcome });
      const [wait, isAsking] = [open.get(state.id), statusOf(state).state === 'approval'];
      if (isAsking && !wait) waits.push(open.set(state.id, { from: at, to: Infinity }).get(state.id)!);
      else if (wait && !isAsking && open.delete(state.id)) wait.to = at;
    });
  }
  const { faults } = play(readTrace(name), 'page', listen, protocols);
  if (faults.length > 0) throw faults[0];
  // A wait that ends as it begins is never drawn.
  return { waits: waits.filter(({ from, to }) => to > from), endings };
}

const truths = new Map<string, Told>();

/** With `isAlone`, no other decoder may stand in either. */
export function score(harness: string, isAlone: boolean) {
  const kept = PROTOCOLS.filter(({ id }) => (isAlone ? id === COMMON : id !== harness));
  const total = { asks: 0, asksTold: 0, falseAsks: 0, endings: 0, endingsTold: 0, falseEndings: 0 };
  const faults: string[] = [];
  for (const name of traceNames().filter((each) => each.startsWith(`${harness}/`))) {
    const truth = truths.get(name) ?? truths.set(name, toldBy(name, PROTOCOLS)).get(name)!;
    const told = toldBy(name, kept);
    const count = <T>(what: string, all: T[], isRight: (each: T) => boolean): number => {
      const wrong = all.filter((each) => !isRight(each));
      faults.push(...wrong.map(() => `${name}: ${what}`));
      return wrong.length;
    };
    type Wait = Told['waits'][0];
    const covers = (real: Wait, wait: Wait) => wait.from <= real.from + WITHIN_MS && wait.to > real.from;
    const isReal = (at: number) => truth.waits.some(({ from, to }) => at >= from - WITHIN_MS && at <= to + WITHIN_MS);
    const isNear = (a: { at: number }, b: { at: number }) => Math.abs(a.at - b.at) <= ENDING_MS;
    total.asks += truth.waits.length;
    total.asksTold +=
      truth.waits.length - count('missed ask', truth.waits, (real) => told.waits.some((wait) => covers(real, wait)));
    total.falseAsks += count('false ask', told.waits, ({ from, to }) => isReal(from) && isReal(to));
    total.endings += truth.endings.length;
    total.endingsTold +=
      truth.endings.length -
      count('missed ending', truth.endings, (real) =>
        told.endings.some((each) => isNear(each, real) && each.outcome === real.outcome),
      );
    total.falseEndings += count('false ending', told.endings, (each) =>
      truth.endings.some((real) => isNear(each, real)),
    );
  }
  return { ...total, faults };
}
