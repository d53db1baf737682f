// What DeepSeek Harness tells of its sessions beside their logs.
import type { Loose } from '../../../../model/json';
import type { Link, RunWriter } from '../../protocol';

export interface Summary {
  sessionId: string;
  parentSessionId: string;
  origin: string;
  running: boolean;
}

/** Notes whose subagent a session is. A fork has a parent too, but is the user's own. */
export function adopt(link: Link, { sessionId, parentSessionId, origin }: Loose<Summary>): void {
  if (sessionId && origin === 'subagent') link.run(sessionId).parent(parentSessionId);
}

/** A question is not in the log. One that a page hears of before the log's history waits for that. */
export class Questions {
  readonly #early = new Map<string, string>();

  ask(run: RunWriter, id: string): void {
    if (run.isOpen) run.ask(id, { question: true });
    else this.#early.set(run.id, id);
  }

  repeat(run: RunWriter): void {
    const id = this.#early.get(run.id);
    this.#early.delete(run.id);
    if (id !== undefined && run.isOpen) run.ask(id, { question: true });
  }
}
