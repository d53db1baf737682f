// One session's tool cards, as a pure function of what the reducer did.
import type { ToolOutcome } from '../../model/signal';
import type { SessionState } from '../../model/state';
import type { Span } from '../../model/timeline';
import type { Change } from '../sessions/tracker';

export interface Card {
  /** Stays the same while the card is on screen. */
  key: number;
  call: string;
  tool: string;
  state: 'running' | 'approval' | ToolOutcome;
  /** When it took this state. */
  since: number;
  durationMs?: number;
  /** How many calls in a row it stands for. */
  count: number;
  leavesAt?: number;
}

export const LINGER_MS = 3000;
/** A failure is readable even if another tool succeeds at once. */
export const LEAST_FAILED_MS = 1000;
export const MOST_SHOWN = 5;
const MOST_KEPT = 300;
const BY_URGENCY = ['approval', 'failed', 'running'];

export const isOpen = ({ state }: Card): boolean => state === 'running' || state === 'approval';
const isShown = ({ leavesAt = Infinity }: Card, now: number): boolean => now < leavesAt;

export function nextCards(before: Card[], { state, spans, signal }: Change): Card[] {
  const { at, replayed } = signal;
  const open = openCalls(state);
  let cardList = signal.type === 'prompt' ? before.filter((card) => isShown(card, at)) : before;

  // What only history tells of is old news.
  for (const span of spans) if (span.kind === 'tool' && !replayed) cardList = settle(cardList, span, at);
  for (const call of open) {
    const card = cardList.find((each) => each.call === call.call && (isOpen(each) || each.state === 'unknown'));
    if (card?.state === call.state) continue;
    cardList = card ? update(cardList, card, { ...call, leavesAt: undefined }) : addCard(cardList, call, at);
  }
  for (const card of cardList) {
    const isCutOff = isOpen(card) && !open.some(({ call }) => call === card.call);
    const ending = state.last?.outcome === 'stopped' && signal.type === 'end' ? 'stopped' : 'unknown';
    const isOver = replayed && signal.type === 'result';
    if (isCutOff)
      cardList = update(cardList, card, { state: ending, since: at, leavesAt: isOver ? at : at + LINGER_MS });
    // With its connection gone, the session is over.
    else if (signal.type === 'lost' && card.state === 'failed') cardList = retire(cardList, card, at + LINGER_MS);
  }
  return cardList.length > MOST_KEPT ? mostUrgent(cardList, MOST_KEPT) : cardList;
}

export function dismiss(cardList: Card[], key: number): Card[] {
  return cardList.filter((card) => card.key !== key);
}

/** The cards on screen at `now`, and how many more are folded away. */
export function cardsAt(cardList: Card[], now: number, most = MOST_SHOWN): { cards: Card[]; folded: number } {
  const all = cardList.filter((card) => isShown(card, now));
  const cards = mostUrgent(all, Math.min(most, MOST_SHOWN));
  return { cards, folded: all.length - cards.length };
}

type Call = Omit<Card, 'key' | 'count'>;

function openCalls({ run }: SessionState): Call[] {
  if (!run || run.lost) return [];
  const asked = run.asks.flatMap(({ id, call = id, tool, start }): Call[] =>
    tool ? [{ call, tool, state: 'approval', since: start.at }] : [],
  );
  const running = run.calls.flatMap(({ id, tool, start }): Call[] =>
    start ? [{ call: id, tool, state: 'running', since: start.at }] : [],
  );
  return [...running, ...asked];
}

/** Adds a card. A repeat takes over the card of the call before it, even one that has left the screen. */
function addCard(cardList: Card[], call: Call, at: number): Card[] {
  const repeated = cardList.findLast(({ tool, state }) => tool === call.tool && state === 'ok');
  const kept = cardList.filter((card) => card === repeated || isShown(card, at));
  if (!repeated) return [...kept, { ...call, key: 1 + Math.max(0, ...cardList.map(({ key }) => key)), count: 1 }];
  return kept.map((card) => (card === repeated ? { ...call, key: card.key, count: card.count + 1 } : card));
}

function settle(before: Card[], span: Span, at: number): Card[] {
  const { callId: call = '', tool = '', outcome: state = 'unknown', durationMs } = span;
  const isThis = (card: Card): boolean => card.call === call && (isOpen(card) || card.state === 'unknown');
  // Some agents tell of a call only when it is over.
  let cardList = before.some(isThis) ? before : addCard(before, { call, tool, state: 'running', since: at }, at);
  const card = cardList.find(isThis)!;

  let count = state === 'ok' ? card.count : 1;
  for (const other of cardList) {
    if (state === 'ok' && other.state === 'failed') cardList = retire(cardList, other, other.since + LEAST_FAILED_MS);
    const isRepeat = other.tool === tool && other.state === state && other.since <= card.since && isShown(other, at);
    if (isRepeat && (state === 'failed' || state === 'denied')) {
      count += other.count;
      cardList = dismiss(cardList, other.key);
    }
  }
  const leavesAt = state === 'failed' ? undefined : at + LINGER_MS;
  return update(cardList, card, { state, since: at, durationMs: span.timing && durationMs, count, leavesAt });
}

function update(cardList: Card[], { key }: Card, changes: Partial<Card>): Card[] {
  return cardList.map((card) => (card.key === key ? { ...card, ...changes } : card));
}

function retire(cardList: Card[], card: Card, at: number): Card[] {
  return update(cardList, card, { leavesAt: card.leavesAt ?? at });
}

/** Those that matter most, still in the order that they were added. Of finished calls, the latest matter most. */
function mostUrgent(cardList: Card[], most: number): Card[] {
  const rank = ({ state }: Card): number => (BY_URGENCY.includes(state) ? BY_URGENCY.indexOf(state) : 3);
  const order = (a: Card, b: Card): number => rank(a) - rank(b) || (isOpen(a) ? 0 : b.since - a.since);
  const chosen = new Set(cardList.toSorted(order).slice(0, most));
  return cardList.filter((card) => chosen.has(card));
}
