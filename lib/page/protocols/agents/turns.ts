// An agent may end its turn while the agents that it started still work. Its run is over only when they are.
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';

/** An agent that is woken by a subagent's report has begun its next turn by then. */
const UNLESS_WOKEN = say.finish('completed', { waitMs: 1000 });

/** One session's turns, and its agents in the background. */
export class Turns {
  #working = new Set<string>();
  /** Its turn is over, and its run is not. */
  #isHeld = false;
  /** An agent ended during this turn, and its report may begin another. */
  #hasReport = false;
  #isAsking = false;

  get hasAgents(): boolean {
    return this.#working.size > 0;
  }

  /** The user has moved on, so the next run waits for the agents in this one's place. */
  prompted(): Facts {
    const wasHeld = this.#isHeld;
    this.#isHeld = false;
    return [wasHeld && [say.finish('completed'), say.end('completed')], say.PROMPT];
  }

  began(run?: string): Facts {
    this.#isHeld = this.#hasReport = false;
    return say.about({ run }, say.START);
  }

  ended(word: string | undefined): Facts {
    this.#isHeld = word === 'completed' && this.hasAgents;
    if (this.#isHeld) return say.finish('yields');
    return word === 'completed' && this.#hasReport ? UNLESS_WOKEN : [say.finish(word), say.end(word)];
  }

  /** For a status that says whether the user is needed, and not for what. */
  needsUser(isAsking: boolean, question?: boolean): Facts {
    const wasAsking = this.#isAsking;
    this.#isAsking = isAsking;
    if (isAsking) return say.ask(undefined, { vague: true, question });
    return wasAsking && say.answer(undefined, 'answered', { vague: true });
  }

  /** These are all that work now. */
  agentsAre(agents: string[]): Facts {
    const isLast = this.hasAgents && agents.length === 0;
    this.#working = new Set(agents);
    this.#hasReport ||= isLast;
    return this.#isHeld && isLast && UNLESS_WOKEN;
  }

  agentBegan(agent: string): void {
    this.#working.add(agent);
  }

  agentEnded(agent: string): Facts {
    return this.agentsAre([...this.#working].filter((each) => each !== agent));
  }
}
