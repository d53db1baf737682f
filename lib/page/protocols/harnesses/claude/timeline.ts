// claude.ai's protobuf transport of October 2026. `PerformAction` sends a prompt, and `StreamTimeline` tells of one
// conversation; the page reopens it every few seconds. Its schema is `v1alpha`, so these field numbers may move.
import { createConnectReader, inflated } from '../../../framing/connect';
import { Protobuf } from '../../../framing/protobuf';
import type { Link, Listener, RunWriter } from '../../protocol';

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

interface Turn {
  /** The id of the reply that the page asked for, until the server is seen to work on it. */
  awaited?: string;
  ending: string;
  isRetrying?: boolean;
  /** Whether each block that is not the answer is a thought, or else a call. */
  blocks: Map<string, boolean>;
}

const newTurn = (awaited?: string): Turn => ({ awaited, ending: 'done', blocks: new Map() });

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
  return {
    sent({ bytes }) {
      const action = new Protobuf(bytes && inflated(bytes));
      const [id, send] = [action.message(ACTION.header)?.text(CONVERSATION_ID), action.message(ACTION.send)];
      const run = id ? link.run(id) : undefined;
      // The timeline tells nothing of a turn that the server never took up.
      if (action.bytes(ACTION.stop) && run?.isPrompted) run.end('stopped');
      // A prompt that is sent in mid-run waits its turn.
      if (!run || !send || !run.prompt({ queued: true }).isPrompted) return link.release();
      turns.set(run.id, newTurn(send.text(SEND.reply)));
      run.model(send.message(SEND.model)?.text(MODEL_NAME));
    },
    head: () => link.release(),
  };
}

function listenToTimeline(link: Link, turns: Map<string, Turn>): Listener {
  const cut = createConnectReader();
  let run: RunWriter;
  let heardAt: number | undefined;
  const turnOf = (): Turn | undefined => (run.isOpen ? turns.get(run.id) : undefined);

  function onUpdate(update: Protobuf): void {
    const conversation = update.message(UPDATE.conversation);
    const status = STATUSES[conversation?.number(CONVERSATION.status) ?? 0];
    // A whole update holds earlier turns too.
    const isWhole = Boolean(update.number(UPDATE.isWhole));
    const writer = run.with({ replayed: isWhole });
    run.model(conversation?.message(CONVERSATION.model)?.text(MODEL_NAME));
    if (status === 'busy' && !turnOf()) turns.set(run.start({ joined: isWhole }).id, newTurn());
    const turn = turnOf();
    // A run that an earlier page left open has ended unseen.
    if (!turn) return status && isWhole ? writer.end(undefined) : undefined;

    const reply = update.messages(UPDATE.messages).findLast((message) => message.number(MESSAGE.isComplete));
    if (status === 'busy' && run.isPrompted) run.start();
    if (status === 'busy' || (reply && reply.text(MESSAGE.id) === turn.awaited)) turn.awaited = undefined;
    if (turn.awaited) return;
    if (reply && !(isWhole && status === 'busy'))
      turn.ending = STOP_REASONS[reply.number(MESSAGE.stopReason) ?? 0] ?? 'done';
    readUpdate(writer, update, turn);
    if (status === 'over' || status === 'failed') writer.end(status === 'over' ? turn.ending : status);
  }

  function onEvent(event: Protobuf): void {
    const [update, append, error] = [
      event.message(EVENT.update),
      event.message(EVENT.append),
      event.message(EVENT.error),
    ];
    if (update) return onUpdate(update);
    const turn = turnOf();
    if (!turn) return;
    const isThought = append && turn.blocks.get(append.text(BLOCK.id) ?? '');
    if (isThought || (isThought === undefined && append?.bytes(TEXT_DELTA)))
      run.phase(isThought ? 'reasoning' : 'output');
    else if (append) run.beat();
    else if (error ? !error.number(IS_RETRYABLE) : turn.awaited && event.message(EVENT.ack)?.bytes(ACK_ERROR))
      run.end('error');
    else if (link.age() - heardAt! >= KEEPALIVE_MS) {
      heardAt = link.age();
      run.keepalive();
    }
  }

  return {
    framing: 'chunks',
    sent({ bytes }) {
      const session = new Protobuf(bytes && createConnectReader()(bytes)[0]).text(1);
      if (!session) return;
      link.claim();
      run = link.run(session);
    },
    rejected: () => run?.lose(),
    head: () => (run ? undefined : link.release()),
    received({ bytes }) {
      if (heardAt === undefined && run.isLost) run.start({ joined: true });
      heardAt ??= link.age();
      for (const message of bytes ? cut(bytes) : []) onEvent(new Protobuf(message).message(1) ?? new Protobuf());
    },
    closed: (how) => how !== 'ended' && run?.lose(),
  };
}

function readUpdate(run: RunWriter, update: Protobuf, turn: Turn): void {
  const conversation = update.message(UPDATE.conversation);
  if (conversation) {
    const isRetrying = Boolean(conversation.number(CONVERSATION.isRetrying));
    if (isRetrying && !turn.isRetrying) run.retry();
    else if (!isRetrying && turn.isRetrying) run.phase('waiting');
    turn.isRetrying = isRetrying;
  }

  // A refusal comes first, so that its call is not taken for one that was stopped.
  const elicitations = update.messages(UPDATE.elicitations);
  for (const each of elicitations.filter((other) => !isPending(other))) {
    const verdict = each.message(ELICITATION.response)?.number(VERDICT);
    run.answer(each.text(ELICITATION.id) ?? '', verdict === DECLINED ? 'denied' : verdict ? 'granted' : 'answered');
  }

  for (const block of update.messages(UPDATE.blocks)) {
    // The name is one that the page shows, such as "Web search".
    const [id = '', tool, state = 0] = [
      block.text(BLOCK.id),
      block.text(BLOCK.tool)?.replaceAll(' ', '_'),
      block.number(BLOCK.state),
    ];
    const [call, outcome] = [block.text(BLOCK.call) ?? id, BLOCK_OUTCOMES[state]];
    if (block.bytes(BLOCK.thinking)) {
      if (block.number(BLOCK.isComplete) || outcome) continue;
      turn.blocks.set(id, true);
      run.phase('reasoning');
    } else if (tool && outcome) run.result(call, { outcome, tool: run.isReplayed ? undefined : tool });
    else if (tool) {
      turn.blocks.set(id, false);
      if (state === BLOCK_RUNNING && !block.number(BLOCK.isBeingWritten)) run.running(call, tool);
      else if (!run.knows(call)) run.call(call, tool);
    }
  }

  for (const each of elicitations.filter(isPending)) {
    const call = each.message(ELICITATION.request)?.text(REQUEST.call) ?? '';
    run.ask(each.text(ELICITATION.id) ?? '', { call: run.knows(call) ? call : undefined });
  }
}

function isPending(elicitation: Protobuf): boolean {
  const request = elicitation.message(ELICITATION.request);
  const isOpen = request?.number(REQUEST.status) === REQUEST_PENDING && !elicitation.number(ELICITATION.outcome);
  return isOpen && request.number(REQUEST.isHolding) !== 0;
}
