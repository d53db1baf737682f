// One chatgpt.com turn: a series of messages, each opened whole and then patched.
import { parseJson, type Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { read } from '../../../decoding/table';
import { createPatchReader, isMoreText, type Patch } from '../../../framing/patches';

export interface Message {
  id: string;
  author: { role: string; name: string };
  /** A tool's name, or `all`. */
  recipient: string;
  channel: string;
  status: string;
  content: { content_type: string; parts: unknown[] };
  metadata: {
    model_slug: string;
    finish_details: { type: string };
    /** A connector's or an action's request to the user, or the user's answer. */
    jit_plugin_data: { from_server: { type: string }; from_client: unknown };
    elicitation_metadata: { plugin_data: { from_server: { type: string } } };
  };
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

const NOTICES =
  /^(resume_conversation_token|input_message|message_marker|title_generation|conversation_detail_metadata|(url_)?moderation|beacon_ui_response)$/;
const NEEDS_USER = /^confirm_action$|auth_required$/;
/** What the text of a message to the user means, by its type. */
const TEXTS = {
  text: say.OUTPUT,
  multimodal_text: say.OUTPUT,
  thoughts: say.REASONING,
  code: say.ACTIVITY,
  reasoning_recap: say.ACTIVITY,
  model_editable_context: say.ACTIVITY,
};

export class Turn {
  /** The topics that the turn was handed over to. */
  readonly topics: string[] = [];
  isOver = false;
  readonly #patches = createPatchReader();
  /** The messages to tools that no tool has answered. An answer has no id, and only part of its tool's name. */
  readonly #recipients: Map<string | undefined, string>;
  #message: Loose<Message> = {};
  /** What more text means. */
  #text: Facts = say.ACTIVITY;
  #ending = 'done';

  /** A new chat's turn has no `session` yet. One that `isResumed` had its prompt elsewhere, and may be told again. */
  constructor(
    public session: string | undefined,
    private isResumed: boolean,
    carriesOn?: Turn,
  ) {
    this.#recipients = carriesOn ? carriesOn.#recipients : new Map();
  }

  /** Reads the data of one event. History begins no run, since the turn may be over. */
  *read(data: string, isHistory?: boolean): Iterable<Facts> {
    const event = (isMoreText(data) ? undefined : parseJson<Event>(data)) ?? {};
    const { type } = event;
    if (data === '[DONE]' || type === 'message_stream_complete') return yield this.#end(this.#ending);
    if (this.isResumed && !isHistory && !type) {
      this.isResumed = false;
      yield say.JOIN;
    }
    if (isMoreText(data)) return yield this.#text;
    if (type === 'server_ste_metadata') yield say.model(event.metadata?.model_slug);
    else if (type === 'stream_handoff') {
      this.topics.push(`conversation-turn-${event.turn_exchange_id}`);
      for (const { topic_id } of event.options ?? []) if (topic_id) this.topics.push(topic_id);
    } else if (type && !event.error && !NOTICES.test(type)) yield say.unknown(type);
    yield this.#open(event);
    for (const [path, value] of this.#patches(event as Patch)) {
      if (!path || (value as Loose<Event>)?.message?.author) yield this.#open(value ?? {});
      else if (path === '/message/status') yield this.#progress(value);
      else if (path === '/message/metadata') this.#finish(value as Loose<Message['metadata']>);
      else if (path.startsWith('/message/content/')) yield this.#text;
    }
  }

  #finish({ finish_details: details }: Loose<Message['metadata']> = {}): void {
    if (details?.type) this.#ending = details.type === 'interrupted' ? 'stopped' : details.type;
  }

  #end(word: string): Facts {
    this.isOver = true;
    return word === 'error' ? say.end(word) : say.close(word);
  }

  *#open({ conversation_id: session, message, error }: Loose<Event>): Iterable<Facts> {
    if (session && !this.session) yield say.rename((this.session = session));
    if (error) yield this.#end('error');
    if (!message?.author) return;
    const { id, author, recipient = 'all', channel, content, metadata, status } = message;
    [this.#message, this.#text, this.#ending] = [message, say.ACTIVITY, 'done'];
    yield say.model(metadata?.model_slug);
    if (author.role === 'assistant' && recipient !== 'all') {
      this.#recipients.set(id, recipient);
      yield say.about({ snapshot: true }, say.writing(id, recipient, { resultOptional: true }));
    } else if (author.role === 'assistant') {
      this.#text = channel === 'analysis' ? say.REASONING : read(TEXTS, content?.content_type);
      // Some tools never answer in the stream.
      if (this.#text !== say.ACTIVITY) this.#recipients.clear();
      this.#finish(metadata);
      if (this.#text !== say.OUTPUT || content?.parts?.[0]) yield this.#text;
    }
    yield this.#progress(status);
  }

  #progress(status: unknown): Facts {
    const { id, author, content, metadata } = this.#message;
    if (status === 'in_progress') return undefined;
    if (author?.role !== 'tool') return this.#recipients.has(id) && say.about({ snapshot: true }, say.running(id));
    // A call to `web` is answered by `web.run`, or the other way round.
    const family = (name = ''): string => name.split('.')[0]!;
    const calls = [...this.#recipients].filter(([, tool]) => family(tool) === family(author.name));
    const [call] = calls.find(([, tool]) => tool === author.name) ?? calls[0] ?? [];
    const { from_server: request = metadata?.elicitation_metadata?.plugin_data?.from_server, from_client: answer } =
      metadata?.jit_plugin_data ?? {};
    if (NEEDS_USER.test(request?.type ?? '')) return say.about({ snapshot: true }, say.ask(id, { call }));
    const failed = content?.content_type === 'system_error';
    return !answer && this.#recipients.delete(call) ? say.result(call, { failed }) : say.ACTIVITY;
  }
}
