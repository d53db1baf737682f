// The events of one LibreChat stream.
import { parseJson, type Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';
import { read, type Table } from '../../../decoding/table';
import type { Frame } from '../../../framing/frame';

interface Call {
  id: string;
  name: string;
  args: string | object;
  output: string;
}

interface Action {
  actionId: string;
  payload: { action_requests: { tool_call_id: string; name: string }[]; tool_call_id: string };
}

interface Step extends Action {
  id: string;
  status: string;
  stepDetails: { tool_calls: Call[] };
  /** `auth` is the address at which the user must sign in. */
  delta: { tool_calls: Call[]; auth: string; approval: unknown };
  /** On the deltas of releases that mark the start of execution. */
  observed_at: number;
  toolCalls: Call[];
  /** An `eager` call was started on its own, and is reported as soon as it ends. */
  result: { id: string; tool_call: Call; eager: boolean };
  model: string;
  provider: string;
  usage_type: string;
  input_tokens: number;
  output_tokens: number;
  total_tokens: number;
  input_token_details: { cache_read: number; cache_creation: number };
  cost: number;
  /** Counts a reply's requests, and starts again after each wait for the user. */
  seq: number;
  /** The id of the reply's message. */
  runId: string;
}

interface Event {
  event: string;
  data: Step;
  created: boolean;
  sync: boolean;
  resumeState: {
    responseMessageId: string;
    model: string;
    runSteps: Step[];
    aggregatedContent: { tool_call: Call }[];
    pendingAction: Action;
  };
  /** What happened while the state was being read. */
  pendingEvents: Event[];
  final: boolean;
  aborted: boolean;
  responseMessage: { error: boolean; content: { type: string }[] };
  /** A `final` that has no reply. It has a status if the server still knows how the run ended. */
  reconcile: boolean;
  terminalStatus: string;
}

/** What one stream's events refer to. */
interface Stream {
  /** Each step's call, with its arguments until they are whole. Later events name only the step. */
  steps: Map<string | undefined, { call: string; args?: string }>;
  latestStep?: string;
  /** This release says when a call starts to execute. */
  marksStart?: boolean;
}

export const TOKENS = ['{"event":"on_message_delta"', '{"event":"on_reasoning_delta"'];
/** No field marks a failed call. The page knows one by how its output begins and ends, and so do we. */
const FAILURE = /^Error processing tool|^Error:([^\n]{0,200}tool call failed:|.*Please fix your mistakes\.$)/s;
/** A sign-in that an MCP server needs before it lists its tools is dressed as a call, in a step of this name. */
const SIGN_IN = /^step_oauth_login_/;
const NO_CHANGE =
  /^(title|attachment|on_(agent_update|summarize_delta|subagent_update|sandbox_starting|ptc_tool_call|context_usage|steer_\w+|\w+_label(_attempt)?))$/;

export const askId = (action = '', call = ''): string => `${action}/${call}`;

const STEPS: Table<Step, [Stream]> = {
  on_message_delta: say.OUTPUT,
  on_reasoning_delta: say.REASONING,
  *on_run_step({ id = '', runId, stepDetails }, stream) {
    if (SIGN_IN.test(id)) return;
    stream.latestStep = id;
    yield say.name(runId);
    for (const { id: call, name: tool, args } of stepDetails?.tool_calls ?? []) {
      if (!call) continue;
      stream.steps.set(id, { call, args: '' });
      const isWhole = typeof args === 'string' ? parseJson(args) : Object.keys(args ?? {}).length > 0;
      yield (isWhole ? say.written : say.writing)(call, tool);
    }
  },
  on_run_step_delta({ id = '', delta, observed_at }, { steps }) {
    const { auth, approval, tool_calls: pieces = [] } = delta ?? {};
    const [first] = pieces;
    const step = steps.get(id);
    const call = SIGN_IN.test(id) ? undefined : (step?.call ?? first?.id);
    if (auth) return say.ask(id, { call, question: false });
    // The call is named again, with no arguments, once the user has signed in.
    if (first?.id && first.args === undefined && !approval)
      return say.answer(call ? undefined : id, 'granted', { call });
    // In older releases, the end of the arguments is the only sign that execution starts.
    if (step?.args === undefined || observed_at) return say.ACTIVITY;
    const piece = pieces.map(({ args }) => args ?? '').join('');
    step.args += piece;
    if (!piece.trimEnd().endsWith('}') || !parseJson(step.args)) return say.ACTIVITY;
    step.args = undefined;
    return say.written(call);
  },
  on_tool_calls_dispatched({ toolCalls }, stream) {
    stream.marksStart = true;
    return toolCalls?.map(({ id, name }) => say.running(id, name));
  },
  on_run_step_completed({ result: { id = '', tool_call: call, eager } = {} }, { steps, marksStart }) {
    if (SIGN_IN.test(id)) return say.answer(id, 'answered');
    // A server that has approvals turned on holds results until the last has come, and then sends them in order.
    const held = steps.size > 1 && steps.keys().next().value === id ? 'batch' : 'order';
    steps.delete(id);
    return call?.id ? resultOf(call, !marksStart ? 'always' : eager ? undefined : held) : say.ACTIVITY;
  },
  on_run_step_closed({ id, status }, { steps, marksStart }) {
    const call = steps.get(id)?.call;
    steps.delete(id);
    return (
      !!call &&
      status !== 'completed' &&
      say.result(call, {
        outcome: status === 'failed' ? 'failed' : 'stopped',
        bound: marksStart ? undefined : 'always',
      })
    );
  },
  on_pending_action: ask,
  on_summarize_start: say.COMPACTION,
  on_summarize_complete: say.WAITING,
  on_token_usage(usage, { latestStep }) {
    const { seq, cost, provider, input_tokens: tokens = 0, output_tokens: output = 0, total_tokens: total = 0 } = usage;
    const id = seq === undefined ? undefined : `${latestStep ?? ''}/${seq}`;
    // Summaries, labels and subagents cost money, but their tokens were not written in the time that the run shows.
    if (usage.usage_type) return say.usage('request', { id, cost });
    const { cache_read: cached, cache_creation: written = 0 } = usage.input_token_details ?? {};
    const cache = (cached ?? 0) + written;
    const input = provider === 'bedrock' || cache > tokens ? tokens + cache : tokens;
    // Some providers count reasoning only in the total.
    return [
      say.model(usage.model),
      say.usage('request', { id, input, output: Math.max(output, total - input), cached, cost }),
    ];
  },
};

export function createEventReader(): (frame: Frame) => Facts {
  const stream: Stream = { steps: new Map() };

  function readEvent({ event, data, ...other }: Loose<Event>): Facts {
    if (event) return NO_CHANGE.test(event) ? say.ACTIVITY : read(STEPS, event, data, stream);
    if (other.created) return say.START;
    if (other.sync) return [[...resume(other.resumeState ?? {}, stream)], other.pendingEvents?.map(readEvent)];
    if (other.reconcile) return say.end(other.terminalStatus);
    const { error, content } = other.responseMessage ?? {};
    const hasFailed = error || content?.at(-1)?.type === 'error';
    return other.final && say.end(other.aborted ? 'aborted' : hasFailed ? 'error' : 'final');
  }

  return (frame) => {
    if (frame.name === 'error') return say.end('error');
    const token = TOKENS.findIndex((prefix) => frame.text.startsWith(prefix));
    return [say.OUTPUT, say.REASONING][token] ?? readEvent(frame.json<Event>() ?? {});
  };
}

/** A stream that is taken up again begins with the reply so far. */
function* resume(state: Loose<Event['resumeState']>, stream: Stream): Iterable<Facts> {
  const { responseMessageId: run, model, runSteps = [], aggregatedContent = [], pendingAction } = state;
  yield say.about({ run }, say.JOIN, say.model(model));
  stream.latestStep = runSteps.at(-1)?.id;
  for (const { id, status, stepDetails } of runSteps) {
    const call = stepDetails?.tool_calls?.[0]?.id;
    if (call && status === 'in_progress') stream.steps.set(id, { call });
  }
  for (const call of aggregatedContent.map((part) => part?.tool_call)) {
    if (!call?.id || call.name?.startsWith('oauth_mcp_')) continue;
    // Not `running`, which would start a call again that was heard of before.
    yield say.about({ replayed: true }, call.output === undefined ? say.written(call.id, call.name) : resultOf(call));
  }
  if (pendingAction) yield say.about({ snapshot: true }, ask(pendingAction));
}

/** LibreChat drops the flag by which an MCP server marks a failure, so such a call is never known to have succeeded. */
function resultOf({ id, name: tool, output }: Loose<Call>, bound?: say.Result['bound']): Facts {
  const failed = FAILURE.test(String(output));
  return say.result(id, !failed && tool?.includes('_mcp_') ? { tool, output, bound } : { tool, failed, bound });
}

function ask({ actionId, payload: { action_requests: requests, tool_call_id: question } = {} }: Loose<Action>): Facts {
  if (!requests) return say.ask(askId(actionId), { call: question, question: true });
  return requests.map(({ tool_call_id: call, name: tool }) =>
    say.ask(askId(actionId, call), { call, tool, question: false }),
  );
}
