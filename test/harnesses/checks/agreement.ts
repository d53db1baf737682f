import type { State } from '../../../lib/model/status.ts';
import type { Truth } from '../rig/truth.ts';

/** Left out on each side of a change, for frames on their way. */
const MARGIN_MS = 150;

/** What a harness's wire gives in place of a state that it cannot tell, such as `{ call: 'waiting' }`. */
export type StandIns = Partial<Record<State, State | State[]>>;

export interface Agreement {
  agreedMs: number;
  misses: { play: string; atMs: number; ms: number; expected: string; shown: string }[];
}

/**
 * The true state after each event. While the harness hands over between user, model and tool, none is at work
 * and the truth is silent, so the states on both sides are listed.
 */
function trueStates(truth: Truth[]): { at: number; states: State[] }[] {
  const running = new Set<string | undefined>();
  const asking = new Set<string | undefined>();
  let states: State[] = [];
  const all = truth.map(({ at, what, callId, asks }) => {
    if (what === 'prompt' && states.length === 0) states = ['idle', 'waiting'];
    if (what === 'request') states = ['waiting'];
    if (what === 'refusal') states = ['retry'];
    if (what === 'reasoning' || what === 'call') states = [what];
    if (what === 'text') states = ['output'];
    if (what === 'step-end') states = asking.size > 0 ? ['approval'] : ['call', 'tool', 'waiting'];
    if (what === 'last-step-end') states = ['output', 'idle'];
    if (what === 'tool-end') states = ['tool', 'waiting'];
    if (['approve', 'deny', 'answer'].includes(what) && states[0] === 'approval') states = ['tool', 'waiting'];

    if (asks) asking.add(callId);
    if (what === 'request') asking.clear();
    if (what === 'tool-start') running.add(callId);
    if (what === 'tool-end') running.delete(callId);
    return { at, states: running.size > 0 ? ['tool' as const] : states };
  });
  return all.filter(({ states }, index) => `${states}` !== `${all[index - 1]?.states}`);
}

/** Compares what the overlay showed with the truth of one play, from its prompt to the model's last token. */
export function agreement(truth: Truth[], shown: { at: number; state: string }[], standIns: StandIns = {}): Agreement {
  const result: Agreement = { agreedMs: 0, misses: [] };
  const changes = trueStates(truth);
  const showings = [{ at: 0, state: 'idle' }, ...shown];
  for (const [index, { at, states }] of changes.slice(0, -1).entries()) {
    const accepted: string[] = states.flatMap((state) => standIns[state] ?? state);
    for (const [n, { at: since, state }] of showings.entries()) {
      const from = Math.max(at + MARGIN_MS, since);
      const ms = Math.min(changes[index + 1]!.at - MARGIN_MS, showings[n + 1]?.at ?? Infinity) - from;
      if (ms <= 0) continue;
      const miss = { play: truth[0]!.play, atMs: from - truth[0]!.at, ms, expected: `${accepted}`, shown: state };
      if (!accepted.includes(state)) result.misses.push(miss);
      // A hand-over can count against the overlay, but not for it.
      else if (states.length === 1) result.agreedMs += ms;
    }
  }
  return result;
}
