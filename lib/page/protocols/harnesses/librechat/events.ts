// The events of one LibreChat stream.
import { parseJson, type Loose } from '../../../../model/json';
import type { Frame } from '../../../framing/frame';
import type { Link, RunWriter } from '../../protocol';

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
  input_token_details: { cache_read: number };
  cost: number;
  /** With `runId`, it tells one request's usage from the next. */
  seq: number;
  /** The id of the reply's message. */
  runId: string;
}

interface Event {
  event: string;
  data: Step;
  sync: boolean;
  resumeState: {
    responseMessageId: string;
    model: string;
    aggregatedContent: { tool_call: Call }[];
    pendingAction: Action;
  };
  final: boolean;
  aborted: boolean;
  responseMessage: { error: boolean; content: { type: string }[] };
}

const DELTA = /^\{"event":"on_(message|reasoning)_delta"/;
/** No field marks a failed call. The page knows one by how its output begins and ends, and so do we. */
const FAILURE = /^Error processing tool|^Error:([^\n]{0,200}tool call failed:|.*Please fix your mistakes\.$)/s;

const NO_CHANGE =
  /^(title|attachment|on_(agent_update|summarize_delta|subagent_update|sandbox_starting|context_usage|steer_\w+|\w+_label(_attempt)?))$/;

export const askId = (action: string, call = ''): string => `${action}/${call}`;
const hasFailed = ({ output }: Loose<Call>): boolean => FAILURE.test(String(output));

export function createEventReader(link: Link, run: RunWriter): (frame: Frame) => void {
  /** Each open call by its step, with its arguments until they are whole. */
  const steps = new Map<string, { call: string; args?: string }>();

  function readStep(event: string, { id = '', ...step }: Loose<Step>): void {
    const open = steps.get(id);
    switch (event) {
      case 'on_run_step':
        run.name(step.runId);
        for (const { id: call, name: tool, args } of step.stepDetails?.tool_calls ?? []) {
          if (!call) continue;
          steps.set(id, { call, args: '' });
          if (typeof args === 'string' ? parseJson(args) : Object.keys(args ?? {}).length > 0) run.written(call, tool);
          else run.call(call, tool);
        }
        return;
      // In older releases, the end of the arguments is the only sign that execution starts.
      case 'on_run_step_delta': {
        if (open?.args === undefined || step.observed_at) return run.beat();
        const piece = (step.delta?.tool_calls ?? []).map(({ args }) => args ?? '').join('');
        open.args += piece;
        if (!piece.trimEnd().endsWith('}') || !parseJson(open.args)) return run.beat();
        open.args = undefined;
        return run.written(open.call);
      }
      case 'on_tool_calls_dispatched':
        return step.toolCalls?.forEach(({ id: call = '', name: tool }) => run.running(call, tool));
      case 'on_run_step_completed': {
        const call = step.result?.tool_call;
        return call?.id ? run.result(call.id, { tool: call.name, failed: hasFailed(call) }) : run.beat();
      }
      case 'on_run_step_closed':
        steps.delete(id);
        if (!open || step.status === 'completed') return;
        return run.result(open.call, { outcome: step.status === 'failed' ? 'failed' : 'stopped' });
      case 'on_pending_action':
        return ask(run, step);
      case 'on_summarize_start':
      case 'on_summarize_complete':
        return run.phase(event.endsWith('start') ? 'compaction' : 'waiting');
      case 'on_token_usage':
        // The other kinds are for summaries, labels and subagents.
        if (step.usage_type) return;
        run.model(step.model);
        return run.usage({
          id: step.seq?.toString(),
          input: step.input_tokens,
          output: step.output_tokens,
          cached: step.input_token_details?.cache_read,
          cost: step.cost,
        });
      default:
        return NO_CHANGE.test(event) ? run.beat() : link.unknown(event);
    }
  }

  return (frame) => {
    const kind = DELTA.exec(frame.text)?.[1];
    if (kind) return run.phase(kind === 'message' ? 'output' : 'reasoning');

    const { event, data, sync, resumeState, final, aborted, responseMessage: reply } = frame.json<Event>() ?? {};
    if (event) readStep(event, data ?? {});
    else if (sync) resume(run, resumeState ?? {});
    else if (final || frame.name === 'error') {
      const isFailed = !final || reply?.error || reply?.content?.at(-1)?.type === 'error';
      run.end(aborted ? 'aborted' : isFailed ? 'error' : 'final');
    }
  };
}

function ask(run: RunWriter, { actionId = '', payload = {} }: Loose<Action>): void {
  const { action_requests: requests, tool_call_id: question } = payload;
  if (!requests) run.ask(askId(actionId), { call: question, question: true });
  for (const { tool_call_id: call, name: tool } of requests ?? [])
    run.ask(askId(actionId, call), { call, tool, question: false });
}

/** A stream that is taken up again begins with the reply so far. */
function resume(
  run: RunWriter,
  { responseMessageId, model, aggregatedContent = [], pendingAction }: Loose<Event['resumeState']>,
): void {
  run.with({ run: responseMessageId }).start({ joined: true }).model(model);
  const past = run.with({ replayed: true });
  for (const call of aggregatedContent.map((part) => part?.tool_call)) {
    if (call?.id && call.output === undefined) past.running(call.id, call.name);
    else if (call?.id) past.result(call.id, { tool: call.name, failed: hasFailed(call) });
  }
  if (pendingAction) ask(run, pendingAction);
}
