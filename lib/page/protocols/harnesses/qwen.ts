// Qwen Code's Web Shell (`qwen serve`): calls under /session/<id>/, and an event stream for the session on screen.
import type { Loose } from '../../../model/json';
import type { Evidence, Signal } from '../../../model/signal';
import { createTurn, peekPhase, type Permission, type ToolCall, type Update } from '../open/acp/turn';
import type { Link, Listener, Protocol } from '../protocol';

interface Meta {
  _meta: {
    toolName: string;
    promptId: string;
    parentToolCallId: string;
    usage: { inputTokens: number; outputTokens: number };
  };
}

interface Event {
  id: number;
  v: number;
  type: string;
  promptId: string;
  _meta: { serverTimestamp: number };
  data: Permission & {
    update: Update & Meta & { timestamp: number; rawOutput: { exitCode: number | null } };
    toolCall: ToolCall & Meta;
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

const CALL = /\/session\/([^/]+)\/(prompt|events|load|context)$/;

/** A command that exits with an error is still `completed`. */
const statusOf = ({ rawOutput, status }: Loose<Event['data']['update']>): string | undefined =>
  rawOutput?.exitCode ? 'failed' : status;

export const qwen: Protocol = {
  id: 'qwen',
  name: 'Qwen Code',
  patterns: { path: /\/session\/[^/]+\/(prompt|events|load|context)$/ },
  // Selectors from 0.24.4
  modelButton: '[data-web-shell-model-button]',
  sessionIn: { pattern: /\/session\/([^/?#]+)/ },
  watch() {
    const sessions = new Map<string, ReturnType<typeof follow>>();
    return (link) => {
      const [, id, call] = CALL.exec(link.url.pathname) ?? [];
      if (!id || link.via !== 'fetch') return undefined;
      if (!sessions.has(id)) sessions.set(id, follow(id));
      return sessions.get(id)!(link, call!);
    };
  },
};

/** Holds what one session's requests share. */
function follow(session: string): (link: Link, call: string) => Listener {
  let current: Link;
  let evidence: Evidence = {};
  /** The id of the prompt that is being answered. */
  let run: string | undefined;
  /** The run's own calls, and whether any started a subagent. */
  const calls = new Set<string | undefined>();
  let hasSubagent = false;
  const emit = (signal: Signal): void => current.emit(session, { ...signal, ...evidence });
  const turn = createTurn(emit);

  /** Model ids end with the provider's kind, as in `qwen3-coder(openai)`. */
  const setModel = (id?: string): void => void (id && emit({ type: 'info', model: id.replace(/\([\w-]+\)$/, '') }));

  function read(
    { id, type = '', promptId, data = {}, _meta }: Loose<Event>,
    replayed?: boolean,
    isOver?: boolean,
  ): void {
    const { update, toolCall, requestId = '' } = data;
    if (replayed && !promptId) return;
    evidence = { run: promptId, reportedAt: _meta?.serverTimestamp, replayed };
    const isWork = toolCall ?? /^(user|agent|tool)_/.test(update?.sessionUpdate ?? '');
    if (isWork && promptId && promptId !== run && !isOver) {
      run = promptId;
      calls.clear();
      hasSubagent = false;
      emit({ type: 'start', joined: update?.sessionUpdate !== 'user_message_chunk' });
    }

    if (update) {
      const { toolName, parentToolCallId, usage } = update._meta ?? {};
      if (parentToolCallId) return emit({ type: 'beat' });
      // Token counts ride on an empty piece of text.
      if (usage) return emit({ type: 'usage', id: `${id}`, input: usage.inputTokens, output: usage.outputTokens });
      calls.add(update.toolCallId);
      hasSubagent ||= toolName === 'agent';
      const status = statusOf(update);
      turn.update({ ...update, status, name: status && toolName });
    } else if (type === 'permission_request') {
      // A subagent asks under its parent's session, where the end of its call is never told.
      const isOwn = !hasSubagent || calls.has(toolCall?.toolCallId);
      const call = { toolCallId: isOwn ? toolCall?.toolCallId : undefined, name: toolCall?._meta?.toolName };
      turn.ask(requestId, { toolCall: call, options: data.options });
    } else if (type === 'permission_resolved') turn.answer(requestId, data.outcome?.optionId);
    else if (type === 'prompt_cancelled' && !data.reason) turn.cancel();
    else if (type === 'model_switched') setModel(data.modelId);
    // Contact is back, perhaps with nothing to tell.
    else if (type === 'replay_complete' && run) current.emit(session, { type: 'start', run });
    else if (/^(turn_(complete|error)|session_(died|closed))$/.test(type)) {
      if ((promptId ?? run) === run) run = undefined;
      turn.end(/error|died/.test(type) ? 'error' : data.stopReason);
    }
  }

  function load({ hasActivePrompt, compactedReplay = [], liveJournal, promptTerminals }: Loose<Snapshot>): void {
    run = undefined;
    let prompt: string | undefined;
    for (const event of compactedReplay) {
      read(event, true, true);
      // An idle session is rebuilt from its transcript, which tells only when things ended.
      const update = event.data?.update ?? {};
      const { _meta, timestamp, toolCallId } = update;
      const status = statusOf(update);
      prompt = _meta?.promptId ?? prompt;
      evidence = { run: prompt, reportedAt: timestamp, replayed: true };
      if (!prompt || !timestamp) continue;
      if (_meta?.usage) emit({ type: 'usage', input: _meta.usage.inputTokens, output: _meta.usage.outputTokens });
      if (status === 'completed' || status === 'failed') turn.update({ toolCallId, status });
    }
    for (const { promptId, terminal, stopReason, at } of promptTerminals ?? []) {
      evidence = { run: promptId, reportedAt: at, replayed: true };
      turn.end(terminal === 'error' || terminal === 'cancelled' ? terminal : stopReason);
    }
    for (const event of liveJournal ?? []) read(event, true, !hasActivePrompt);
    if (!hasActivePrompt) current.emit(session, { type: 'end', outcome: 'unknown', replayed: true });
  }

  return (link, call) => {
    let isKnown = false;
    const tell = (signal: Signal): void => link.emit(session, signal);
    return {
      sent(frame) {
        isKnown = call === 'prompt' && Array.isArray(frame.json<{ prompt: [] }>()?.prompt);
        if (isKnown) tell({ type: 'prompt', queued: true });
      },
      head({ status }) {
        if (isKnown && status >= 400 && !run) tell({ type: 'end', outcome: 'failed' });
        // The server came back, and has forgotten the session.
        if (call === 'events' && status === 404 && run) tell({ type: 'end', outcome: 'unknown', run });
        if (call === 'prompt' || status >= 400) link.release();
      },
      received(frame) {
        current = link;
        evidence = {};
        const { text } = frame;
        const phase = isKnown && run && peekPhase(text);
        if (phase && text.includes(run!) && !/"(usage|parentToolCallId)":/.test(text)) {
          return tell({ ...phase, run, reportedAt: Number(/"serverTimestamp":(\d+)/.exec(text)?.[1]) });
        }
        const body = frame.json<Event & Snapshot>() ?? {};
        if (call === 'events' && body.v === 1 && body.type) {
          isKnown = true;
          link.claim();
          read(body);
        } else if (call !== 'events') {
          setModel(body.state?.models?.currentModelId);
          if (call === 'load' && body.hasActivePrompt !== undefined) load(body);
        } else if (!isKnown) link.release();
      },
      closed(how) {
        if (!isKnown) return;
        // The page drops the stream when it shows another session, which is no fault.
        if (how === 'aborted') tell({ type: 'pause', forMs: 0 });
        tell({ type: 'lost' });
      },
    };
  };
}
