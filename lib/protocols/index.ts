import { acp } from './acp';
import { aiSdk } from './ai-sdk';
import { dsh } from './dsh';
import { opencode } from './opencode';
import { openclaw } from './openclaw';
import type { Protocol } from './protocol';
import { qwen } from './qwen';

/** Where two could claim one connection, the earlier wins: named harnesses first, loose shapes last. */
export const PROTOCOLS: Protocol[] = [
  // Named harnesses
  openclaw,
  qwen,
  dsh,
  opencode,

  // Open protocols
  aiSdk,
  acp,

  // Model APIs called from the page

  // Home-made agents
];
