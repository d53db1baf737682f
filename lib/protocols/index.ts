import { aiSdk } from './ai-sdk';
import { dsh } from './dsh';
import { opencode } from './opencode';
import type { Protocol } from './protocol';

/** Where two could claim one connection, the earlier wins: named harnesses first, loose shapes last. */
export const PROTOCOLS: Protocol[] = [
  // Named harnesses
  dsh,
  opencode,

  // Open protocols
  aiSdk,

  // Model APIs called from the page

  // Home-made agents
];
