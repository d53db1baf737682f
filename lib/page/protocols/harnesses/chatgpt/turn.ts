// One chatgpt.com turn: a series of messages, each opened whole and then patched.
import { parseJson, type Loose } from '../../../../model/json';
import type { Phase } from '../../../../model/signal';
import { createPatchReader, isMoreText, type Patch } from '../../../framing/patches';
import type { RunWriter } from '../../protocol';

interface Message {
  id: string;
  author: { role: string; name: string };
  /** A tool's name, or `all`. */
  recipient: string;
  channel: string;
  status: string;
  content: { content_type: string; parts: unknown[] };
  metadata: { model_slug: string; finish_details: { type: string } };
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
  /** The topics that the turn was handed over to. */
  readonly topics: string[] = [];
  isOver = false;
  readonly #patches = createPatchReader();
  /** The tool of each call that has no result. A result names only its tool. */
  readonly #calls = new Map<string, string>();
  #message: Loose<Message> = {};
  /** What more text means. */
  #phase: Phase | undefined;
  #ending = 'done';

  /** A turn that `isUnnamed` is a new chat's. One that `isResumed` had its prompt elsewhere, and may be told again. */
  constructor(
    private isUnnamed: boolean,
    private isResumed: boolean,
  ) {}

  /** Reads the data of one event. History begins no run, since the turn may be over. */
  read(run: RunWriter, data: string): void {
    const event = (isMoreText(data) ? undefined : parseJson<Event>(data)) ?? {};
    if (data === '[DONE]' || event.type === 'message_stream_complete') return this.#end(run, this.#ending);
    if (this.isResumed && !run.isReplayed && (isMoreText(data) || !event.type)) {
      this.isResumed = false;
      run.start({ joined: true });
    }
    if (isMoreText(data)) return this.#text(run);
    if (event.type === 'server_ste_metadata') run.model(event.metadata?.model_slug);
    if (event.type === 'stream_handoff') {
      this.topics.push(`conversation-turn-${event.turn_exchange_id}`);
      for (const { topic_id } of event.options ?? []) if (topic_id) this.topics.push(topic_id);
    }
    this.#open(run, event);
    for (const [path, value] of this.#patches(event as Patch)) {
      if (!path || (value as Loose<Event>)?.message?.author) this.#open(run, value ?? {});
      else if (path === '/message/status') this.#progress(run, value);
      else if (path === '/message/metadata') this.#finish(value as Loose<Message['metadata']>);
      else if (path.startsWith('/message/content/')) this.#text(run);
    }
  }

  #text(run: RunWriter): void {
    if (this.#phase) run.phase(this.#phase);
    else run.beat();
  }

  #finish({ finish_details: details }: Loose<Message['metadata']> = {}): void {
    if (details?.type) this.#ending = details.type === 'interrupted' ? 'stopped' : details.type;
  }

  #end(run: RunWriter, word: string): void {
    // The stream that hands a turn over ends as any other does.
    if (this.topics.length > 0) return;
    this.isOver = true;
    run.end(word);
  }

  #open(run: RunWriter, { conversation_id: id, message, error }: Loose<Event>): void {
    if (id && this.isUnnamed) run.rename(id);
    this.isUnnamed &&= !id;
    if (error) this.#end(run, 'error');
    if (!message?.author) return;
    const { id: call = '', author, recipient = 'all', channel, content, metadata, status } = message;
    [this.#message, this.#phase, this.#ending] = [message, undefined, 'done'];
    run.model(metadata?.model_slug);
    if (author.role === 'assistant' && recipient !== 'all') {
      this.#calls.set(call, recipient);
      if (!run.knows(call)) run.call(call, recipient, 'provider');
    } else if (author.role === 'assistant' && /^(text|thoughts)$/.test(content?.content_type ?? '')) {
      // Some tools never answer in the stream.
      this.#calls.clear();
      this.#finish(metadata);
      this.#phase = content?.content_type === 'thoughts' || channel === 'analysis' ? 'reasoning' : 'output';
      if (this.#phase === 'reasoning' || content?.parts?.[0]) this.#text(run);
    }
    this.#progress(run, status);
  }

  #progress(run: RunWriter, status: unknown): void {
    const { id = '', author, content } = this.#message;
    if (status === 'in_progress') return;
    if (this.#calls.has(id)) return run.running(id);
    if (author?.role !== 'tool') return;
    // A call to `web` is answered by `web.run`, or the other way round.
    const family = (name = ''): string => name.split('.')[0]!;
    const open = [...this.#calls];
    const [call] =
      open.find(([, tool]) => tool === author.name) ??
      open.find(([, tool]) => family(tool) === family(author.name)) ??
      [];
    if (call === undefined) return run.beat();
    this.#calls.delete(call);
    run.result(call, { failed: content?.content_type === 'system_error' });
  }
}
