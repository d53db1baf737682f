// The page runs a reply's calls one at a time, and first asks the user about each tool that is not always allowed. The
// question is not on the wire: a yes shows as the request that runs the tool, and a no as the result sent to the model.
import { parseJson, type Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import type { Frame } from '../../../framing/frame';
import type { ChatMessage } from '../../model-apis/loop/request';
import type { Listener, PageState } from '../../protocol';

export interface Page extends PageState {
  /** By chat id, the calls of its latest reply. */
  queues: Map<string, ToolQueue>;
}

interface Call {
  id: string;
  tool: string;
  /** The JSON of its arguments, by which the request that runs it is known. */
  input: string;
  isBegun?: boolean;
}

interface Chunk {
  choices: { delta: { tool_calls: { index: number; id: string; function: { name: string; arguments: string } }[] } }[];
}

/** A request to the server's own tools, or to an MCP server. */
interface Execution {
  tool: string;
  method: string;
  params: { name: string; arguments: unknown };
}

interface Result {
  error: unknown;
  plain_text_response: string;
  /** A piece of a streamed result. */
  chunk: string;
  result: { isError: boolean };
}

/** It holds a list of `source:tool`. */
const ALWAYS_ALLOWED = 'LlamaUi.alwaysAllowedTools';
const DENIAL = 'Tool execution was denied by the user.';
const INTERRUPTION = 'Tool execution was interrupted by a new user message.';
const FAILED_COMMAND = /\[exit (code: -?[1-9]\d*|due to timed out)\]\s*$/;

/** The calls of one reply. */
export class ToolQueue {
  readonly #calls = new Map<number, Call>();

  add(frame: Frame): this {
    for (const { index = 0, id = '', function: { name = '', arguments: piece = '' } = {} } of frame.json<Chunk>()
      ?.choices?.[0]?.delta?.tool_calls ?? []) {
      const call = this.#calls.get(index) ?? { id, tool: name, input: '' };
      call.input += piece;
      this.#calls.set(index, call);
    }
    return this;
  }

  has(id: string | undefined): boolean {
    return [...this.#calls.values()].some((call) => call.id === id);
  }

  find(tool: string, input: unknown): Call | undefined {
    const wanted = JSON.stringify(input);
    return this.#waiting.find((call) => call.tool === tool && JSON.stringify(parseJson(call.input) ?? {}) === wanted);
  }

  takeUpNext(page: PageState): Facts {
    const [next] = this.#waiting;
    if (!next) return undefined;
    // A tool that runs inside the page makes no request to show its start.
    if (page.stored(ALWAYS_ALLOWED)?.includes(`:${next.tool}"`)) return say.written(next.id);
    return say.ask(next.id, { call: next.id, tool: next.tool, question: false });
  }

  *begin(call: Call): Iterable<Facts> {
    // Those ahead of it were refused, or ran inside the page. The next request says which.
    for (const each of this.#waiting.slice(0, this.#waiting.indexOf(call) + 1)) {
      each.isBegun = true;
      yield say.answer(each.id, each === call ? 'granted' : 'answered');
    }
    yield say.running(call.id);
  }

  /** Ends the calls whose execution was not seen, by what the next request says of them. */
  *settle(messages: Loose<ChatMessage>[]): Iterable<Facts> {
    for (const { id } of this.#calls.values()) {
      const { content } = messages.findLast(({ tool_call_id }) => tool_call_id === id) ?? {};
      const outcome = content === DENIAL ? 'denied' : content === INTERRUPTION ? 'stopped' : undefined;
      yield say.result(id, { outcome, failed: String(content).startsWith('Error: ') || undefined, bound: 'batch' });
    }
  }

  get #waiting(): Call[] {
    return [...this.#calls.values()].filter(({ isBegun }) => !isBegun);
  }
}

export function listenToTool(page: Page, onScreen: string | undefined): Listener {
  let end: ((failed: boolean | undefined) => Facts) | undefined;
  let failed: boolean | undefined;
  return {
    sent(frame) {
      const { method, params, tool = params?.name ?? '' } = frame.json<Execution>() ?? {};
      const input = method === 'tools/call' ? params?.arguments : params;
      // Two chats may have made the same call, and an approval is given in the one on screen.
      for (const chat of [onScreen ?? '', ...page.queues.keys()]) {
        const queue = page.queues.get(chat);
        const call = queue?.find(tool, input);
        if (!queue || !call) continue;
        end = (isFailed) => [say.result(call.id, { failed: isFailed }), queue.takeUpNext(page)];
        return [say.speaksOf(chat), queue.begin(call)];
      }
      return say.RELEASE;
    },
    // An MCP server may only accept the call here, and answer on another connection.
    head: ({ status }) => (!end || status === 202) && say.RELEASE,
    rejected: () => end?.(true),
    received(frame) {
      const { error, result, chunk, plain_text_response: text = chunk } = frame.json<Result>() ?? {};
      failed ||= Boolean(error || result?.isError) || FAILED_COMMAND.test(text?.slice(-50) ?? '');
      return say.ACTIVITY;
    },
    closed: (how) =>
      end &&
      (how === 'aborted' && failed === undefined ? [say.STOP, say.end('abort')] : end(how === 'failed' || failed)),
  };
}
