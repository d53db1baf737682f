// The events of one LibreChat stream.
import type { Frame } from '../../../framing/frame';
import { parseJson, type Loose } from '../../../../model/json';
import type { Signal, ToolOutcome } from '../../../../model/signal';
import { BEAT, OUTPUT, REASONING, type Link } from '../../protocol';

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
  delta: { tool_calls: Call[] };
  /** On the deltas of releases that mark the start of execution. */
  observed_at: number;
  toolCalls: Call[];
  result: { tool_call: Call };
  model: string;
  usage_type: string;
  input_tokens: number;
  output_tokens: number;
}

interface Event {
  event: string;
  data: Step;
  sync: boolean;
  resumeState: { model: string; aggregatedContent: { tool_call: Call }[]; pendingAction: Action };
  final: boolean;
  aborted: boolean;
  responseMessage: { error: boolean; content: { type: string }[] };
}

const DELTA = /^\{"event":"on_(message|reasoning)_delta"/;
/** No field marks a failed call. The page knows one by how its output begins and ends, and so do we. */
const FAILURE = /^Error processing tool|^Error:([^\n]{0,200}tool call failed:|.*Please fix your mistakes\.$)/s;

export const askId = (action: string, call = ''): string => `${action} ${call}`;
const outcomeOf = ({ output }: Loose<Call>): ToolOutcome => (FAILURE.test(String(output)) ? 'failed' : 'ok');

/** It lets go of `link` at the run's end, since the next run may begin before the stream closes. */
export function createEventReader(link: Link): (frame: Frame) => Generator<Signal> {
  /** Each open call by its step, with its arguments until they are whole. */
  const steps = new Map<string, { call: string; args?: string }>();

  function* readStep(event: string, { id = '', ...step }: Loose<Step>): Generator<Signal> {
    const open = steps.get(id);
    switch (event) {
      case 'on_run_step':
        for (const { id: call, name: tool = '', args } of step.stepDetails?.tool_calls ?? []) {
          if (!call) continue;
          steps.set(id, { call, args: '' });
          const isWhole = typeof args === 'string' ? parseJson(args) : Object.keys(args ?? {}).length > 0;
          yield { type: isWhole ? 'tool' : 'call', call, tool };
        }
        return;
      // In older releases, the end of the arguments is the only sign that execution starts.
      case 'on_run_step_delta':
        if (open?.args === undefined || step.observed_at) return yield BEAT;
        const piece = (step.delta?.tool_calls ?? []).map(({ args }) => args ?? '').join('');
        open.args += piece;
        if (!piece.trimEnd().endsWith('}') || !parseJson(open.args)) return yield BEAT;
        open.args = undefined;
        return yield { type: 'tool', call: open.call };
      case 'on_tool_calls_dispatched':
        for (const { id: call = '', name: tool } of step.toolCalls ?? []) yield { type: 'tool', call, tool };
        return;
      case 'on_run_step_completed': {
        const call = step.result?.tool_call;
        return yield call?.id ? { type: 'result', call: call.id, tool: call.name, outcome: outcomeOf(call) } : BEAT;
      }
      case 'on_run_step_closed':
        steps.delete(id);
        if (!open || step.status === 'completed') return;
        return yield { type: 'result', call: open.call, outcome: step.status === 'failed' ? 'failed' : 'stopped' };
      case 'on_pending_action':
        return yield* asks(step);
      case 'on_token_usage':
        // The other kinds are for summaries, labels and subagents.
        if (step.usage_type) return;
        yield { type: 'info', model: step.model };
        return yield { type: 'usage', input: step.input_tokens, output: step.output_tokens };
      default:
        yield BEAT;
    }
  }

  return function* (frame) {
    const kind = DELTA.exec(frame.text)?.[1];
    if (kind) return yield kind === 'message' ? OUTPUT : REASONING;

    const { event, data, sync, resumeState, final, aborted, responseMessage: reply } = frame.json<Event>() ?? {};
    if (event) yield* readStep(event, data ?? {});
    else if (sync) yield* resume(resumeState ?? {});
    else if (final || frame.name === 'error') {
      const isFailed = !final || reply?.error || reply?.content?.at(-1)?.type === 'error';
      yield { type: 'end', outcome: aborted ? 'stopped' : isFailed ? 'failed' : 'completed' };
      link.release();
    }
  };
}

function* asks({ actionId = '', payload = {} }: Loose<Action>): Generator<Signal> {
  const { action_requests: requests, tool_call_id: question } = payload;
  if (!requests) yield { type: 'ask', id: askId(actionId), call: question };
  for (const { tool_call_id: call, name: tool } of requests ?? [])
    yield { type: 'ask', id: askId(actionId, call), call, tool };
}

/** A stream that is taken up again begins with the reply so far. */
function* resume({ model, aggregatedContent = [], pendingAction }: Loose<Event['resumeState']>): Generator<Signal> {
  yield { type: 'start', joined: true };
  yield { type: 'info', model };
  for (const call of aggregatedContent.map((part) => part?.tool_call)) {
    if (!call?.id) continue;
    if (call.output === undefined) yield { type: 'tool', call: call.id, tool: call.name, replayed: true };
    else yield { type: 'result', call: call.id, outcome: outcomeOf(call), replayed: true };
  }
  if (pendingAction) yield* asks(pendingAction);
}
