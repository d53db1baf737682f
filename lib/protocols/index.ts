import { acp } from './acp';
import { adk } from './adk';
import { aiSdk } from './ai-sdk';
import { chainlit } from './chainlit';
import { dsh } from './dsh';
import { mastra } from './mastra';
import { opencode } from './opencode';
import { openclaw } from './openclaw';
import { announce } from './home-made/announce';
import { polledTrace } from './home-made/polled-trace';
import { statusBoard } from './home-made/status-board';
import { stepStream } from './home-made/step-stream';
import { voice } from './home-made/voice';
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
  acp,

  // Model APIs called from the page

  // Home-made agents
  announce,
  statusBoard,
  voice,
  stepStream,
  polledTrace,
];
