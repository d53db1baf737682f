// The events of one LibreChat stream.
import { parseJson, type Loose } from '../../../../model/json';
import type { Frame } from '../../../framing/frame';
import type { Result } from '../../../run-writer/steps';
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
  /** An `eager` call was started on its own, and is reported as soon as it ends. */
  result: { id: string; tool_call: Call; completed_at: number; eager: boolean };
  model: string;
  usage_type: string;
  input_tokens: number;
  output_tokens: number;
  input_token_details: { cache_read: number };
  cost: number;
  /** Counts a reply's requests, and starts again after each wait for the user. */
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

/** Most frames are these, and need not be parsed. */
const DELTA = /^\{"event":"(on_(?:message|reasoning)_delta)"/;
/** No field marks a failed call. The page knows one by how its output begins and ends, and so do we. */
const FAILURE = /^Error processing tool|^Error:([^\n]{0,200}tool call failed:|.*Please fix your mistakes\.$)/s;

/** The results of one batch are written within this time of each other. */
const BATCH_MS = 100;

const NO_CHANGE =
  /^(title|attachment|on_(agent_update|summarize_delta|subagent_update|sandbox_starting|context_usage|steer_\w+|\w+_label(_attempt)?))$/;

export const askId = (action: string, call = ''): string => `${action}/${call}`;
const endingOf = ({ error, content }: Loose<Event['responseMessage']>): string =>
  error || content?.at(-1)?.type === 'error' ? 'error' : 'final';

/** LibreChat drops the flag by which an MCP server marks a failure, so such a call is never known to have succeeded. */
function resultOf({ name: tool, output }: Loose<Call>): Result {
  if (FAILURE.test(String(output))) return { tool, failed: true };
  return tool?.includes('_mcp_') ? { tool, output } : { tool, failed: false };
}

export function createEventReader(link: Link, run: RunWriter): (frame: Frame) => void {
  /** Each open call by its step, with its arguments until they are whole. */
  const steps = new Map<string, { call: string; args?: string }>();
  let latestStep = '';
  let resultAt = -Infinity;

  /**
   * A server that has approvals turned on holds results until the last has come, and then sends them in order. No field
   * says so. A result may have been held if it is the first of several in line, or comes right after another.
   */
  function readResult({ id = '', tool_call: call, completed_at: at, eager }: Loose<Step['result']>): void {
    if (!call?.id) return run.beat();
    const isFirst = steps.size > 1 && steps.keys().next().value === id;
    const batched = !eager && at !== undefined && (isFirst || at - resultAt < BATCH_MS);
    resultAt = at ?? resultAt;
    steps.delete(id);
    run.result(call.id, { ...resultOf(call), batched });
  }

  /** A stream that is taken up again begins with the reply so far. */
  function resume(state: Loose<Event['resumeState']>): void {
    const { responseMessageId, model, runSteps = [], aggregatedContent = [], pendingAction } = state;
    run.with({ run: responseMessageId }).start({ joined: true }).model(model);
    latestStep = runSteps.at(-1)?.id ?? '';
    for (const { id = '', status, stepDetails } of runSteps) {
      const call = stepDetails?.tool_calls?.[0]?.id;
      if (call && status === 'in_progress') steps.set(id, { call });
    }
    const past = run.with({ replayed: true });
    for (const call of aggregatedContent.map((part) => part?.tool_call)) {
      // Not `running`, which would start a call again that was heard of before.
      if (call?.id && call.output === undefined) past.written(call.id, call.name);
      else if (call?.id) past.result(call.id, resultOf(call));
    }
    if (pendingAction) ask(run, pendingAction);
  }

  function readStep(event: string, { id = '', ...step }: Loose<Step>): void {
    const open = steps.get(id);
    switch (event) {
      case 'on_message_delta':
      case 'on_reasoning_delta':
        return run.phase(event === 'on_message_delta' ? 'output' : 'reasoning');
      case 'on_run_step':
        run.name(step.runId);
        latestStep = id;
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
      case 'on_run_step_completed':
        return readResult(step.result ?? {});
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
          id: step.seq === undefined ? undefined : `${latestStep}/${step.seq}`,
          input: step.input_tokens,
          output: step.output_tokens,
          cached: step.input_token_details?.cache_read,
          cost: step.cost,
        });
      default:
        return NO_CHANGE.test(event) ? run.beat() : link.unknown(event);
    }
  }

  function read({ event, data, ...other }: Loose<Event>): void {
    if (event) return readStep(event, data ?? {});
    if (other.sync) {
      resume(other.resumeState ?? {});
      other.pendingEvents?.forEach(read);
    } else if (other.reconcile) run.end(other.terminalStatus);
    else if (other.final) run.end(other.aborted ? 'aborted' : endingOf(other.responseMessage ?? {}));
  }

  return (frame) => {
    const delta = DELTA.exec(frame.text)?.[1];
    if (delta) readStep(delta, {});
    else if (frame.name === 'error') run.end('error');
    else read(frame.json<Event>() ?? {});
  };
}

function ask(run: RunWriter, { actionId = '', payload = {} }: Loose<Action>): void {
  const { action_requests: requests, tool_call_id: question } = payload;
  if (!requests) run.ask(askId(actionId), { call: question, question: true });
  for (const { tool_call_id: call, name: tool } of requests ?? [])
    run.ask(askId(actionId, call), { call, tool, question: false });
}
