// An agent's transcript is turns, made of steps, made of frames. The page fetches it whole, and is then sent changes.
import type { Loose } from '../../../../model/json';
import type { RunWriter } from '../../protocol';
import {
  answer,
  beginStep,
  compact,
  endingOf,
  endStep,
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
  item: { marker: string; at: string; payload: { phase: string } };
  meta: { agent: { model: string } };
}

export interface Transcript extends Pick<Change, 'meta'> {
  agent_id: string;
  items: Turn[];
  interactions: Interaction[];
  seq: number;
}

const IGNORED = /^(reset|items\.remove|(task|taskref|attachment|todo|prompt)\.upsert)$/;

/** Returns false for a kind of change that is not known. */
export function readChange(run: RunWriter, agent: Agent, change: Loose<Change>): boolean {
  const { op = '', turnId, target, item } = change;
  const turn = turnId ?? target?.turnId;
  // A page that has just loaded can send a prompt before it subscribes, and so miss the turn's start.
  if (turn && turn !== agent.turn?.id && run.isPrompted) agent.turn = { id: turn, isOver: false };
  // Frames of a turn are sent again after its end.
  const isCurrent = !agent.turn?.isOver && agent.turn?.id === turn;
  switch (op) {
    case 'turn.upsert':
      readTurn(run, agent, change.turn ?? {});
      break;
    case 'step.upsert':
      if (isCurrent) readStep(run, agent, change.step ?? {});
      break;
    case 'frame.upsert':
      if (isCurrent) readFrame(run, agent, change.frame ?? {});
      break;
    case 'append': {
      const phase = isCurrent && agent.frames.get(target?.frameId);
      if (phase) run.phase(phase);
      break;
    }
    case 'interaction.upsert':
      readInteraction(run, change.interaction ?? {});
      break;
    case 'marker.upsert':
      if (item?.marker === 'compaction') compact(run, agent, item.payload?.phase, item.at);
      break;
    case 'meta.merge':
      run.model(change.meta?.agent?.model);
      break;
    default:
      return IGNORED.test(op);
  }
  return true;
}

/** Replays the latest turn, unless this page has heard all of it. */
export function readTranscript(writer: RunWriter, agent: Agent, transcript: Loose<Transcript>): void {
  const { items = [], interactions = [], meta, seq = 0 } = transcript;
  const turn = items.findLast(({ kind, state }) => kind === 'turn' && state !== 'queued');
  writer.model(meta?.agent?.model);
  if (!turn || seq <= agent.seq || (agent.turn?.id === turn.turnId && agent.turn?.isOver)) return;
  agent.seq = seq;
  const run = writer.with({ run: turn.triggerPromptId ?? turn.turnId, replayed: true });
  if (turn.state === 'running') readTurn(run, agent, turn);
  for (const step of turn.steps ?? []) replayStep(run, agent, step);
  if (turn.state !== 'running') return readTurn(run, agent, turn);
  for (const interaction of interactions) if (interaction.state === 'pending') readInteraction(run, interaction);
}

function readTurn(
  writer: RunWriter,
  agent: Agent,
  { turnId: id, triggerPromptId, state, startedAt, endedAt }: Loose<Turn>,
): void {
  const isOver = state !== 'running';
  const isKnown = agent.turn?.id === id;
  if (state === 'queued' || (isKnown && agent.turn?.isOver)) return;
  const run = triggerPromptId ?? id;
  // The end of a turn is repeated, even after the next has begun.
  if (isKnown || !isOver || !agent.turn) agent.turn = { id, isOver };
  if (isOver) writer.with({ run, reportedAt: timeOf(endedAt) }).end(endingOf(agent, state));
  else writer.with({ run, reportedAt: timeOf(startedAt) }).start();
}

function readStep(run: RunWriter, agent: Agent, step: Loose<Step>): void {
  const { ordinal, state, startedAt, retry } = step;
  if (state !== 'running') endStep(run, agent, ordinal, step);
  else if (retry) run.retry(retry.failedAttempt);
  else beginStep(run.with({ reportedAt: timeOf(startedAt) }), agent);
}

function readFrame(
  run: RunWriter,
  agent: Agent,
  { kind, frameId, role, toolCallId: id = '', name, state, input, approvalId }: Loose<TranscriptFrame>,
): void {
  if (kind === 'thinking' || role === 'assistant') agent.frames.set(frameId, kind === 'text' ? 'output' : 'reasoning');
  if (kind !== 'tool') return;
  if (state !== 'running') finish(run, agent, id, { failed: state === 'error', tool: name });
  else if (input !== undefined) schedule(run, agent, id, name);
  // The frame is sent again with the answer to its approval.
  else if (!approvalId) run.call(id, name || undefined);
}

function readInteraction(
  run: RunWriter,
  { interactionId: id = '', interactionKind, toolCallId: call, state }: Loose<Interaction>,
): void {
  if (state === 'pending') run.ask(id, { call, question: interactionKind === 'question' });
  else answer(run, id, state);
}

/** Frames have no times. A step's own say when its reply began and ended, and when the last of its calls ended. */
function replayStep(run: RunWriter, agent: Agent, step: Loose<Step>): void {
  const { frames = [], llmTiming: { llmFirstTokenLatencyMs: silence = NaN, llmStreamDurationMs: stream = NaN } = {} } =
    step;
  const [startedAt = NaN, endedAt] = [timeOf(step.startedAt), timeOf(step.endedAt)];
  const at = (time: number | undefined): RunWriter => run.with({ reportedAt: time || undefined });
  beginStep(at(startedAt), agent);
  if (!endedAt) return frames.forEach((frame) => readFrame(run, agent, frame));

  if (frames[0]?.kind === 'thinking' || frames[0]?.role === 'assistant') {
    at(startedAt + silence).phase(frames[0].kind === 'text' ? 'output' : 'reasoning');
  }
  const calls = frames.filter(({ kind }) => kind === 'tool');
  for (const { toolCallId = '', name, approvalId } of calls)
    if (!approvalId) at(startedAt + silence + stream).running(toolCallId, name);
  for (const { toolCallId = '', name: tool, state } of calls)
    at(endedAt).result(toolCallId, { tool, failed: state === 'error', batched: true });
  endStep(at(endedAt), agent, step.ordinal, step);
}
