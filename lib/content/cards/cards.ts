// One session's tool cards, as a pure function of what the fold did.
import type { ToolOutcome } from '../../model/signal';
import { restOf } from '../../model/spans';
import type { SessionState } from '../../model/state';
import type { Status } from '../../model/status';
import type { Span } from '../../model/timeline';
import type { Change } from '../../model/fold/tracker';

export interface Card {
  /** Stays the same while the card is on screen. */
  key: number;
  call: string;
  /** The call's free title if it has one, which only the overlay shows. */
  tool: string;
  state: 'running' | 'approval' | 'question' | ToolOutcome;
  /** When it took this state. */
  since: number;
  durationMs?: number;
  /** How many calls in a row it stands for. */
  count: number;
  /** Another call was open at the same time. */
  isParallel?: boolean;
  leavesAt?: number;
}

const LINGER_MS = 3000;
/** A failure outlasts the cards of the calls beside it, of the next success, and of others while it is recent. */
const FAILED_LINGER_MS = LINGER_MS + 2000;
const RECENT_MS = 10_000;
const MOST_KEPT = 300;
const UNNAMED = 'tool';

const isAsking = ({ state }: Card): boolean => state === 'approval' || state === 'question';
export const isOpen = (card: Card): boolean => card.state === 'running' || isAsking(card);
export const isShown = ({ leavesAt = Infinity }: Card, now: number): boolean => now < leavesAt;

export function nextCards(before: Card[], { state, run, before: was, spans: closed, signal, ended }: Change): Card[] {
  const { at, replayed } = signal;
  const spans = run && ended ? [...closed, ...restOf(run, ended.outcome)] : closed;
  const open = openCalls(state);
  // Until a call of this run has ended, any failure or count of repeats belongs to an earlier run.
  const isEarlier = (card: Card): boolean =>
    state.run?.endedCalls === 0 && (card.state === 'failed' || !isShown(card, at));
  let cards = before.some(isEarlier) ? before.filter((card) => !isEarlier(card)) : before;

  // A call that is replayed from the harness's history ended some time ago, and gets no card.
  const endings = spans.filter(({ kind }) => kind === 'tool' && !replayed);
  for (const span of endings) {
    // Nor does one that this page never showed running, such as a call of the run before a reload.
    const isKnown = signal.type === 'result' || cards.some((card) => card.call === span.callId && isOpen(card));
    if (isKnown || span.outcome !== 'unknown') cards = endCard(cards, span, at);
  }
  if (endings.some(({ outcome }) => outcome === 'ok'))
    cards = cards.map((card) => (card.state === 'failed' && isShown(card, at) ? afterSuccess(card, open, at) : card));
  for (const call of open) {
    const card = cards.find((each) => each.call === call.call && (isOpen(each) || each.state === 'unknown'));
    if (card?.state === call.state) continue;
    const title = signal.type === 'tool' && signal.call === call.call ? signal.title : undefined;
    const named = { ...call, tool: title ?? (call.tool === UNNAMED ? card?.tool : undefined) ?? call.tool };
    cards = card ? update(cards, card, { ...named, leavesAt: undefined }) : addCard(cards, named, at);
  }
  for (const card of cards) {
    const isCutOff = isOpen(card) && !open.some(({ call }) => call === card.call);
    const ending = ended?.outcome === 'stopped' ? 'stopped' : 'unknown';
    const isOver = replayed && signal.type === 'result';
    // A call that only seemed to be running, or that was not started after all, has no ending to show.
    if (isCutOff && !state.run?.lost && state.run?.calls.some(({ id }) => id === card.call))
      cards = dismiss(cards, card.key);
    else if (isCutOff)
      cards = update(cards, card, { state: ending, since: at, leavesAt: isOver ? at : at + LINGER_MS });
    else if (open.length > 1 && isOpen(card) && !card.isParallel) cards = update(cards, card, { isParallel: true });
    // No later success or run will come to remove a failure, unless contact comes back.
    else if (run?.lost && card.state === 'failed')
      cards = update(cards, card, { leavesAt: card.leavesAt ?? at + LINGER_MS });
    else if (was?.lost && !run?.lost && card.state === 'failed' && isShown(card, at))
      cards = update(cards, card, { leavesAt: undefined });
  }
  return cards.length > MOST_KEPT ? mostUrgent(cards, MOST_KEPT) : cards;
}

/** A status whose call has no name takes the title from that call's card. */
export function titled(status: Status, cards: Card[]): Status {
  const card = status.tool === UNNAMED && cards.find((each) => isOpen(each) && each.since === status.since);
  return card ? { ...status, tool: card.tool } : status;
}

export function dismiss(cards: Card[], key: number): Card[] {
  return cards.filter((card) => card.key !== key);
}

/** The `most` cards that matter most, and how many more are folded away. Each later `page` has the next ones. */
export function foldCards(all: Card[], most: number, page = 0): { cards: Card[]; folded: number } {
  const cards = mostUrgent(all, most, (page % Math.ceil(all.length / most)) * most);
  return { cards, folded: all.length - cards.length };
}

type Call = Omit<Card, 'key' | 'count'>;

function openCalls({ run }: SessionState): Call[] {
  if (!run || run.lost) return [];
  const asked = run.asks.flatMap(({ id, call = id, tool, question, start }): Call[] =>
    tool ? [{ call, tool, state: question ? 'question' : 'approval', since: start.at }] : [],
  );
  const running = run.calls.flatMap(({ id, tool, start }): Call[] =>
    start ? [{ call: id, tool, state: 'running', since: start.at }] : [],
  );
  return [...running, ...asked];
}

/** A finished call of the same tool is kept even if it has left the screen, so that repeats can be counted. */
function addCard(cards: Card[], call: Call, at: number): Card[] {
  const kept = cards.filter((card) => isShown(card, at) || (card.tool === call.tool && card.state === 'ok'));
  return [...kept, { ...call, key: 1 + Math.max(0, ...cards.map(({ key }) => key)), count: 1 }];
}

/** Ends a call's card. It absorbs the cards of earlier calls of the same tool that ended in the same way. */
function endCard(before: Card[], span: Span, at: number): Card[] {
  const { callId: call = '', tool = '', outcome: state = 'unknown', durationMs } = span;
  const isThis = (card: Card): boolean => card.call === call && (isOpen(card) || card.state === 'unknown');
  // Some agents report a call only when it is over.
  let cards = before.some(isThis) ? before : addCard(before, { call, tool, state: 'running', since: at }, at);
  const card = cards.find(isThis)!;

  let count = 1;
  for (const other of cards) {
    const isRepeat = other.tool === card.tool && other.state === state && other.since <= card.since;
    if (isRepeat && (state === 'ok' || ((state === 'failed' || state === 'denied') && isShown(other, at)))) {
      count += other.count;
      cards = dismiss(cards, other.key);
    }
  }
  const leavesAt = state === 'failed' ? undefined : at + LINGER_MS;
  return update(cards, card, { state, since: at, durationMs: span.timing && durationMs, count, leavesAt });
}

function afterSuccess(failure: Card, open: Call[], at: number): Card {
  if (open.some(({ since }) => since <= failure.since)) return failure;
  const isOld = failure.leavesAt !== undefined && at - failure.since > RECENT_MS;
  return isOld ? failure : { ...failure, leavesAt: at + FAILED_LINGER_MS };
}

function update(cards: Card[], { key }: Card, changes: Partial<Card>): Card[] {
  return cards.map((card) => (card.key === key ? { ...card, ...changes } : card));
}

/**
 * By urgency: what needs the user, one running call, failures, the other running calls, and then the latest to finish.
 * The chosen cards keep the order in which they were added.
 */
function mostUrgent(cards: Card[], most: number, skipped = 0): Card[] {
  const live = cards.find(({ state }) => state === 'running');
  const rank = (card: Card): number =>
    [isAsking(card), card === live, card.state === 'failed', card.state === 'running', true].indexOf(true);
  const order = (a: Card, b: Card): number => rank(a) - rank(b) || (isOpen(a) ? 0 : b.since - a.since);
  const chosen = new Set(cards.toSorted(order).slice(skipped, skipped + most));
  return cards.filter((card) => chosen.has(card));
}
