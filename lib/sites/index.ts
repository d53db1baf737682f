import type { Site } from './site';

/** One for each protocol. Those with no page of their own have only a name. */
const SITES: Site[] = [
  // Named harnesses
  {
    // Selectors from 0.1.0-rc.8
    protocol: 'dsh',
    name: 'DeepSeek Harness',
    modelButton: '[data-slot="conversation.input.model"] button[aria-haspopup="menu"]',
    stopButton: 'button[aria-label="Stop generating"]',
    sessionIn: { storageKey: 'dsh.sessions.current', pattern: /"sessionId":"([^"]+)"/ },
  },
  {
    // Selectors from 1.19.5
    protocol: 'opencode',
    name: 'opencode',
    modelButton: '[data-action="prompt-model"]',
    stopButton: '[data-action="prompt-submit"][data-icon="stop"]',
    sessionIn: { pattern: /\/session\/(ses_\w+)/ },
  },
  {
    // Selectors from 2026.9.6
    protocol: 'openclaw',
    name: 'OpenClaw',
    modelButton: '[data-chat-model-select]',
    stopButton: 'button[aria-label^="Stop"]',
  },
  {
    // Selectors from 0.24.4
    protocol: 'qwen',
    name: 'Qwen Code',
    modelButton: '[data-web-shell-model-button]',
    stopButton: '[data-web-shell-composer-submit][class*="sendBtnRunning"]',
    sessionIn: { pattern: /\/session\/([^/?#]+)/ },
  },
  {
    // Selectors from 1.31.0. The first of the two lists picks the provider.
    protocol: 'mastra',
    name: 'Mastra Studio',
    modelButton: 'form button[role="combobox"] ~ button[role="combobox"]',
    stopButton: 'form button[aria-label^="Cancel"]',
  },
  {
    // Address from 2.0.0, which has no model button
    protocol: 'adk',
    name: 'Google ADK',
    sessionIn: { pattern: /[?&]session=([^&#]+)/ },
  },
  {
    // Selector from 2.10.0, which has no model button unless the app adds one
    protocol: 'chainlit',
    name: 'Chainlit',
    stopButton: '#stop-button',
  },

  // Open protocols
  { protocol: 'ai-sdk', name: 'AI SDK' },
  { protocol: 'ai-sdk-4', name: 'AI SDK 4' },
  { protocol: 'ag-ui', name: 'AG-UI' },
  { protocol: 'langgraph', name: 'LangGraph' },
  { protocol: 'acp', name: 'ACP' },

  // Model APIs called from the page
  { protocol: 'openai-chat', name: 'OpenAI Chat Completions' },
  { protocol: 'openai-responses', name: 'OpenAI Responses' },
  { protocol: 'anthropic', name: 'Anthropic Messages' },
  { protocol: 'gemini', name: 'Gemini API' },
  { protocol: 'ollama', name: 'Ollama' },

  // Home-made agents
  { protocol: 'announce', name: 'Page events' },
  { protocol: 'status-board', name: 'Status board' },
  { protocol: 'voice', name: 'Voice agent' },
  { protocol: 'step-stream', name: 'Step stream' },
  { protocol: 'polled-trace', name: 'Polling agent' },
];

export function siteOf(protocol: string | undefined): Site | undefined {
  return SITES.find((site) => site.protocol === protocol);
}

export function harnessName(protocol: string): string {
  return siteOf(protocol)?.name ?? protocol;
}
