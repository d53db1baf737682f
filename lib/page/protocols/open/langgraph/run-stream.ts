// A request for each run, answered by named events. Its `stream_mode` decides which come.
import type { Frame } from '../../../framing/frame';
import { cutShort, type Link, type Listener } from '../../protocol';
import type { Message, State, Thread } from './thread';

interface Request {
  assistant_id: string;
  input: unknown;
  command: { resume: unknown };
  on_disconnect: string;
}

interface Data extends State {
  __error__: unknown;
  attempt: number;
  status: string;
  event: string;
  name: string;
  toolCallId: string;
}

interface Metadata {
  ls_model_name: string;
  langgraph_node: string;
}

/** `speak` gives the thread, set to emit on this link. */
export function runStream(link: Link, speak: () => Thread): Listener {
  const isRejoin = link.method === 'GET';
  let isBegun = false;
  let isHeard = false;
  let outlivesRequest = isRejoin;
  let model: string | undefined;

  function decode(thread: Thread, mode: string, frame: Frame): void {
    if (mode.startsWith('messages')) {
      const items = frame.json<(Message & Metadata)[]>() ?? [];
      const about = Array.isArray(items) ? items[1] : undefined;
      if (/title/i.test(about?.langgraph_node ?? '')) return;
      const named =
        about?.ls_model_name ?? /"ls_model_name": ?"([^"]+)/.exec(mode === 'messages/metadata' ? frame.text : '')?.[1];
      if (named && named !== model) thread.emit({ type: 'info', model: (model = named) });
      if (mode === 'messages/complete') thread.state({ messages: items });
      else if (items[0]) thread.message(items[0]);
      return;
    }
    if (!/^(metadata|values|updates|tools|error|end|whole)$/.test(mode)) return thread.emit({ type: 'beat' });

    const data = frame.json<Data>() ?? {};
    if (data.__interrupt__) thread.ask();
    else if (mode === 'values') thread.state(data);
    else if (mode === 'updates') for (const update of Object.values(data)) thread.state(update as State);
    else if (mode === 'metadata') {
      if (data.attempt! > 1) thread.emit({ type: 'retry', attempt: data.attempt! - 1 });
      thread.run();
    } else if (mode === 'tools' && data.event === 'on_tool_start') {
      thread.call(data.toolCallId, data.name);
      thread.run();
    } else if (/^on_tool_(end|error)$/.test(data.event ?? ''))
      thread.result(data.toolCallId, data.event === 'on_tool_error');
    else if (mode === 'error' || mode === 'end' || data.__error__) {
      const isFailed = mode !== 'end' || /error|timeout/.test(data.status ?? '');
      thread.reset(isFailed ? 'failed' : data.status === 'success' || thread.isAsking ? 'completed' : 'stopped');
      link.release();
    }
  }

  return {
    sent(frame) {
      const { assistant_id: assistant, input, command, on_disconnect: onDisconnect } = frame.json<Request>() ?? {};
      if (!assistant) return link.release();
      const thread = speak();
      isBegun = true;
      outlivesRequest = onDisconnect === 'continue';
      if (command?.resume === undefined && (input || !thread.isAsking)) return thread.reset();
      thread.emit({ type: 'start', joined: true });
      thread.answer(command?.resume);
    },
    head({ status }) {
      if (status >= 400 && isBegun) speak().reset('failed');
      if (status >= 400 || !(isBegun || isRejoin)) link.release();
    },
    received(frame) {
      const mode = frame.name?.split('|')[0] ?? 'whole';
      if (!isBegun) {
        // A run that is over has only its ending to tell.
        if (!/^(metadata|values|updates|messages|tools|end|error)/.test(mode)) return;
        if (mode !== 'end' && mode !== 'error') speak().emit({ type: 'start', joined: true });
      }
      isBegun = isHeard = true;
      decode(speak(), mode, frame);
    },
    closed(how) {
      if (!isBegun) return;
      const thread = speak();
      // Some servers send no `end`.
      if ((how === 'ended' && isHeard) || thread.isAsking) thread.reset('completed');
      else thread.emit(how === 'aborted' && outlivesRequest ? { type: 'pause', forMs: 0 } : cutShort(how));
    },
  };
}
