import type { Wires } from '../wire.ts';
import { AI_SDK } from './ai-sdk.ts';
import { CHATS } from './chats.ts';
import { CLOUDCLI_AND_A2A } from './cloudcli-and-a2a.ts';
import { CODING_AGENTS } from './coding-agents.ts';
import { ENVELOPED_AGENTS } from './enveloped-agents.ts';
import { FRAMEWORKS } from './frameworks.ts';
import { FRONT_ENDS } from './front-ends.ts';
import { HOME_MADE } from './home-made.ts';
import { HOSTED_SITES } from './hosted-sites.ts';
import { MODEL_APIS } from './model-apis.ts';
import { OPEN_PROTOCOLS } from './open-protocols.ts';
import { OPENCODE } from './opencode.ts';

export const WIRES: Wires = {
  ...OPENCODE,
  ...CODING_AGENTS,
  ...ENVELOPED_AGENTS,
  ...CLOUDCLI_AND_A2A,
  ...FRAMEWORKS,
  ...CHATS,
  ...HOSTED_SITES,
  ...AI_SDK,
  ...OPEN_PROTOCOLS,
  ...MODEL_APIS,
  ...FRONT_ENDS,
  ...HOME_MADE,
};

export const protocolOf = (name: string) => name.split(',')[0]!;
