// Flowise, in its editor, its shared chat page and its embedded widget. A POST is answered by a stream of events, which
// ends when the flow needs the user. The answer is another POST. Nothing marks a tool's end but the model's next token.
import type { Loose } from '../../../model/json';
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
import { read } from '../../decoding/table';
import { isPost, type Listener, type Protocol } from '../protocol';

interface Request {
  chatId: string;
  question: string;
  form: unknown;
  humanInput: { type: string };
}

/** A flow that cannot stream gives its whole reply, which has no `event`. */
interface Message {
  event: string;
  data: unknown;
  chatId: string;
  action: { id: string };
}

type Call = Loose<{ tool: string; error: unknown }>;
type Node = Loose<{ data: { input: Record<'agentModelConfig' | 'llmModelConfig', { modelName: string }> } }>;

/** The calls of a chat's latest step, which the next token answers. They have no ids, so they are numbered. */
interface Step {
  calls: { id: string; tool?: string }[];
  /** One of them needs approval. Flowise then names them again, before the question and after the answer. */
  isHeld?: boolean;
  count: number;
}

const PREDICTION = /\/api\/v1\/(internal-)?prediction\/[^/]+$/;
const ABORT = /\/api\/v1\/chatmessage\/abort\/[^/]+\/([^/]+)$/;
/** Flowise writes this into the reply, as if the model had, when a tool needs approval. */
const HOLD = '\nAttempting to use tool:\n';
const NO_CHANGE =
  /^(start|metadata|nextAgent(Flow)?|agentReasoning|sourceDocuments|artifacts|fileAnnotations|usageMetadata|tool|executionEnd|tts_\w+)$/;

const EVENTS = {
  token(text: string, step: Step): Facts {
    if (!text.includes(HOLD) || step.calls.length === 0) return [endCalls(step), text ? say.text(text) : say.ACTIVITY];
    step.isHeld = true;
    return say.ask(undefined, { all: true });
  },
  thinking: (text: string, step: Step) => [endCalls(step), text ? say.REASONING : say.ACTIVITY],
  *calledTools(calls: Call[], step: Step): Iterable<Facts> {
    if (step.isHeld) return;
    yield endCalls(step);
    step.calls = calls.map(({ tool }) => ({ id: `${++step.count}`, tool }));
    yield step.calls.map(({ id, tool }) => say.written(id, tool));
  },
  // A failure is told at once, and all else only after the agent's last word.
  usedTools: (calls: Call[], step: Step) =>
    (!step.isHeld || !!calls.at(-1)?.error) && endCalls(step, calls.findLast(({ error }) => error)?.tool),
  agentFlowExecutedData(nodes: Node[]): Facts {
    const { agentModelConfig, llmModelConfig = agentModelConfig } = nodes.at(-1)?.data?.input ?? {};
    return say.model(llmModelConfig?.modelName);
  },
  agentFlowEvent: (status: string) => (status === 'TERMINATED' ? say.finish('aborted') : say.ACTIVITY),
  action: ({ id }: { id?: string }) => say.ask(id, { all: true }),
  heartbeat: say.KEEPALIVE,
  error: say.finish('error'),
  abort: say.finish('abort'),
  end: say.close('end'),
};

export const flowise: Protocol = {
  id: 'flowise',
  name: 'Flowise',
  patterns: { path: /\/api\/v1\/(internal-)?prediction\// },
  decoder(page) {
    const steps = new Map<string, Step>();
    return (link) => {
      if (isPost(link) && PREDICTION.test(link.url.pathname)) return listen(steps, page.session);
      const session = decodeURIComponent(ABORT.exec(link.url.pathname)?.[1] ?? '');
      return steps.has(session) ? { opened: () => say.about({ session }, say.STOP, say.end('stopped')) } : undefined;
    };
  },
};

function listen(steps: Map<string, Step>, pageSession: string): Listener {
  let step: Step | undefined;
  return {
    tokens: /^\{"event":"(token|thinking)","data":"(?!"|\\nAttempting)/,
    sent(frame) {
      const { chatId = pageSession, question, form, humanInput } = frame.json<Request>() ?? {};
      if (question === undefined && !form && !humanInput) return say.RELEASE;
      step = (humanInput && steps.get(chatId)) || { calls: [], count: 0 };
      steps.set(chatId, step);
      const decision = humanInput?.type === 'reject' ? 'denied' : 'granted';
      return [say.reply(chatId), humanInput ? [say.RESUME, say.answer(undefined, decision)] : say.PROMPT];
    },
    received(frame) {
      if (!step) return say.RELEASE;
      const { event, data, chatId, action } = frame.json<Message>() ?? {};
      if (event) return NO_CHANGE.test(event) ? say.ACTIVITY : read(EVENTS, event, data ?? '', step);
      return chatId ? [action && EVENTS.action(action), EVENTS.end] : say.unknown('reply');
    },
  };
}

function endCalls(step: Step, failedTool?: string): Facts {
  step.isHeld = false;
  return step.calls
    .splice(0)
    .map(({ id, tool }) => say.result(id, tool === failedTool ? { failed: true } : { bound: 'always' }));
}
