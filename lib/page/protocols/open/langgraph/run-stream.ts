// A request for each run, answered by named events. Its `stream_mode` decides which come.
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { IGNORED, read, type Table } from '../../../decoding/table';
import type { Link, Listener } from '../../protocol';
import * as graph from './thread';
import type { Message, State, Thread } from './thread';

interface Request {
  assistant_id: string;
  input: unknown;
  command: { resume: unknown };
  on_disconnect: string;
  multitask_strategy: string;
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

type Tuple = (Message & { ls_model_name: string; langgraph_node: string })[];

const MESSAGES: Table<Tuple, [Thread]> = {
  messages([message = {}, { langgraph_node: node = '', ls_model_name: model } = {}], thread) {
    if (/title/i.test(node)) return undefined;
    // A summary that is not streamed shows only in the messages that replace the old ones, once it is done.
    if (/^Summari[sz]ation/i.test(node)) return /^ai/i.test(message.type ?? '') ? say.COMPACTION : say.WAITING;
    return [graph.model(thread, model), graph.readChunk(thread, message, true)];
  },
  'messages/partial': ([message = {}], thread) => graph.readChunk(thread, message, false),
  'messages/complete': (messages, thread) => graph.readState(thread, { messages }),
  'messages/metadata': (about, thread) =>
    graph.model(thread, /"ls_model_name":"([^"]+)/.exec(JSON.stringify(about))?.[1]),
};

const TOOLS: Table<Data> = {
  on_tool_start: ({ toolCallId, name }) => !!toolCallId && say.running(toolCallId, name),
  on_tool_event: say.ACTIVITY,
  on_tool_end: ({ toolCallId, output }) => !!toolCallId && graph.toolEnded(toolCallId, output),
  on_tool_error: ({ toolCallId, error }) => !!toolCallId && graph.toolFailed(toolCallId, error),
};

const EVENTS: Table<Data, [Thread]> = {
  metadata: ({ run_id: id, attempt = 1 }) => [say.name(id), attempt > 1 && say.retry(attempt - 1)],
  values: (state, thread) => graph.readState(thread, state),
  updates: (nodes, thread) => Object.values(nodes).map((update) => graph.readState(thread, update as State)),
  tools: (data) => read(TOOLS, data.event, data),
  error: say.end('error'),
  end({ status = 'success' }, thread) {
    if (status === 'interrupted') return !thread.isInterrupted && say.end('abort');
    return status === 'success' ? graph.succeeded(thread) : say.end(status);
  },
  // The answer to `runs/wait`
  whole: ({ __error__: error }) => (error ? say.end('error') : IGNORED),
};

const MODES = { ...MESSAGES, ...EVENTS };
/** These are not worth parsing. */
const OTHER_MODES = /^(custom|debug|events|tasks|checkpoints|feedback)$/;

export function runStream(link: Link, thread: Thread): Listener {
  const isRejoin = link.method === 'GET';
  let isBegun = false;
  /** The mode of the latest event. */
  let mode: string | undefined;
  let isResumed = false;
  let outlivesRequest = isRejoin;

  return {
    sent(frame) {
      const { assistant_id: assistant, input, command, ...options } = frame.json<Request>() ?? {};
      if (!assistant) return say.RELEASE;
      isBegun = true;
      outlivesRequest = options.on_disconnect === 'continue';
      isResumed = command?.resume !== undefined || (!input && thread.isInterrupted === true);
      if (isResumed) return [say.reply(thread.session), say.RESUME, graph.answer(thread, command?.resume)];
      const stops = /^(interrupt|rollback)$/.test(options.multitask_strategy ?? '');
      return [
        stops && say.about({ session: thread.session }, say.STOP),
        say.reply(thread.session),
        graph.prompt(thread),
      ];
    },
    head: () => !isBegun && !isRejoin && say.RELEASE,
    *received(frame): Iterable<Facts> {
      if (isResumed && !mode) yield say.RUN_ALL;
      mode = frame.name?.split('|')[0] ?? 'whole';
      if (!isBegun) {
        if (mode === 'whole' || !Object.hasOwn(MODES, mode)) return;
        // The pieces that were counted may come again.
        thread.counts.clear();
        // A run that is over has only its ending to tell.
        yield [say.rejoin(thread.session), mode !== 'end' && mode !== 'error' && say.JOIN];
      }
      isBegun = true;
      if (OTHER_MODES.test(mode)) return yield say.ACTIVITY;
      const data = frame.json<Data>();
      if (data?.__interrupt__) return yield graph.interrupt(thread, data.__interrupt__[0]?.id);
      yield say.about({ snapshot: isRejoin || undefined }, read(MODES, mode, data, thread));
    },
    closed(how) {
      if (!isBegun) return undefined;
      // Some servers send no `end`. But no graph ends between a call and its result.
      if (how === 'ended' && mode)
        return [graph.totalOf(thread), mode !== 'end' && thread.reason !== graph.CALLS && graph.succeeded(thread)];
      if (thread.isInterrupted) return say.RELEASE;
      return how === 'aborted' && outlivesRequest && [say.LEFT, say.RELEASE];
    },
  };
}
