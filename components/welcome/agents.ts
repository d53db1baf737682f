import { DESCRIPTORS } from '../../lib/page/protocols/descriptors';

/** The ids of the protocols that are not a harness which was tested by running it. */
const GROUPS = {
  formats: [
    'ai-sdk',
    'ag-ui',
    'langgraph',
    'acp',
    'a2a',
    'openai-chat',
    'openai-responses',
    'anthropic',
    'gemini',
    'ollama',
  ],
  unchecked: ['t3-code', 'paseo', 'anythingllm', 'openhands', 'claude', 'chatgpt', 'deepseek-chat'],
  // Other versions of those that are listed, and shapes with no name that a user would know.
  unlisted: ['opencode-2', 'ai-sdk-4', 'announce', 'status-board', 'voice', 'step-stream', 'polled-trace', 'common'],
};

/** The names in each group, in alphabetical order. */
export function agentNames(group: keyof typeof GROUPS | 'harnesses'): string[] {
  const groupOf = (id: string): string =>
    Object.entries(GROUPS).find(([, ids]) => ids.includes(id))?.[0] ?? 'harnesses';
  const ids = Object.keys(DESCRIPTORS).filter((id) => groupOf(id) === group);
  return ids.map((id) => DESCRIPTORS[id]!.name).sort((a, b) => a.localeCompare(b, 'en'));
}
