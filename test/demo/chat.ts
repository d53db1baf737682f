import { AbstractChat, lastAssistantMessageIsCompleteWithApprovalResponses, type ChatInit, type UIMessage } from 'ai';

/** The AI SDK's own chat client, on which `useChat` is built. `changed` hears every change. */
export class Chat extends AbstractChat<UIMessage> {
  constructor(init: ChatInit<UIMessage>, changed = () => {}) {
    const fields = {
      status: 'ready',
      messages: init.messages ?? [],
      pushMessage: (message: UIMessage) => (state.messages = [...state.messages, message]),
      popMessage: () => (state.messages = state.messages.slice(0, -1)),
      replaceMessage: (index: number, message: UIMessage) => (state.messages = state.messages.with(index, message)),
      snapshot: structuredClone.bind(globalThis),
    };
    const state: any = new Proxy(fields, { set: (...change) => (queueMicrotask(changed), Reflect.set(...change)) });
    super({ sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses, ...init, state });
  }
}
