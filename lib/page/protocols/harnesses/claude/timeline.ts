// claude.ai's protobuf transport of October 2026. `PerformAction` sends a prompt, and `StreamTimeline` tells of one
// conversation; the page reopens it every few seconds. Its schema is `v1alpha`, so these field numbers may move.
import { createConnectReader, inflated } from '../../../framing/connect';
import { Protobuf } from '../../../framing/protobuf';
import type { RunEnding, Signal, ToolOutcome } from '../../../../model/signal';
import { BEAT, OUTPUT, REASONING, type Link, type Listener } from '../../protocol';

const ACTION = { header: 1, send: 2, stop: 3 };
const SEND = { reply: 2, model: 7 };
const EVENT = { update: 1, append: 2, error: 3, ack: 5 };
const UPDATE = { isWhole: 1, conversation: 2, messages: 3, blocks: 5, elicitations: 7 };
const CONVERSATION = { status: 3, model: 6, isRetrying: 57 };
const MESSAGE = { id: 1, isComplete: 6, stopReason: 7 };
const BLOCK = { id: 1, isComplete: 4, state: 8, tool: 15, thinking: 21, isBeingWritten: 27, call: 41 };
const ELICITATION = { id: 1, request: 3, response: 4, outcome: 8 };
const REQUEST = { status: 1, call: 17, isHolding: 19 };
/** Fields that are alone of their message in being read. */
const [CONVERSATION_ID, MODEL_NAME, TEXT_DELTA, VERDICT, ACK_ERROR, IS_RETRYABLE] = [2, 2, 2, 5, 3, 4];

const STATUSES = [undefined, 'over', 'busy', 'busy', 'over', 'failed', 'busy'] as const;
const STOP_REASONS: Record<number, RunEnding> = { 10: 'stopped', 11: 'failed', 13: 'stopped' };
const BLOCK_OUTCOMES: Record<number, ToolOutcome> = { 2: 'ok', 3: 'failed', 5: 'stopped' };
const [BLOCK_RUNNING, REQUEST_PENDING, DECLINED] = [1, 1, 2];
/** Heartbeats come ten times a second. */
const KEEPALIVE_MS = 2000;

interface Turn {
  /** The id of the reply that the page asked for, until the server is seen to work on it. */
  awaited?: string;
  outcome: RunEnding;
  isRetrying?: boolean;
  /** What text means when it is appended to each block that is not the answer. */
  blocks: Map<string, Signal>;
  calls: Set<string>;
  asks: Set<string>;
}

const newTurn = (awaited?: string): Turn => ({
  awaited,
  outcome: 'completed',
  blocks: new Map(),
  calls: new Set(),
  asks: new Set(),
});

export function watchTimelines(): (link: Link) => Listener | undefined {
  /** By conversation. */
  const turns = new Map<string, Turn>();
  return (link) => {
    const method = /\.bard\.api\.\w+\.ConversationService\/(\w+)$/.exec(link.url.pathname)?.[1];
    if (method === 'PerformAction') return listenToAction(link, turns);
    return method === 'StreamTimeline' ? listenToTimeline(link, turns) : undefined;
  };
}

function listenToAction(link: Link, turns: Map<string, Turn>): Listener {
  let session: string | undefined;
  /** The timeline tells nothing of a turn that the server never took up. */
  function abandon(id: string | undefined, outcome: RunEnding): void {
    if (id && turns.get(id)?.awaited && turns.delete(id)) link.emit(id, { type: 'end', outcome });
  }
  return {
    sent({ bytes }) {
      const action = new Protobuf(bytes && inflated(bytes));
      const [id, send] = [action.message(ACTION.header)?.text(CONVERSATION_ID), action.message(ACTION.send)];
      if (action.bytes(ACTION.stop)) abandon(id, 'stopped');
      // A prompt that is sent in mid-run waits its turn.
      if (!id || !send || turns.has(id)) return link.release();
      turns.set((session = id), newTurn(send.text(SEND.reply)));
      link.emit(id, { type: 'prompt' });
      link.emit(id, { type: 'info', model: send.message(SEND.model)?.text(MODEL_NAME) });
    },
    head: ({ status }) => (status >= 400 ? abandon(session, 'failed') : link.release()),
    closed: (how) => (how === 'failed' ? abandon(session, 'failed') : undefined),
  };
}

function listenToTimeline(link: Link, turns: Map<string, Turn>): Listener {
  const cut = createConnectReader();
  let session = '';
  let heardAt: number | undefined;
  const emit = (signal: Signal): void => link.emit(session, signal);

  function end(outcome: RunEnding, replayed?: true): void {
    for (const id of turns.get(session)?.asks ?? []) emit({ type: 'answer', id, decision: 'answered', replayed });
    turns.delete(session);
    emit({ type: 'end', outcome, replayed });
  }

  function onUpdate(update: Protobuf): void {
    const conversation = update.message(UPDATE.conversation);
    const status = STATUSES[conversation?.number(CONVERSATION.status) ?? 0];
    const model = conversation?.message(CONVERSATION.model)?.text(MODEL_NAME);
    const isWhole = update.number(UPDATE.isWhole) ? true : undefined;
    if (model) emit({ type: 'info', model });
    if (status === 'busy' && !turns.has(session)) {
      turns.set(session, newTurn());
      emit({ type: 'start', joined: isWhole });
    }
    const turn = turns.get(session);
    // A run that an earlier page left open has ended unseen.
    if (!turn) return status && isWhole ? end('unknown') : undefined;

    const reply = update.messages(UPDATE.messages).findLast((message) => message.number(MESSAGE.isComplete));
    if (status === 'busy' || (reply && reply.text(MESSAGE.id) === turn.awaited)) turn.awaited = undefined;
    if (turn.awaited) return;
    if (reply && !(isWhole && status === 'busy'))
      turn.outcome = STOP_REASONS[reply.number(MESSAGE.stopReason) ?? 0] ?? 'completed';
    for (const signal of readUpdate(update, turn, isWhole)) emit(signal);
    if (status === 'over' || status === 'failed') end(status === 'over' ? turn.outcome : status, isWhole);
  }

  function onEvent(event: Protobuf): void {
    const [update, append] = [event.message(EVENT.update), event.message(EVENT.append)];
    if (update) return onUpdate(update);
    const turn = turns.get(session);
    const error = event.message(EVENT.error);
    if (!turn) return;
    if (append) emit(turn.blocks.get(append.text(BLOCK.id) ?? '') ?? (append.bytes(TEXT_DELTA) ? OUTPUT : BEAT));
    else if (error ? !error.number(IS_RETRYABLE) : turn.awaited && event.message(EVENT.ack)?.bytes(ACK_ERROR))
      end('failed');
    else if (link.age() - heardAt! >= KEEPALIVE_MS) {
      heardAt = link.age();
      emit({ type: 'beat', keepalive: true });
    }
  }

  return {
    framing: 'chunks',
    sent({ bytes }) {
      session = new Protobuf(bytes && createConnectReader()(bytes)[0]).text(1) ?? '';
      if (session) link.claim();
    },
    head: ({ status }) => (!session ? link.release() : status >= 400 ? emit({ type: 'lost' }) : undefined),
    received({ bytes }) {
      if (heardAt === undefined && turns.has(session)) emit({ type: 'start' });
      heardAt ??= link.age();
      for (const message of bytes ? cut(bytes) : []) onEvent(new Protobuf(message).message(1) ?? new Protobuf());
    },
    closed: (how) => (session && how !== 'ended' ? emit({ type: 'lost' }) : undefined),
  };
}

/** A whole update holds earlier turns too, so it is `replayed`: it may only end the calls that are known. */
function* readUpdate(update: Protobuf, turn: Turn, replayed: true | undefined): Generator<Signal> {
  const conversation = update.message(UPDATE.conversation);
  if (conversation) {
    const isRetrying = Boolean(conversation.number(CONVERSATION.isRetrying));
    if (isRetrying) yield { type: 'retry' };
    else if (turn.isRetrying) yield { type: 'phase', phase: 'waiting' };
    turn.isRetrying = isRetrying;
  }

  // A refusal comes first, so that its call is not taken for one that was stopped.
  const elicitations = update.messages(UPDATE.elicitations);
  for (const each of elicitations.filter((other) => !isPending(other))) {
    const id = each.text(ELICITATION.id) ?? '';
    const verdict = each.message(ELICITATION.response)?.number(VERDICT);
    turn.asks.delete(id);
    yield {
      type: 'answer',
      id,
      decision: verdict === DECLINED ? 'denied' : verdict ? 'granted' : 'answered',
      replayed,
    };
  }

  for (const block of update.messages(UPDATE.blocks)) {
    const [id = '', tool, state = 0] = [block.text(BLOCK.id), block.text(BLOCK.tool), block.number(BLOCK.state)];
    const [call, outcome] = [block.text(BLOCK.call) ?? id, BLOCK_OUTCOMES[state]];
    if (block.bytes(BLOCK.thinking)) {
      if (block.number(BLOCK.isComplete) || outcome) continue;
      turn.blocks.set(id, REASONING);
      yield REASONING;
    } else if (tool && outcome) yield { type: 'result', call, outcome, tool: replayed ? undefined : tool, replayed };
    else if (tool) {
      turn.blocks.set(id, BEAT);
      turn.calls.add(call);
      const isRunning = state === BLOCK_RUNNING && !block.number(BLOCK.isBeingWritten);
      yield { type: isRunning ? 'tool' : 'call', call, tool, replayed };
    }
  }

  for (const each of elicitations.filter(isPending)) {
    const [id = '', call = ''] = [each.text(ELICITATION.id), each.message(ELICITATION.request)?.text(REQUEST.call)];
    turn.asks.add(id);
    yield { type: 'ask', id, call: turn.calls.has(call) ? call : undefined };
  }
}

function isPending(elicitation: Protobuf): boolean {
  const request = elicitation.message(ELICITATION.request);
  const isOpen = request?.number(REQUEST.status) === REQUEST_PENDING && !elicitation.number(ELICITATION.outcome);
  return isOpen && request.number(REQUEST.isHolding) !== 0;
}
