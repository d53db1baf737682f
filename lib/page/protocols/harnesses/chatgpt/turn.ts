// One chatgpt.com turn: a series of messages, each opened whole and then patched.
import { parseJson, type Loose } from '../../../../model/json';
import { createPatchReader, isMoreText, type Patch } from '../../../framing/patches';
import type { Signal } from '../../../../model/signal';
import { BEAT, OUTPUT, REASONING } from '../../protocol';

interface Message {
  id: string;
  author: { role: string; name: string };
  /** A tool's name, or `all`. */
  recipient: string;
  channel: string;
  status: string;
  content: { content_type: string; parts: unknown[] };
  metadata: { model_slug: string };
}

interface Event {
  type: string;
  conversation_id: string;
  message: Message;
  metadata: Message['metadata'];
  error: unknown;
  turn_exchange_id: string;
  options: { topic_id: string }[];
}

export class Turn {
  conversation: string | undefined;
  /** The topics that the turn was handed over to. */
  readonly topics: string[] = [];
  readonly #patches = createPatchReader();
  /** The tool of each call that has no result. A result names only its tool. */
  readonly #calls = new Map<string, string>();
  #message: Loose<Message> = {};
  #isNew = true;
  /** What more text means. */
  #text = BEAT;

  /** `isResumed` means that its prompt was not seen here, and that its start may be told again. */
  constructor(readonly isResumed: boolean) {}

  /** Reads the data of one event. What is `replayed` begins no run, since the turn may be over. */
  *read(data: string, replayed?: true): Generator<Signal> {
    for (const signal of this.#signals(data)) {
      if (this.isResumed && this.#isNew && !replayed && signal.type !== 'end') {
        this.#isNew = false;
        yield { type: 'start', joined: true };
      }
      // A call may have been heard before. The rest of a turn that began here is only a moment late.
      const isOld = signal.type === 'call' ? replayed || this.isResumed : replayed && this.isResumed;
      yield isOld ? { ...signal, replayed: true } : signal;
    }
  }

  *#signals(data: string): Generator<Signal> {
    if (isMoreText(data)) return yield this.#text;
    const event = parseJson<Event>(data) ?? {};
    if (data === '[DONE]' || event.type === 'message_stream_complete')
      return yield { type: 'end', outcome: 'completed' };
    if (event.type === 'server_ste_metadata') yield { type: 'info', model: event.metadata?.model_slug };
    if (event.type === 'stream_handoff') {
      this.topics.push(`conversation-turn-${event.turn_exchange_id}`);
      for (const { topic_id } of event.options ?? []) if (topic_id) this.topics.push(topic_id);
    }
    yield* this.#open(event);
    for (const [path, value] of this.#patches(event as Patch)) {
      if (!path || (value as Loose<Event>)?.message?.author) yield* this.#open(value ?? {});
      else if (path === '/message/status') yield* this.#progress(value);
      else if (path.startsWith('/message/content/')) yield this.#text;
    }
  }

  *#open({ conversation_id, message, error }: Loose<Event>): Generator<Signal> {
    this.conversation ??= conversation_id;
    if (error) yield { type: 'end', outcome: 'failed' };
    if (!message?.author) return;
    const { id = '', author, recipient = 'all', channel, content, metadata, status } = message;
    this.#message = message;
    this.#text = BEAT;
    if (metadata?.model_slug) yield { type: 'info', model: metadata.model_slug };
    if (author.role === 'assistant' && recipient !== 'all') {
      this.#calls.set(id, recipient);
      yield { type: 'call', call: id, tool: recipient };
    } else if (author.role === 'assistant' && /^(text|thoughts)$/.test(content?.content_type ?? '')) {
      // Some tools never answer in the stream.
      for (const call of this.#calls.keys()) yield { type: 'result', call, outcome: 'unknown' };
      this.#calls.clear();
      this.#text = content?.content_type === 'thoughts' || channel === 'analysis' ? REASONING : OUTPUT;
      if (this.#text === REASONING || content?.parts?.[0]) yield this.#text;
    }
    yield* this.#progress(status);
  }

  *#progress(status: unknown): Generator<Signal> {
    const { id = '', author, content } = this.#message;
    if (status === 'in_progress') return;
    if (this.#calls.has(id)) return yield { type: 'tool', call: id };
    if (author?.role !== 'tool') return;
    const [call] = [...this.#calls].find(([, tool]) => tool === author.name) ?? [];
    if (call === undefined) return yield BEAT;
    this.#calls.delete(call);
    yield { type: 'result', call, outcome: content?.content_type === 'system_error' ? 'failed' : 'ok' };
  }
}
