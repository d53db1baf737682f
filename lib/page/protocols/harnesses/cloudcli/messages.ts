import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { ignored, read, type Table } from '../../../decoding/table';

interface Permission {
  requestId: string;
  toolName: string;
  input: unknown;
}

export interface Message extends Permission {
  kind: string;
  sessionId: string;
  provider: string;
  /** Counts from 1 in each run. */
  seq: number;
  timestamp: string;
  /** The call whose subagent this is from. */
  parentToolUseId: string;
  content: string;
  toolId: string;
  toolInput: unknown;
  status: string;
  isError: boolean;
  tokenBudget: { used: number; inputTokens: number; outputTokens: number };
  exitCode: number;
  aborted: boolean;
  code: string;
  isProcessing: boolean;
  lastSeq: number;
  pendingPermissions: Permission[];
}

/** What is remembered of a session. */
export interface Chat {
  /** The requests that this page has refused. The server says only that there was an answer. */
  denied: Set<string | undefined>;
  /** A page that subscribes is told a run's messages again: those after `skipsTo`, up to `replaysTo`. */
  skipsTo?: number;
  replaysTo?: number;
  turn?: Turn;
}

interface Turn {
  /** The latest message that was heard. */
  seq: number;
  /** A request for permission names no call, only its tool and its input. */
  calls: Map<string | undefined, { tool?: string; input?: string; status?: string; isOwn: boolean }>;
  /** Whether each agent in the background last wrote text, as it does when it is done. */
  agents: Map<string | undefined, boolean>;
  /** Claude Code wrote the latest message itself, as it does when the model's API fails. */
  isDoubtful?: boolean;
  isComplete?: boolean;
}

/** Claude Code's failure is told once its process has exited, after a `complete` that claims success. */
const ERROR_MS = 5000;
/** Nothing marks the end of what follows a `complete`, so it is over after this much silence. */
const QUIET_MS = 15_000;
const DENIED = /^(User denied tool use|Permission request timed out)$/;
const IN_BACKGROUND = /^.{0,30}Async agent launched/;

export function* readMessage(message: Loose<Message>, chat: Chat): Iterable<Facts> {
  const { kind, seq, timestamp = '', parentToolUseId: agent } = message;
  if (seq === undefined) return yield read(NOTICES, kind, message, chat);
  const replayed = seq <= (chat.replaysTo ?? 0) || undefined;
  if (seq >= (chat.replaysTo ?? 0)) chat.replaysTo = undefined;
  if (replayed && chat.turn && !chat.turn.isComplete && seq <= chat.turn.seq) return;
  if (seq === 1 || !chat.turn) chat.turn = { seq, calls: new Map(), agents: new Map() };
  const turn = Object.assign(chat.turn, { seq });
  if (turn.agents.has(agent)) turn.agents.set(agent, kind === 'text');

  const facts = read(MESSAGES, kind, message, turn, chat);
  const goesOn = turn.isComplete && turn.agents.size > 0 && kind !== 'error' && kind !== 'status';
  // The rest is all one wait, so it gives the harness's clock nothing to be checked against.
  const at = /^(tool|permission)_/.test(kind ?? '') ? Date.parse(timestamp) : undefined;
  // A first message comes long after the prompt was taken up, so its time is not the start's.
  const start = seq === 1 && (replayed ? say.at(at, say.JOIN) : say.START);
  yield say.about({ replayed }, start, say.at(at, facts, goesOn && inBackground(turn)));
}

/** The turn is complete, but it left agents at work, and will go on when they report. */
function inBackground({ agents, calls }: Turn): Facts {
  const isDone = calls.size === 0 && agents.values().every(Boolean);
  return [say.WAITING, isDone ? say.finish('completed', { waitMs: QUIET_MS }) : say.finish('yields')];
}

function ask({ requestId, toolName: tool, input }: Loose<Permission>, turn?: Turn): Facts {
  const unasked = [...(turn?.calls ?? [])].filter(([, call]) => call.tool === tool && call.input !== undefined);
  const text = JSON.stringify(input);
  const [id, call] = unasked.find(([, each]) => each.input === text) ?? unasked[0] ?? [];
  if (call) call.input = undefined;
  return say.ask(requestId, { tool, call: call?.isOwn ? id : undefined });
}

const NOTICES: Table<Message, [Chat]> = {
  chat_subscribed({ isProcessing, lastSeq, pendingPermissions = [] }, chat) {
    if (!isProcessing) return [say.VIEW, !chat.turn?.isComplete && say.about({ snapshot: true }, say.end())];
    chat.replaysTo = lastSeq;
    // The page may ask to skip by the count of an earlier run.
    const unsaid = chat.skipsTo && pendingPermissions.map((each) => ask(each));
    return [say.VIEW, say.JOIN, say.GOES_ON, say.about({ snapshot: true }, unsaid)];
  },
  protocol_error: ({ code }) => (code === 'NO_ACTIVE_RUN' ? say.end() : say.REFUSED),
};

const MESSAGES: Table<Message, [Turn, Chat]> = {
  // Each comes whole, when the model has finished it.
  thinking: say.WAITING,
  text: say.WAITING,
  stream_delta: ({ content }) => say.text(content),
  stream_end: say.WAITING,
  // Claude Code's counts are from before each reply is written. Codex's are the session's.
  status({ tokenBudget: { used, inputTokens: input, outputTokens: output } = {}, provider }, turn) {
    turn.isDoubtful = provider === 'claude' && used === 0;
    return provider === 'codex' && say.usage('session', { input, output });
  },

  tool_use({ toolId, toolName: tool = '', toolInput, status, provider, parentToolUseId }, { calls }) {
    const isKnown = calls.has(toolId);
    calls.set(toolId, { tool, input: JSON.stringify(toolInput), status, isOwn: !parentToolUseId });
    if (parentToolUseId || isKnown) return say.ACTIVITY;
    if (provider !== 'codex' || /^(Bash$|mcp__)/.test(tool)) return say.running(toolId, tool);
    // Of Codex's other items, only the end is told.
    return say.result(toolId, { tool, failed: status ? status === 'failed' : undefined });
  },
  tool_result({ toolId, isError = false, content = '', provider, parentToolUseId }, { calls, agents }) {
    // Codex sends the output so far as a result.
    if (calls.get(toolId)?.status === 'in_progress') return say.ACTIVITY;
    calls.delete(toolId);
    if (parentToolUseId) return say.ACTIVITY;
    if (IN_BACKGROUND.test(content)) agents.set(toolId, false);
    const outcome = isError && DENIED.test(content) ? 'denied' : undefined;
    // Claude Code tells of a call when it is written, though it may wait for the ones before it.
    return say.result(toolId, { failed: isError, outcome, bound: provider === 'claude' ? 'batch' : undefined });
  },

  permission_request: (request, turn) => ask(request, turn),
  permission_resolved: ({ requestId }, _, { denied }) =>
    say.answer(requestId, denied.delete(requestId) ? 'denied' : 'granted'),
  permission_cancelled: ({ requestId }) => say.answer(requestId, 'answered'),

  complete({ exitCode, aborted }, turn) {
    turn.isComplete = true;
    if (aborted || exitCode || turn.isDoubtful) turn.agents.clear();
    if (aborted || exitCode) return say.end(aborted ? 'stopped' : 'failed');
    return turn.isDoubtful
      ? say.finish('completed', { waitMs: ERROR_MS })
      : turn.agents.size === 0 && say.end('completed');
  },
  // Codex's warnings and retries are errors too. One that ends its run is followed by a `complete` that says so.
  error: (_, { isComplete }) => (isComplete ? say.end('failed') : say.ACTIVITY),
  ...ignored('history_truncated task_notification'),
};
