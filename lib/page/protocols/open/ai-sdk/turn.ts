import type { Loose } from '../../../../model/json';
import type { Signal, ToolOutcome } from '../../../../model/signal';
import { PAGE_HAS_THE_TURN, type Link } from '../../protocol';

export interface ChatRequest {
  id: string;
  trigger: string;
  model: string;
  messages: { role: string; parts: ToolPart[] }[];
}

interface ToolPart {
  toolCallId: string;
  state: string;
  approval: { id: string; approved: boolean };
}

export interface Chunk {
  type: string;
  toolCallId: string;
  toolName: string;
  approvalId: string;
  approved: boolean;
  isAutomatic: boolean;
  preliminary: boolean;
  finishReason: string;
  messageMetadata: { model: string; totalUsage: Usage; usage: Usage };
}

interface Usage {
  inputTokens: number;
  outputTokens: number;
}

/** A resumed stream begins again from its first chunk, in one burst that nothing marks the end of. */
const CATCH_UP_MS = 200;
/** The wire does not tell a tool that the page runs from one that it puts to the user. Their names do. */
const QUESTION = /^ask($|[^a-z])|[qQ]uestion|[cC]onfirmation/;

export function isChatRequest(request: Loose<ChatRequest> | undefined): boolean {
  return /^(submit|regenerate)-/.test(request?.trigger ?? '') && Array.isArray(request?.messages);
}

/** One request of the AI SDK and the chunks that answer it. A run takes several when the page or the user has a say. */
export class Turn {
  /** Calls with no result yet, and the tools of those that no approval holds up. Any left at the finish pause the run. */
  #unanswered = new Map<string, string | undefined>();
  #hasStepSpoken = false;
  #isOver = false;
  #isResumed = false;
  #caughtUpAt: number | undefined;

  constructor(
    private readonly link: Link,
    private readonly session: string,
  ) {}

  /** A request whose last message is the assistant's carries answers and the page's own results, and continues the run. */
  ask(request: Loose<ChatRequest> | undefined, agoMs: number): this {
    const last = request?.messages?.at(-1);
    const isContinued = last?.role === 'assistant' && !request?.trigger?.startsWith('regenerate');
    this.#emit(isContinued ? { type: 'start' } : { type: 'prompt', agoMs });
    for (const { toolCallId: call, state, approval } of (isContinued && last.parts) || []) {
      if (state === 'approval-responded') this.#answer(approval?.id, approval?.approved);
      else if (call && state?.startsWith('output-')) this.#result(call, state === 'output-available' ? 'ok' : 'failed');
    }
    if (typeof request?.model === 'string') this.#emit({ type: 'info', model: request.model });
    return this;
  }

  resume(): this {
    this.#emit({ type: 'start', joined: true });
    this.#isResumed = true;
    return this;
  }

  phase(phase: 'waiting' | 'reasoning' | 'output'): void {
    this.#hasStepSpoken = phase !== 'waiting';
    if (!this.#isReplaying()) this.#emit({ type: 'phase', phase });
  }

  /** Says `signal` last, unless a chunk has ended the turn. */
  close(signal?: Signal): void {
    if (signal) this.#emit(signal);
    this.#isOver = true;
  }

  chunk({ type, toolCallId: call = '', toolName: tool = '', approvalId: id = '', ...chunk }: Loose<Chunk>): void {
    const { model, totalUsage, usage = totalUsage } = chunk.messageMetadata ?? {};
    if (typeof model === 'string') this.#emit({ type: 'info', model });
    if (usage && type === 'finish') this.#emit({ type: 'usage', input: usage.inputTokens, output: usage.outputTokens });

    switch (type) {
      case 'start-step':
      case 'finish-step':
        this.#hasStepSpoken = false;
        return type === 'start-step' ? this.phase('waiting') : undefined;
      case 'reasoning-start':
      case 'reasoning-delta':
        return this.phase('reasoning');
      case 'text-delta':
        return this.phase('output');
      case 'tool-input-start':
        return this.#emit({ type: 'call', call, tool });
      case 'tool-input-delta':
        return this.#emit({ type: 'beat' });
      case 'tool-input-available':
        this.#unanswered.set(call, tool);
        this.#emit({ type: 'call', call, tool });
        return this.#emit({ type: 'tool', call, tool });
      case 'tool-output-available':
        return chunk.preliminary ? this.#emit({ type: 'beat' }) : this.#result(call, 'ok');
      case 'tool-input-error':
      case 'tool-output-error':
        return this.#result(call, 'failed', tool);
      case 'tool-output-denied':
        return this.#result(call, 'denied');
      case 'tool-approval-request':
        if (chunk.isAutomatic) return;
        this.#unanswered.set(call, undefined);
        return this.#emit({ type: 'ask', id, call });
      case 'tool-approval-response':
        return this.#answer(id, chunk.approved);
      // Durable agents send this before every attempt at a step, the first too.
      case 'reset-step':
        for (const withdrawn of this.#unanswered.keys()) this.#result(withdrawn, 'unknown');
        return this.#hasStepSpoken ? this.#emit({ type: 'retry' }) : undefined;
      case 'abort':
        return this.close({ type: 'end', outcome: 'stopped' });
      case 'error':
        return this.close({ type: 'end', outcome: 'failed' });
      case 'finish':
        return this.#finish(chunk.finishReason === 'error');
    }
  }

  #finish(isFailed: boolean): void {
    const left = [...this.#unanswered];
    if (isFailed || left.length === 0) return this.close({ type: 'end', outcome: isFailed ? 'failed' : 'completed' });
    const questions = left.filter(([, tool = '']) => QUESTION.test(tool));
    for (const [call] of questions) this.#emit({ type: 'ask', id: call, call });
    const isAsking = questions.length > 0 || left.some(([, tool]) => tool === undefined);
    this.close(isAsking ? undefined : PAGE_HAS_THE_TURN);
  }

  #answer(id = '', isApproved = false): void {
    this.#emit({ type: 'answer', id, decision: isApproved ? 'granted' : 'denied' });
  }

  #result(call: string, outcome: ToolOutcome, tool?: string): void {
    this.#unanswered.delete(call);
    this.#emit({ type: 'result', call, outcome, tool });
  }

  #isReplaying(): boolean {
    return this.#isResumed && this.link.age() < (this.#caughtUpAt ??= this.link.age() + CATCH_UP_MS);
  }

  #emit(signal: Signal): void {
    if (!this.#isOver) this.link.emit(this.session, this.#isReplaying() ? { ...signal, replayed: true } : signal);
  }
}
