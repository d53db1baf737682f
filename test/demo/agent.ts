import { convertToModelMessages, isStepCount, streamText, toUIMessageStream, type ToolSet, type UIMessage } from 'ai';
import { scriptedModel, type Hold } from './model.ts';
import { SCENES, type Scenes } from './scenes.ts';
import { APPROVALS, TOOLS } from './tools.ts';

/** Answers a chat's messages with the AI SDK's own agent loop, as a stream of UI message chunks. */
export function createAgent(
  scenes: Scenes = SCENES,
  tools: ToolSet = TOOLS,
  hold?: Hold,
  { steps = 10, hasIds = true } = {},
) {
  return async (messages: UIMessage[], abortSignal?: AbortSignal) => {
    const { stream } = streamText({
      model: scriptedModel(scenes, hold),
      messages: await convertToModelMessages(messages, { ignoreIncompleteToolCalls: true }),
      tools,
      toolApproval: APPROVALS,
      stopWhen: isStepCount(steps),
      abortSignal,
      onError() {},
    });
    return toUIMessageStream({
      stream,
      ...(hasIds && { originalMessages: messages, generateMessageId: () => crypto.randomUUID() }),
      onError: (error) => (error as NodeJS.ErrnoException).code ?? String(error),
      messageMetadata: ({ part }) => (part.type === 'finish' ? { totalUsage: part.totalUsage } : undefined),
    });
  };
}
