// Qwen Code's Web Shell (`qwen serve`): calls under /session/<id>/, and an event stream for the session on screen.
import type { Loose } from '../../../model/json';
import type { Usage } from '../../../model/signal';
import { added } from '../../../model/usage';
import { peekPhase, Turns, type Permission, type ToolCall, type Update } from '../open/acp/turn';
import type { Link, Listener, Protocol, RunWriter } from '../protocol';

interface Meta {
  _meta: {
    promptId: string;
    parentToolCallId: string;
    usage: { inputTokens: number; outputTokens: number; cachedReadTokens: number };
  };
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
const statusOf = ({ rawOutput, status }: Loose<Step>): string | undefined => (rawOutput?.exitCode ? 'failed' : status);

const usageOf = ({ usage }: Loose<Meta['_meta']>): Usage => ({
  input: usage?.inputTokens,
  output: usage?.outputTokens,
  cached: usage?.cachedReadTokens,
});

export const qwen: Protocol = {
  id: 'qwen',
  name: 'Qwen Code',
  patterns: { path: /\/session\/[^/]+\/(prompt|events|load|context)$/ },
  // Selectors from 0.24.4
  modelButton: '[data-web-shell-model-button]',
  openBy: { address: 'load', path: '/session/{id}' },
  sessionIn: { pattern: /\/session\/([^/?#]+)/ },
  watch() {
    const turns = new Turns(true);
    return (link) => {
      const [, id, call] = CALL.exec(link.url.pathname) ?? [];
      return id && link.via === 'fetch' ? listen(link, link.run(id), call!, turns) : undefined;
    };
  },
};

function listen(link: Link, session: RunWriter, call: string, turns: Turns): Listener {
  let isKnown = false;

  /** Model ids end with the provider's kind, as in `qwen3-coder(openai)`. */
  const setModel = (id?: string): void => session.model(id?.replace(/\([\w-]+\)$/, ''));

  /** History that `isOver` starts no run. */
  function read(
    { id, type = '', promptId, data = {}, _meta }: Loose<Event>,
    replayed?: boolean,
    isOver?: boolean,
  ): void {
    const { update, toolCall, requestId = '' } = data;
    if (replayed && !promptId) return;
    const run = session.with({ run: promptId, reportedAt: _meta?.serverTimestamp, replayed });
    const kind = update?.sessionUpdate ?? '';
    // A turn that works towards a goal has no prompt, and no id until it completes.
    const isWork = toolCall ?? (/^(agent|tool)_/.test(kind) && !update?._meta?.usage);
    if (kind === 'user_message_chunk' && promptId && !isOver) run.start();
    else if (isWork && !isOver && !session.isOpen) run.start({ joined: true });

    if (update) {
      if (update._meta?.parentToolCallId) return run.beat();
      // Token counts ride on an empty piece of text.
      if (update._meta?.usage) return run.usage({ ...usageOf(update._meta), id: id?.toString() });
      turns.update(run, { ...update, status: statusOf(update) });
    } else if (type === 'permission_request') {
      // A subagent asks under its parent's session, where the end of its call is never told.
      const isOwn = run.knows(toolCall?.toolCallId ?? '') || !run.isRunning('agent');
      turns.ask(run, requestId, {
        toolCall: { ...toolCall, toolCallId: isOwn ? toolCall?.toolCallId : undefined },
        options: data.options,
      });
    } else if (type === 'permission_resolved') turns.answer(run, requestId, data.outcome?.optionId);
    else if (type === 'prompt_cancelled') void (data.reason || run.stopping());
    else if (type === 'model_switched') setModel(data.modelId);
    // Contact is back, and the run's end would have been in the replay.
    else if (type === 'replay_complete') void (session.isLost && session.start({ joined: true }));
    else if (/^(turn_(complete|error)|session_(died|closed))$/.test(type))
      run.end(/error|died/.test(type) ? 'error' : data.stopReason);
    else if (!/_changed$|^(session|client|stream|mcp|workspace|pending_prompt|mid_turn)_/.test(type))
      link.unknown(type);
  }

  function load({ hasActivePrompt, compactedReplay = [], liveJournal, promptTerminals }: Loose<Snapshot>): void {
    let prompt: string | undefined;
    let used: Usage = {};
    for (const event of compactedReplay) {
      read(event, true, true);
      // An idle session is rebuilt from its transcript, which tells only when things ended. While the server still holds
      // the session, each update comes unwrapped.
      const update = event.data?.update ?? event.data ?? {};
      const { _meta = {}, timestamp, toolCallId } = update;
      const status = statusOf(update);
      if (_meta.promptId && _meta.promptId !== prompt) [prompt, used] = [_meta.promptId, {}];
      if (!prompt || !timestamp) continue;
      const run = session.with({ run: prompt, reportedAt: timestamp, replayed: true });
      if (_meta.usage && !event.promptId) {
        // The transcript numbers its events afresh, so a step cannot be matched with one that was heard live.
        used = added(used, usageOf(_meta));
        run.usage({ ...used, total: true });
      }
      if (status === 'completed' || status === 'failed') turns.update(run, { toolCallId, status });
    }
    for (const { promptId, terminal, stopReason, at } of promptTerminals ?? []) {
      session
        .with({ run: promptId, reportedAt: at, replayed: true })
        .end(terminal === 'error' || terminal === 'cancelled' ? terminal : stopReason);
    }
    for (const event of liveJournal ?? []) read(event, true, !hasActivePrompt);
    if (!hasActivePrompt && !session.isPrompted) session.with({ replayed: true }).end(undefined);
  }

  return {
    sent(frame) {
      if (call === 'prompt' && Array.isArray(frame.json<{ prompt: [] }>()?.prompt)) session.prompt({ queued: true });
    },
    // The server came back, and has forgotten the session.
    rejected: ({ status }) => call === 'events' && status === 404 && session.isLost && session.end(undefined),
    head: () => call === 'prompt' && link.release(),
    received(frame) {
      const { text } = frame;
      const phase = isKnown && session.isOpen && peekPhase(text);
      if (phase && !/"(usage|parentToolCallId)":/.test(text)) {
        const [run, time] = [/"promptId":"([^"]+)"/.exec(text)?.[1], /"serverTimestamp":(\d+)/.exec(text)?.[1]];
        return session.with({ run, reportedAt: time ? Number(time) : undefined }).phase(phase);
      }
      const body = frame.json<Event & Snapshot>() ?? {};
      if (call === 'events' && body.v === 1 && body.type) {
        isKnown = true;
        link.claim();
        session.follow();
        read(body);
      } else if (call !== 'events') {
        setModel(body.state?.models?.currentModelId);
        if (call === 'load' && body.hasActivePrompt !== undefined) load(body);
      } else if (!isKnown) link.release();
    },
    // The page drops the stream when it shows another session.
    closed: (how) => isKnown && how === 'aborted' && session.leave(),
  };
}
