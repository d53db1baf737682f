import { common } from './common';
import { claudeCode } from './agents/claude-code';
import { codex } from './agents/codex';
import { adk } from './harnesses/adk';
import { anythingLlm } from './harnesses/anythingllm';
import { chainlit } from './harnesses/chainlit';
import { chatGpt } from './harnesses/chatgpt';
import { claude } from './harnesses/claude';
import { cloudCli } from './harnesses/cloudcli';
import { deepSeekChat } from './harnesses/deepseek-chat';
import { dsh } from './harnesses/dsh';
import { kimi } from './harnesses/kimi';
import { flowise } from './harnesses/flowise';
import { libreChat } from './harnesses/librechat';
import { llamaCpp } from './harnesses/llama-cpp';
import { mastra } from './harnesses/mastra';
import { n8n } from './harnesses/n8n';
import { openWebUi } from './harnesses/open-webui';
import { openclaw } from './harnesses/openclaw';
import { opencode } from './harnesses/opencode';
import { opencode2 } from './harnesses/opencode-2';
import { openHands } from './harnesses/openhands';
import { paseo } from './harnesses/paseo';
import { qwen } from './harnesses/qwen';
import { t3Code } from './harnesses/t3-code';
import { announce } from './home-made/announce';
import { polledTrace } from './home-made/polled-trace';
import { statusBoard } from './home-made/status-board';
import { stepStream } from './home-made/step-stream';
import { voice } from './home-made/voice';
import { anthropic } from './model-apis/anthropic';
import { gemini } from './model-apis/gemini';
import { ollama } from './model-apis/ollama';
import { openAiChat } from './model-apis/openai-chat';
import { openAiResponses } from './model-apis/openai-responses';
import { a2a } from './open/a2a';
import { acp } from './open/acp';
import { agUi } from './open/ag-ui';
import { aiSdk } from './open/ai-sdk';
import { aiSdk4 } from './open/ai-sdk-4';
import { langGraph } from './open/langgraph';
import type { Protocol } from './protocol';

/**
 * Where two could claim one connection, the earlier wins: named harnesses first, loose shapes last. A page loads these
 * only once its traffic has matched one's `patterns`.
 */
export const PROTOCOLS: Protocol[] = [
  // Named harnesses
  cloudCli,
  openclaw,
  qwen,
  dsh,
  opencode2,
  opencode,
  kimi,
  mastra,
  adk,
  chainlit,
  openWebUi,
  libreChat,
  openHands,
  llamaCpp,
  n8n,
  flowise,
  t3Code,
  paseo,
  anythingLlm,
  claude,
  chatGpt,
  deepSeekChat,

  // Open protocols
  aiSdk,
  aiSdk4,
  agUi,
  langGraph,
  acp,
  a2a,

  // Coding agents, inside any UI's envelope
  claudeCode,
  codex,

  // Model APIs called from the page
  openAiChat,
  openAiResponses,
  anthropic,
  gemini,
  ollama,

  // Home-made agents
  announce,
  statusBoard,
  voice,
  stepStream,
  polledTrace,

  // Any other
  common,
];
