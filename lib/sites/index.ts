import type { Site } from './site';

/** One for each protocol. Those with no page of their own have only a name. */
const SITES: Site[] = [
  // Named harnesses
  {
    // Selectors from 0.1.0-rc.8
    protocol: 'dsh',
    name: 'DeepSeek Harness',
    modelButton: '[data-slot="conversation.input.model"] button[aria-haspopup="menu"]',
    sessionIn: { storageKey: 'dsh.sessions.current', pattern: /"sessionId":"([^"]+)"/ },
  },
  {
    // Selectors from 1.19.5
    protocol: 'opencode',
    name: 'opencode',
    modelButton: '[data-action="prompt-model"]',
    sessionIn: { pattern: /\/session\/(ses_\w+)/ },
  },
  {
    // Selectors from 2026.9.6
    protocol: 'openclaw',
    name: 'OpenClaw',
    modelButton: '[data-chat-model-select]',
  },
  {
    // Selectors from 0.24.4
    protocol: 'qwen',
    name: 'Qwen Code',
    modelButton: '[data-web-shell-model-button]',
    sessionIn: { pattern: /\/session\/([^/?#]+)/ },
  },
  {
    // Selectors from 1.31.0. The first of the two lists picks the provider.
    protocol: 'mastra',
    name: 'Mastra Studio',
    modelButton: 'form button[role="combobox"] ~ button[role="combobox"]',
  },
  {
    // Address from 2.0.0, which has no model button
    protocol: 'adk',
    name: 'Google ADK',
    sessionIn: { pattern: /[?&]session=([^&#]+)/ },
  },
  // It has no model button unless the app adds one.
  { protocol: 'chainlit', name: 'Chainlit' },
  {
    // From the source of 0.11
    protocol: 'open-webui',
    name: 'Open WebUI',
    modelButton: 'button[id^="model-selector-"][id$="-button"]',
    sessionIn: { pattern: /\/c\/([^/?#]+)/, namedLate: true },
  },
  {
    // From the source of 2026
    protocol: 'librechat',
    name: 'LibreChat',
    modelButton: '[data-testid="model-selector-button"]',
    sessionIn: { pattern: /\/c\/(?!new\b)([^/?#]+)/, namedLate: true },
  },
  {
    // From the source of Agent Canvas 1.6.1.
    protocol: 'openhands',
    name: 'OpenHands',
    modelButton: '[data-testid="chat-input-llm-model"], [data-testid="chat-input-llm-profile"]',
    sessionIn: { pattern: /\/conversations\/([^/?#]+)/ },
  },
  {
    // From public clients of 2026, as are the next two
    protocol: 'claude',
    name: 'claude.ai',
    modelButton: '[data-testid="model-selector-dropdown"]',
    sessionIn: { pattern: /\/chat\/([^/?#]+)/, namedLate: true },
  },
  {
    protocol: 'chatgpt',
    name: 'ChatGPT',
    modelButton: '[data-testid="model-switcher-dropdown-button"], button.__composer-pill[aria-haspopup="menu"]',
    sessionIn: { pattern: /\/c\/(?!WEB)([^/?#]+)/, namedLate: true },
  },
  {
    protocol: 'deepseek-chat',
    name: 'DeepSeek Chat',
    sessionIn: { pattern: /\/chat\/s\/([^/?#]+)/, namedLate: true },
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
