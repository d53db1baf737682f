// A request for each run, answered by named events. Its `stream_mode` decides which come.
import type { Frame } from '../../../framing/frame';
import type { Link, Listener, RunWriter } from '../../protocol';
import {
  answer,
  call,
  end,
  interrupt,
  readMessage,
  readState,
  runCalls,
  toolEnded,
  type Message,
  type State,
  type Thread,
} from './thread';

interface Request {
  assistant_id: string;
  input: unknown;
  command: { resume: unknown };
  on_disconnect: string;
}

interface Data extends State {
  __error__: unknown;
  run_id: string;
  attempt: number;
  status: string;
  event: string;
  name: string;
  toolCallId: string;
  error: unknown;
  output: Message;
}

interface Metadata {
  ls_model_name: string;
  langgraph_node: string;
}

export function runStream(link: Link, run: RunWriter, thread: Thread): Listener {
  const isRejoin = link.method === 'GET';
  let isBegun = false;
  let isHeard = false;
  let outlivesRequest = isRejoin;

  function decode(mode: string, frame: Frame): void {
    if (mode.startsWith('messages')) {
      const items = frame.json<(Message & Metadata)[]>() ?? [];
      const about = Array.isArray(items) ? items[1] : undefined;
      if (/title/i.test(about?.langgraph_node ?? '')) return;
      run.model(
        about?.ls_model_name ?? /"ls_model_name": ?"([^"]+)/.exec(mode === 'messages/metadata' ? frame.text : '')?.[1],
      );
      if (/^Summari[sz]ation/i.test(about?.langgraph_node ?? '')) run.phase('compaction');
      else if (mode === 'messages/complete') readState(run, thread, { messages: items });
      else if (items[0]) readMessage(run, thread, items[0]);
      return;
    }
    if (!/^(metadata|values|updates|tools|error|end|whole)$/.test(mode)) return run.beat();

    const data = frame.json<Data>() ?? {};
    if (data.__interrupt__) interrupt(run, thread, data.__interrupt__[0]?.id);
    else if (mode === 'values') readState(run, thread, data);
    else if (mode === 'updates') for (const update of Object.values(data)) readState(run, thread, update as State);
    else if (mode === 'metadata') {
      run.name(data.run_id);
      if (data.attempt! > 1) run.retry(data.attempt! - 1);
      runCalls(run, thread);
    } else if (mode === 'tools' && data.event === 'on_tool_start') {
      call(run, data.toolCallId, data.name);
      runCalls(run, thread);
    } else if (/^on_tool_(end|error)$/.test(data.event ?? '')) {
      toolEnded(run, data.toolCallId, data.error, data.event === 'on_tool_error', data.output);
    } else if (mode === 'error' || data.__error__) end(run, thread, 'error');
    else if (mode === 'end')
      end(
        run,
        thread,
        data.status !== 'interrupted' ? (data.status ?? 'success') : run.isAsking ? 'success' : 'stopped',
      );
  }

  return {
    sent(frame) {
      const { assistant_id: assistant, input, command, on_disconnect: onDisconnect } = frame.json<Request>() ?? {};
      if (!assistant) return link.release();
      isBegun = true;
      outlivesRequest = onDisconnect === 'continue';
      if (command?.resume === undefined && (input || !run.isAsking)) return void run.stream().prompt();
      answer(run.stream().start({ joined: true }), thread, command?.resume);
    },
    head: () => (isBegun || isRejoin ? undefined : link.release()),
    received(frame) {
      const mode = frame.name?.split('|')[0] ?? 'whole';
      if (!isBegun) {
        if (!/^(metadata|values|updates|messages|tools|end|error)/.test(mode)) return;
        run.resume();
        // A run that is over has only its ending to tell.
        if (mode !== 'end' && mode !== 'error') run.start({ joined: true });
      }
      isBegun = isHeard = true;
      decode(mode, frame);
    },
    closed(how) {
      if (!isBegun) return;
      // Some servers send no `end`.
      if (how === 'ended' && isHeard) return end(run, thread, 'success');
      if (!run.isAsking && !(how === 'aborted' && outlivesRequest)) return;
      if (!run.isAsking) run.leave();
      link.release();
    },
  };
}
