// Qwen Code's Web Shell (`qwen serve`): calls under /session/<id>/, and an event stream for the session on screen.
import type { Loose } from '../../../model/json';
import type { Usage as Used } from '../../../model/signal';
import { added } from '../../../model/usage';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { ignored, read, type Table } from '../../decoding/table';
import { countsOf, nameOf, Turns, type Permission, type ToolCall, type Update, type Usage } from '../open/acp/turn';
import type { Listener, Protocol } from '../protocol';

interface Meta {
  _meta: { promptId: string; parentToolCallId: string; usage: Usage };
}

type Step = Update & Meta & { timestamp: number; rawOutput: { exitCode: number | null } };

interface Event {
  id: number;
  v: number;
  type: string;
  promptId: string;
  _meta: { serverTimestamp: number };
  data: Permission &
    Step & {
      update: Step;
      toolCall: ToolCall & Meta;
      sessionId: string;
      requestId: string;
      outcome: { optionId: string };
      stopReason: string;
      reason: string;
      modelId: string;
    };
}

interface Snapshot {
  hasActivePrompt: boolean;
  compactedReplay: Event[];
  liveJournal: Event[];
  promptTerminals: { promptId: string; terminal: string; stopReason: string; at: number }[];
  state: { models: { currentModelId: string } };
}

/** What is remembered of a session. */
interface Chat {
  turns: Turns;
  /** The tools of the main agent's calls. Nothing else tells a subagent's request for approval from its own. */
  tools: Map<string | undefined, string | undefined>;
  isHeard?: boolean;
}

const CALL = /\/session\/([^/]+)\/(prompt|events|load|context)$/;
const TOKEN = /^(?!.*"(?:usage|parentToolCallId)":).*?"sessionUpdate":"agent_(thought|message)_chunk"/;

export const qwen: Protocol = {
  id: 'qwen',
  name: 'Qwen Code',
  patterns: { path: /\/session\/[^/]+\/(prompt|events|load|context)$/ },
  // Selectors from 0.24.4
  modelButton: '[data-web-shell-model-button]',
  sessionTitle: '[aria-current="page"] [data-web-shell-session-title]',
  sessionList: { entry: '[class*="_sessionRow_"]', title: '[data-web-shell-session-title]' },
  openBy: { address: 'load', path: '/session/{id}' },
  sessionIn: { pattern: /\/session\/([^/?#]+)/ },
  decoder() {
    const chats = new Map<string, Chat>();
    return (link) => {
      const [, session, call] = CALL.exec(link.url.pathname) ?? [];
      if (!session || link.via !== 'fetch') return undefined;
      const chat = chats.get(session) ?? { turns: new Turns(true), tools: new Map() };
      chats.set(session, chat);
      if (call === 'events') return listen(session, chat);
      if (call !== 'prompt')
        return { received: (frame) => say.about({ session }, readSnapshot(frame.json<Snapshot>() ?? {}, chat)) };
      return {
        sent: (frame) => Array.isArray(frame.json<{ prompt: [] }>()?.prompt) && [say.speaksOf(session), say.PROMPT],
        head: () => say.RELEASE,
      };
    };
  },
};

function listen(session: string, chat: Chat): Listener {
  let isOurs = false;
  return {
    tokens: TOKEN,
    // The server came back, and has forgotten the session.
    rejected: ({ status }) => chat.isHeard && status === 404 && say.about({ session }, say.end()),
    received(frame) {
      const event = frame.json<Event>() ?? {};
      if (event.v !== 1 || !event.type) return !isOurs && say.RELEASE;
      isOurs ||= event.type === 'replay_complete' || event.data?.sessionId === session || Boolean(event.promptId);
      chat.isHeard ||= isOurs;
      return isOurs && [say.feed(session), readEvent(event, chat)];
    },
    // The page drops the stream when it shows another session.
    closed: (how) => isOurs && how === 'aborted' && say.LEFT,
  };
}

/** A command that exits with an error is still `completed`. */
const statusOf = ({ rawOutput, status }: Loose<Step>): string | undefined => (rawOutput?.exitCode ? 'failed' : status);

/** Model ids end with the provider's kind, as in `qwen3-coder(openai)`. */
const modelOf = (id?: string): Facts => say.model(id?.replace(/\([\w-]+\)$/, ''));

const EVENTS: Table<Event, [Chat]> = {
  session_update({ id, data: { update = {} } = {} }, { turns, tools }) {
    const { parentToolCallId, usage } = update._meta ?? {};
    if (parentToolCallId) return say.ACTIVITY;
    // Token counts ride on an empty piece of text.
    if (usage) return say.usage('request', { ...countsOf(usage), id: id?.toString() });
    if (update.sessionUpdate === 'tool_call') tools.set(update.toolCallId, nameOf(update));
    if (update.status === 'completed' || update.status === 'failed') tools.delete(update.toolCallId);
    return turns.update({ ...update, status: statusOf(update) });
  },
  permission_request({ data: { requestId = '', toolCall = {}, options } = {} }, { turns, tools }) {
    // A subagent asks under its parent's session, where the end of its call is never told.
    const isOwn = tools.has(toolCall.toolCallId) || !tools.values().some((tool) => tool === 'agent');
    return turns.ask(requestId, { toolCall: isOwn ? toolCall : { ...toolCall, toolCallId: undefined }, options });
  },
  permission_resolved: ({ data }, { turns }) => turns.answer(data?.requestId ?? '', data?.outcome?.optionId),
  prompt_cancelled: ({ data }) => !data?.reason && say.STOP,
  model_switched: ({ data }) => modelOf(data?.modelId),
  // The run's end would have been in the replay.
  replay_complete: say.GOES_ON,
  turn_complete: ({ data }, { tools }) => (tools.clear(), say.end(data?.stopReason)),
  turn_error: (_, { tools }) => (tools.clear(), say.end('error')),
  session_died: say.end('error'),
  session_closed: say.end(),
  ...ignored('session_* client_* stream_* mcp_* workspace_* pending_prompt_* mid_turn_*'),
};

/** A turn that works towards a goal has no prompt, and no id until it completes. History that `isOver` starts no run. */
function readEvent(event: Loose<Event>, chat: Chat, isOver?: boolean): Facts {
  const { type, promptId: run, data, _meta } = event;
  if (type?.endsWith('_changed')) return undefined;
  const isStart = !!run && !isOver && data?.update?.sessionUpdate === 'user_message_chunk';
  return say.about({ run, reportedAt: _meta?.serverTimestamp }, isStart && say.START, read(EVENTS, type, event, chat));
}

function* readSnapshot(snapshot: Loose<Snapshot>, chat: Chat): Iterable<Facts> {
  yield modelOf(snapshot.state?.models?.currentModelId);
  if (snapshot.hasActivePrompt !== undefined) yield say.about({ replayed: true }, readHistory(snapshot, chat));
}

function* readHistory(snapshot: Loose<Snapshot>, chat: Chat): Iterable<Facts> {
  const { hasActivePrompt, compactedReplay = [], liveJournal = [], promptTerminals = [] } = snapshot;
  let run: string | undefined;
  let used: Used = {};
  for (const event of compactedReplay) {
    if (event.promptId) yield readEvent(event, chat, true);
    // An idle session is rebuilt from its transcript, which tells only when things ended. While the server still holds
    // the session, each update comes unwrapped.
    const update = event.data?.update ?? event.data ?? {};
    const { _meta = {}, timestamp: reportedAt, toolCallId } = update;
    const status = statusOf(update);
    if (_meta.promptId && _meta.promptId !== run) [run, used] = [_meta.promptId, {}];
    if (!run || !reportedAt || event.promptId) continue;
    if (_meta.usage) {
      // The transcript numbers its events afresh, so a step cannot be matched with one that was heard live.
      used = added(used, countsOf(_meta.usage));
      yield say.about({ run, reportedAt }, say.usage('run', used));
    }
    if (status === 'completed' || status === 'failed')
      yield say.about({ run, reportedAt }, say.result(toolCallId, { failed: status === 'failed' }));
  }
  for (const { promptId, terminal, stopReason, at } of promptTerminals) {
    const word = terminal === 'error' || terminal === 'cancelled' ? terminal : stopReason;
    yield say.about({ run: promptId, reportedAt: at }, say.end(word));
  }
  const journal = liveJournal.filter(({ promptId }) => promptId);
  // A long turn's journal may have lost its beginning.
  if (
    hasActivePrompt &&
    journal[0] &&
    !journal.some(({ data }) => data?.update?.sessionUpdate === 'user_message_chunk')
  )
    yield say.about({ run: journal[0].promptId, reportedAt: journal[0]._meta?.serverTimestamp }, say.JOIN);
  for (const event of journal) yield readEvent(event, chat, !hasActivePrompt);
  if (!hasActivePrompt) yield say.about({ snapshot: true }, say.end());
}
