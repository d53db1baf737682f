// claude.ai's protobuf transport of October 2026. `PerformAction` sends a prompt, and `StreamTimeline` tells of one
// conversation; the page reopens it every few seconds. Its schema is `v1alpha`, so these field numbers may move.
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { createConnectReader, inflated } from '../../../framing/connect';
import { Protobuf } from '../../../framing/protobuf';
import type { Link, Listener } from '../../protocol';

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
const STOP_REASONS: Record<number, string> = { 10: 'stopped', 11: 'error', 13: 'stopped' };
const BLOCK_OUTCOMES: Record<number, 'ok' | 'failed' | 'stopped'> = { 2: 'ok', 3: 'failed', 5: 'stopped' };
const [BLOCK_RUNNING, REQUEST_PENDING, DECLINED] = [1, 1, 2];
/** Heartbeats come ten times a second. */
const KEEPALIVE_MS = 2000;

/** What the updates of a conversation's latest turn apply to. */
interface Turn {
  /** The id of the reply that the page asked for. Until the server works on it, updates tell of the turn before. */
  awaited?: string;
  ending: string;
  isRetrying?: boolean;
  /** What more text means in each block that is not the answer. A call is here by its own id too. */
  blocks: Map<string | undefined, Facts>;
}

const newTurn = (awaited?: string): Turn => ({ awaited, ending: 'done', blocks: new Map() });

export function timelines(): (link: Link) => Listener | undefined {
  /** By conversation. */
  const turns = new Map<string, Turn>();
  return (link) => {
    const method = /\.bard\.api\.\w+\.ConversationService\/(\w+)$/.exec(link.url.pathname)?.[1];
    if (method === 'PerformAction')
      return {
        sent: ({ bytes }) => readAction(new Protobuf(bytes && inflated(bytes)), turns),
        head: () => say.RELEASE,
      };
    return method === 'StreamTimeline' ? listenToTimeline(link, turns) : undefined;
  };
}

function readAction(action: Protobuf, turns: Map<string, Turn>): Facts {
  const [session, send] = [action.message(ACTION.header)?.text(CONVERSATION_ID), action.message(ACTION.send)];
  // The timeline tells nothing of a turn that the server never took up.
  if (session && action.bytes(ACTION.stop))
    return say.about({ session }, say.STOP, say.about({ ofPrompt: true }, say.end('stopped')));
  if (!session || !send) return say.RELEASE;
  // A prompt that is sent in mid-turn waits for its own.
  if (!turns.has(session) || turns.get(session)!.awaited) turns.set(session, newTurn(send.text(SEND.reply)));
  return [say.speaksOf(session), say.PROMPT, say.model(send.message(SEND.model)?.text(MODEL_NAME))];
}

function listenToTimeline(link: Link, turns: Map<string, Turn>): Listener {
  const cut = createConnectReader();
  let session = '';
  let heardAt: number | undefined;

  function end(word: string): Facts {
    turns.delete(session);
    return say.end(word);
  }

  function* onUpdate(update: Protobuf): Iterable<Facts> {
    const conversation = update.message(UPDATE.conversation);
    const status = STATUSES[conversation?.number(CONVERSATION.status) ?? 0];
    // A whole update holds earlier turns too.
    const replayed = Boolean(update.number(UPDATE.isWhole));
    yield say.model(conversation?.message(CONVERSATION.model)?.text(MODEL_NAME));
    let turn = turns.get(session);
    if (status === 'busy' && (!turn || turn.awaited)) {
      yield replayed && !turn ? say.JOIN : say.START;
      turns.set(session, (turn = newTurn()));
    }
    // A run that an earlier page left open has ended unseen.
    if (!turn) return yield status && replayed && say.about({ replayed }, say.end());

    const reply = update.messages(UPDATE.messages).findLast((message) => message.number(MESSAGE.isComplete));
    if (turn.awaited && reply?.text(MESSAGE.id) !== turn.awaited) return;
    turn.awaited = undefined;
    if (reply && !(replayed && status === 'busy'))
      turn.ending = STOP_REASONS[reply.number(MESSAGE.stopReason) ?? 0] ?? 'done';
    yield say.about({ replayed, snapshot: true }, readUpdate(update, turn, replayed));
    if (status && status !== 'busy') yield say.about({ replayed }, end(status === 'over' ? turn.ending : status));
  }

  function onEvent(event: Protobuf): Facts {
    const [update, turn] = [event.message(EVENT.update), turns.get(session)];
    if (update || !turn) return update && onUpdate(update);
    const [append, error] = [event.message(EVENT.append), event.message(EVENT.error)];
    if (append) return turn.blocks.get(append.text(BLOCK.id)) ?? (append.bytes(TEXT_DELTA) ? say.OUTPUT : say.ACTIVITY);
    const isRefused = turn.awaited && event.message(EVENT.ack)?.bytes(ACK_ERROR);
    if (error ? !error.number(IS_RETRYABLE) : isRefused) return end('error');
    if (link.age() - heardAt! < KEEPALIVE_MS) return undefined;
    heardAt = link.age();
    return say.KEEPALIVE;
  }

  return {
    framing: 'chunks',
    sent({ bytes }) {
      session = new Protobuf(bytes && createConnectReader()(bytes)[0]).text(1) ?? '';
      return !!session && say.speaksOf(session);
    },
    rejected: () => !!session && say.LOST,
    head: () => !session && say.RELEASE,
    *received({ bytes }): Iterable<Facts> {
      if (heardAt === undefined && turns.has(session)) yield say.GOES_ON;
      heardAt ??= link.age();
      for (const message of bytes ? cut(bytes) : []) yield onEvent(new Protobuf(message).message(1) ?? new Protobuf());
    },
    closed: (how) => !!session && how !== 'ended' && say.LOST,
  };
}

function* readUpdate(update: Protobuf, turn: Turn, isWhole: boolean): Iterable<Facts> {
  const conversation = update.message(UPDATE.conversation);
  if (conversation && Boolean(conversation.number(CONVERSATION.isRetrying)) !== Boolean(turn.isRetrying)) {
    turn.isRetrying = !turn.isRetrying;
    yield turn.isRetrying ? say.retry() : say.WAITING;
  }

  // A refusal comes first, so that its call is not taken for one that was stopped.
  const elicitations = update.messages(UPDATE.elicitations);
  for (const each of elicitations.filter((other) => !isPending(other))) {
    const verdict = each.message(ELICITATION.response)?.number(VERDICT);
    yield say.answer(each.text(ELICITATION.id), verdict === DECLINED ? 'denied' : verdict ? 'granted' : 'answered');
  }

  for (const block of update.messages(UPDATE.blocks)) {
    // The name is one that the page shows, such as "Web search".
    const tool = block.text(BLOCK.tool)?.replaceAll(' ', '_');
    const [id, state = 0] = [block.text(BLOCK.id), block.number(BLOCK.state)];
    const [call, outcome] = [block.text(BLOCK.call) ?? id, BLOCK_OUTCOMES[state]];
    if (block.bytes(BLOCK.thinking)) {
      if (block.number(BLOCK.isComplete) || outcome) continue;
      turn.blocks.set(id, say.REASONING);
      yield say.REASONING;
    } else if (tool && outcome) yield say.result(call, { outcome, tool: isWhole ? undefined : tool });
    else if (tool) {
      turn.blocks.set(id, say.ACTIVITY).set(call, say.ACTIVITY);
      const isRunning = state === BLOCK_RUNNING && !block.number(BLOCK.isBeingWritten);
      yield (isRunning ? say.running : say.writing)(call, tool);
    }
  }

  for (const each of elicitations.filter(isPending)) {
    const call = each.message(ELICITATION.request)?.text(REQUEST.call);
    yield say.ask(each.text(ELICITATION.id), { call: turn.blocks.has(call) ? call : undefined });
  }
}

function isPending(elicitation: Protobuf): boolean {
  const request = elicitation.message(ELICITATION.request);
  const isOpen = request?.number(REQUEST.status) === REQUEST_PENDING && !elicitation.number(ELICITATION.outcome);
  return isOpen && request.number(REQUEST.isHolding) !== 0;
}
