// An agent's transcript is turns, made of steps, made of frames. The page fetches it whole, and is then sent changes.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { ignored, read, type Table } from '../../../decoding/table';
import {
  answer,
  beginStep,
  compact,
  endStep,
  endTurn,
  finish,
  schedule,
  timeOf,
  type Agent,
  type Reply,
} from './agent';

interface TranscriptFrame {
  kind: string;
  frameId: string;
  role: string;
  toolCallId: string;
  name: string;
  state: string;
  /** A call has this once it is whole and allowed. */
  input: unknown;
  approvalId: string;
}

interface Step extends Reply {
  ordinal: number;
  state: string;
  startedAt: string;
  endedAt: string;
  retry: { failedAttempt: number };
  llmTiming: { llmFirstTokenLatencyMs: number; llmStreamDurationMs: number };
  frames: TranscriptFrame[];
}

interface Turn {
  kind: string;
  turnId: string;
  triggerPromptId: string;
  state: string;
  startedAt: string;
  endedAt: string;
  steps: Step[];
}

interface Interaction {
  interactionId: string;
  interactionKind: string;
  toolCallId: string;
  state: string;
}

export interface Change {
  op: string;
  turnId: string;
  turn: Turn;
  step: Step;
  frame: TranscriptFrame;
  target: { turnId: string; frameId: string };
  interaction: Interaction;
  item: { marker: string; at: string; payload: { phase: string; trigger: string } };
  meta: { agent: { model: string } };
}

export interface Transcript extends Pick<Change, 'meta'> {
  agent_id: string;
  items: Turn[];
  interactions: Interaction[];
  seq: number;
}

const CHANGES: Table<Change, [Agent]> = {
  'turn.upsert': ({ turn = {} }, agent) => readTurn(agent, turn),
  'step.upsert': ({ step = {} }, agent) => readStep(agent, step),
  'frame.upsert': ({ frame = {} }, agent) => readFrame(agent, frame),
  append: ({ target }, { frames }) => frames.get(target?.frameId),
  'interaction.upsert': ({ interaction = {} }) => readInteraction(interaction),
  'marker.upsert': ({ item: { marker, payload, at } = {} }, agent) =>
    marker === 'compaction' && compact(agent, payload?.phase, payload?.trigger, at),
  'meta.merge': ({ meta }) => say.model(meta?.agent?.model),
  ...ignored('reset items.remove task.upsert taskref.upsert attachment.upsert todo.upsert prompt.upsert'),
};

export function readChange(agent: Agent, change: Loose<Change>): Facts {
  const id = change.turnId ?? change.target?.turnId;
  // A page that has just loaded can send a prompt before it subscribes, and so miss the turn's start.
  if (id && id !== agent.turn?.id && id.localeCompare(agent.turn?.id ?? '', 'en', { numeric: true }) > 0)
    agent.turn = { id, isOver: false };
  // Frames of a turn are sent again after its end.
  const isOld = id !== undefined && (id !== agent.turn?.id || agent.turn.isOver);
  return !isOld && read(CHANGES, change.op, change, agent);
}

/** Replays the latest turn, unless this page has heard all of it. */
export function* readTranscript(agent: Agent, transcript: Loose<Transcript>): Iterable<Facts> {
  const { items = [], interactions = [], meta, seq = 0 } = transcript;
  const turn = items.findLast(({ kind, state }) => kind === 'turn' && state !== 'queued');
  yield say.model(meta?.agent?.model);
  if (!turn || seq <= agent.seq || (agent.turn?.id === turn.turnId && agent.turn?.isOver)) return;
  agent.seq = seq;
  const past = (facts: Facts): Facts => say.about({ run: turn.triggerPromptId ?? turn.turnId, replayed: true }, facts);
  if (turn.state === 'running') yield past(readTurn(agent, turn));
  for (const step of turn.steps ?? []) yield past(replayStep(agent, step));
  if (turn.state !== 'running') yield past(readTurn(agent, turn));
  else yield past(interactions.filter(({ state }) => state === 'pending').map(readInteraction));
}

function readTurn(agent: Agent, { turnId: id, triggerPromptId, state, startedAt, endedAt }: Loose<Turn>): Facts {
  const isOver = state !== 'running';
  const isKnown = agent.turn?.id === id;
  if (state === 'queued' || (isKnown && agent.turn?.isOver)) return undefined;
  // The end of a turn is repeated, even after the next has begun.
  if (isKnown || !isOver || !agent.turn) agent.turn = { id, isOver };
  const reportedAt = timeOf(isOver ? endedAt : startedAt);
  return say.about({ run: triggerPromptId ?? id, reportedAt }, isOver ? endTurn(agent, state) : say.START);
}

function readStep(agent: Agent, step: Loose<Step>): Facts {
  const { ordinal, state, startedAt, retry } = step;
  if (state !== 'running') return endStep(agent, ordinal, step);
  return retry ? say.retry(retry.failedAttempt) : say.at(timeOf(startedAt), beginStep(agent));
}

function readFrame(agent: Agent, frame: Loose<TranscriptFrame>): Facts {
  const { kind = '', frameId, role, toolCallId: id = '', name, state, input, approvalId } = frame;
  if (kind === 'thinking' || role === 'assistant')
    agent.frames.set(frameId, kind === 'text' ? say.OUTPUT : say.REASONING);
  if (kind !== 'tool') return !['thinking', 'text', 'notice'].includes(kind) && say.unknown(kind);
  if (state !== 'running') return finish(agent, id, { failed: state === 'error', tool: name });
  if (input !== undefined) return schedule(agent, id, name);
  // The frame is sent again with the answer to its approval.
  return !approvalId && say.writing(id, name || undefined);
}

function readInteraction({
  interactionId: id = '',
  interactionKind,
  toolCallId: call,
  state,
}: Loose<Interaction>): Facts {
  return state === 'pending' ? say.ask(id, { call, question: interactionKind === 'question' }) : answer(id, state);
}

/** Frames have no times. A step's own say when its reply began and ended, and when the last of its calls ended. */
function* replayStep(agent: Agent, step: Loose<Step>): Iterable<Facts> {
  const { frames = [], llmTiming: { llmFirstTokenLatencyMs: silence = NaN, llmStreamDurationMs: stream = NaN } = {} } =
    step;
  const [startedAt = NaN, endedAt] = [timeOf(step.startedAt), timeOf(step.endedAt)];
  yield say.at(startedAt, beginStep(agent));
  if (!endedAt) {
    for (const frame of frames) yield readFrame(agent, frame);
    return;
  }

  if (frames[0]?.kind === 'thinking' || frames[0]?.role === 'assistant')
    yield say.at(startedAt + silence, frames[0].kind === 'text' ? say.OUTPUT : say.REASONING);
  const calls = frames.filter(({ kind }) => kind === 'tool');
  for (const { toolCallId, name, approvalId } of calls)
    if (!approvalId) yield say.at(startedAt + silence + stream, say.running(toolCallId, name));
  for (const { toolCallId, name: tool, state } of calls)
    yield say.at(endedAt, say.result(toolCallId, { tool, failed: state === 'error', bound: 'batch' }));
  yield say.at(endedAt, endStep(agent, step.ordinal, step));
}
