// A page that says what it is doing: dispatchEvent(new CustomEvent('waitlight', { detail: { state: 'tool', tool: 'x' } }))
import type { Loose } from '../../../model/json';
import { ANNOUNCED, type ToolOutcome } from '../../../model/signal';
import { endingOf } from '../../decoding/endings';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import type { Protocol } from '../protocol';
import { FAILED, REFUSED } from './fields';

interface Announcement {
  state: string;
  tool: string;
  /** Names a call. Calls with ids run side by side. */
  id: string | number;
  /** How the call with this `id` ended, or with no id, the step before this one. With `idle`, how the run did too. */
  outcome: string;
  session: string;
  model: string;
}

/** A call's latest state. This wire ends it by naming another, so it has to be remembered. */
interface Call {
  /** Ours, since a page may use its own again. */
  call: string;
  id?: string;
  tool?: string;
  state?: string;
}

/** The states that a call goes through, in order. */
const CALL_STATES: (string | undefined)[] = ['call', 'approval', 'tool'];
const OTHER_STATES = new Map<string | undefined, Facts>([
  ['waiting', say.WAITING],
  ['reasoning', say.REASONING],
  ['output', say.OUTPUT],
  ['compaction', say.COMPACTION],
  ['retry', say.retry()],
  ['idle', undefined],
]);

export const announce: Protocol = {
  id: ANNOUNCED,
  name: 'Page events',
  decoder: (page) => (link) => {
    if (link.via !== 'event') return undefined;
    /** The calls that stand in each session whose latest state is not `idle`. */
    const sessions = new Map<string, Set<Call>>();
    let count = 0;

    function* read(session: string, said: Loose<Announcement>): Iterable<Facts> {
      const { state } = said;
      const [id, tool, outcome] = [said.id?.toString(), said.tool ?? undefined, outcomeOf(said.outcome)];
      const [isOfCall, isResult] = [CALL_STATES.includes(state), id !== undefined && outcome !== undefined];
      if (!isOfCall && !isResult && !OTHER_STATES.has(state)) return;
      if (!sessions.has(session)) {
        if (isResult || state === 'idle') return yield say.model(said.model);
        sessions.set(session, new Set());
        yield say.PROMPT;
      }
      yield say.model(said.model);

      const calls = sessions.get(session)!;
      const before = [...calls];
      const named = before.find((call) => id !== undefined && call.id === id);
      const own = named ?? before.find((call) => id === undefined && !outcome && goesOn(call, state, tool));
      function isOver(call: Call): boolean {
        if (state === 'idle') return true;
        if (isResult || !isOfCall) return call === named || !(isResult || named);
        // A call with an id outlasts the start of another, unless that says how the step before it ended.
        return call !== own && (call.id === undefined || (outcome !== undefined && call === before.at(-1)));
      }
      for (const call of before.filter(isOver)) {
        calls.delete(call);
        yield endCall(call, isResult && call !== named ? undefined : outcome, isResult);
      }

      if (isOfCall && !isResult) {
        const call = own ?? { call: `said-${count++}`, id };
        calls.add(call);
        yield advance(call, state, tool);
      } else if (state === 'idle') {
        sessions.delete(session);
        yield say.end(outcome === 'failed' || outcome === 'stopped' ? outcome : 'done');
      } else yield OTHER_STATES.get(state);
    }

    return {
      received(frame) {
        const said = frame.json<Announcement>() ?? {};
        const session = String(said.session ?? '') || page.session;
        return say.about({ session }, read(session, said));
      },
    };
  },
};

/** Pages use their own words too. One that is not known is no success. */
function outcomeOf(word: unknown): ToolOutcome | undefined {
  if (!word) return undefined;
  const ending = endingOf(word);
  if (REFUSED.test(String(word))) return 'denied';
  if (ending === 'failed' || FAILED.test(String(word))) return 'failed';
  if (ending === 'stopped' || ending === 'aborted') return 'stopped';
  return ending === 'completed' || /^ok$/i.test(String(word)) ? 'ok' : 'unknown';
}

/** With no id, a call goes on only to the same state or a later one, and as the same tool. */
function goesOn(call: Call, state: string | undefined, tool: string | undefined): boolean {
  return (
    call.id === undefined &&
    CALL_STATES.indexOf(state) >= CALL_STATES.indexOf(call.state) &&
    (call.tool ?? tool) === (tool ?? call.tool)
  );
}

function* advance(own: Call, state: string | undefined, name: string | undefined): Iterable<Facts> {
  const { call, state: before } = own;
  const tool = (own.tool ??= name);
  own.state = state;
  if (state === before) return yield say.ACTIVITY;
  if (before === 'approval') yield say.answer(call, 'answered');
  if (state === 'call') yield say.writing(call, tool);
  else if (state === 'tool') yield say.running(call, tool);
  else yield say.ask(call, { call: tool === undefined ? undefined : call, tool });
}

/** A call that never ran is kept only if it was denied, or the page names it as one that failed. */
function* endCall({ call, tool, state }: Call, outcome: ToolOutcome = 'ok', isNamed: boolean): Iterable<Facts> {
  if (state === 'approval') yield say.answer(call, outcome === 'denied' ? outcome : 'answered');
  if (state === 'tool' || (tool && (outcome === 'denied' || (isNamed && outcome === 'failed'))))
    yield say.result(call, { outcome });
}
