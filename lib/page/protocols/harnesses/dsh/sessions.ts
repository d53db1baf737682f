// What DeepSeek Harness tells of its sessions beside their logs.
import type { Loose } from '../../../../model/json';
import * as say from '../../../decoding/facts';
import type { Facts } from '../../../decoding/facts';

export interface Summary {
  sessionId: string;
  parentSessionId: string;
  origin: string;
  running: boolean;
}

/** Notes whose subagent a session is. A fork has a parent too, but is the user's own. */
export function adopt({ sessionId: session, parentSessionId, origin }: Loose<Summary>): Facts {
  return !!session && origin === 'subagent' && say.about({ session }, say.parent(parentSessionId));
}

/** What a page's connections share. */
export interface Memory {
  /** Each session's latest question. It is not in the log, so it is said again after the log's history. */
  questions: Map<string, string>;
  /** A result does not name its tool. These are the calls that run a command, or a program that may wait for the user. */
  calls: Map<string | undefined, 'command' | 'program' | 'asking program'>;
}

export const questionIn = ({ questions }: Memory, session: string): Facts =>
  questions.has(session) && say.about({ session, snapshot: true }, say.ask(questions.get(session), { question: true }));
