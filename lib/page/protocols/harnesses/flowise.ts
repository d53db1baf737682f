// Flowise, in its editor, its shared chat page and its embedded widget. A POST is answered by a stream of events, which
// ends when the flow needs the user. The answer is another POST. Nothing marks a tool's end but the model's next token.
import type { Loose } from '../../../model/json';
import { isPost, type Link, type Listener, type Protocol, type RunWriter } from '../protocol';

interface Request {
  chatId: string;
  question: string;
  form: unknown;
  humanInput: { type: string };
}

/** An event; or the whole reply of a flow that cannot stream. */
type Event =
  | { event: 'token' | 'thinking' | 'agentFlowEvent'; data: string }
  | { event: 'calledTools' | 'usedTools'; data: { tool: string; error: unknown }[] }
  | {
      event: 'agentFlowExecutedData';
      data: { data: { input: Record<'agentModelConfig' | 'llmModelConfig', { modelName: string }> } }[];
    }
  | { event: 'action'; data: { id: string } }
  | { event: 'end' | 'error' | 'abort' }
  | { event: undefined; chatId: string; action: { id: string } };

/** The calls of a chat's latest step. They have no ids, so they are numbered. */
interface Step {
  calls: { id: string; tool?: string }[];
  /** One of them needs approval. Flowise then names them again, before the question and after the answer. */
  isHeld: boolean;
  count: number;
}

const PREDICTION = /\/api\/v1\/(internal-)?prediction\/[^/]+$/;
const ABORT = /\/api\/v1\/chatmessage\/abort\/[^/]+\/([^/]+)$/;
/** Flowise writes this into the reply, as if the model had, when a tool needs approval. */
const HOLD = '\nAttempting to use tool:\n';
const NO_CHANGE =
  /^(start|metadata|nextAgent(Flow)?|agentReasoning|sourceDocuments|artifacts|fileAnnotations|usageMetadata|tool|heartbeat|executionEnd|tts_\w+)$/;

export const flowise: Protocol = {
  id: 'flowise',
  name: 'Flowise',
  patterns: { path: /\/api\/v1\/(internal-)?prediction\// },
  watch(pageSession) {
    const steps = new Map<string, Step>();
    return (link) => {
      if (isPost(link) && PREDICTION.test(link.url.pathname)) return listen(link, steps, pageSession);
      const stopped = ABORT.exec(link.url.pathname)?.[1];
      if (stopped) link.run(decodeURIComponent(stopped)).end('stopped');
      return undefined;
    };
  },
};

function listen(link: Link, steps: Map<string, Step>, pageSession: string): Listener {
  let run: RunWriter | undefined;
  let step: Step;
  return {
    sent(frame) {
      const { chatId = pageSession, question, form, humanInput } = frame.json<Request>() ?? {};
      if (question === undefined && !form && !humanInput) return link.release();
      run = link.run(chatId).stream();
      step = (humanInput && steps.get(chatId)) || { calls: [], isHeld: false, count: 0 };
      steps.set(chatId, step);
      if (!humanInput) run.prompt({ agoMs: link.age() });
      else if (run.isAsking) run.answerAll(humanInput.type === 'reject' ? 'denied' : 'granted');
      else run.start({ joined: true });
    },
    received: (frame) => run && read(link, run, step, frame.json<Event>() ?? {}),
  };
}

function read(link: Link, run: RunWriter, step: Step, message: Loose<Event>): void {
  function endCalls(failedTool?: string): void {
    for (const { id, tool } of step.calls.splice(0))
      run.result(id, { failed: tool === failedTool || undefined, late: tool !== failedTool });
    step.isHeld = false;
  }
  function ask(id = ''): void {
    if (step.calls.length > 0) run.interrupt(id);
    else run.ask(id);
  }

  switch (message.event) {
    case 'token':
      if (message.data?.includes(HOLD) && step.calls.length > 0) {
        step.isHeld = true;
        return ask('approval');
      }
      endCalls();
      return message.data ? run.text(message.data) : run.beat();
    case 'thinking':
      endCalls();
      return message.data ? run.phase('reasoning') : run.beat();
    case 'calledTools':
      if (step.isHeld) return;
      endCalls();
      step.calls = (message.data ?? []).map(({ tool }) => ({ id: `${++step.count}`, tool }));
      return step.calls.forEach(({ id, tool }) => run.written(id, tool));
    // A failure is told at once, and all else only after the agent's last word.
    case 'usedTools':
      return step.isHeld && !message.data?.at(-1)?.error
        ? undefined
        : endCalls(message.data?.findLast(({ error }) => error)?.tool);
    case 'agentFlowExecutedData': {
      const { agentModelConfig, llmModelConfig = agentModelConfig } = message.data?.at(-1)?.data?.input ?? {};
      return run.model(llmModelConfig?.modelName);
    }
    case 'agentFlowEvent':
      return message.data === 'TERMINATED' ? run.finish('stopped') : run.beat();
    case 'action':
      return ask(message.data?.id);
    case 'error':
    case 'abort':
      return run.finish(message.event);
    case 'end':
      return run.done('end');
    case undefined:
      if (!('chatId' in message)) return link.unknown('reply');
      return message.action ? ask(message.action.id) : run.end('completed');
    default: {
      const { event } = message as { event: string };
      return NO_CHANGE.test(event) ? run.beat() : link.unknown(event);
    }
  }
}
