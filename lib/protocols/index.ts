import { acp } from './acp';
import { adk } from './adk';
import { chainlit } from './chainlit';
import { agUi } from './ag-ui';
import { aiSdk } from './ai-sdk';
import { aiSdk4 } from './ai-sdk-4';
import { langGraph } from './langgraph';
import { dsh } from './dsh';
import { mastra } from './mastra';
import { opencode } from './opencode';
import { openclaw } from './openclaw';
import { announce } from './home-made/announce';
import { polledTrace } from './home-made/polled-trace';
import { statusBoard } from './home-made/status-board';
import { stepStream } from './home-made/step-stream';
import { voice } from './home-made/voice';
import { anthropic } from './anthropic';
import { gemini } from './gemini';
import { ollama } from './ollama';
import { openAiChat } from './openai-chat';
import { openAiResponses } from './openai-responses';
import type { Protocol } from './protocol';
import { qwen } from './qwen';

/**
 * Where two could claim one connection, the earlier wins: named harnesses first, loose shapes last. A page loads these
 * only once its traffic has matched `scents.ts`.
 */
export const PROTOCOLS: Protocol[] = [
  // Named harnesses
  openclaw,
  qwen,
  dsh,
  opencode,
  mastra,
  adk,
  chainlit,

  // Open protocols
  aiSdk,
  aiSdk4,
  agUi,
  langGraph,
  acp,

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
];
