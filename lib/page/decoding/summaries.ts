// Some harnesses send a summary of any session that changes, and the steps of only those on screen. This turns the
// summaries into facts.
import { LIMITS } from '../../model/limits';
import type { AskFields } from '../../model/signal';
import * as say from './facts';
import type { Facts } from './facts';

export interface Summary {
  /** The run that is under way. */
  run?: string;
  /** The wire's word for how a run that is no longer under way ended. */
  endingOf(run: string): string | undefined;
  asks: ({ id: string } & AskFields)[];
  model?: string;
  parent?: string;
}

/** What was last said of a session. */
export class Summarised {
  run: string | undefined;
  #isKnown = false;
  #asks: string[] = [];
  #hasFailed = false;
  /** The calls whose results this page will hear of, and the kind of each. */
  readonly calls = new Map<string, string | undefined>();

  /** A picture is what a page is given as it connects. */
  *read({ run, endingOf, asks, model, parent }: Summary, isPicture = false): Iterable<Facts> {
    const before = this.run;
    isPicture ||= !this.#isKnown;
    this.#isKnown = true;
    if (before && before !== run) {
      const word = endingOf(before);
      yield say.about({ run: before }, say.end(this.#hasFailed && word === 'completed' ? 'failed' : word));
      [this.#asks, this.#hasFailed] = [[], false];
      this.calls.clear();
    }
    this.run = run;
    if (!run) return;
    if (run !== before || isPicture)
      yield [say.parent(parent), say.about({ run }, isPicture ? say.JOIN : say.START), say.model(model)];
    const known = this.#asks;
    this.#asks = asks.map(({ id }) => id);
    for (const id of known) if (!this.#asks.includes(id)) yield say.answer(id, 'answered');
    // It may have been answered while the page was reloading.
    if (isPicture && asks.length === 0) yield say.answer(undefined, 'answered');
    for (const { id, ...more } of asks)
      if (!known.includes(id)) yield say.about({ snapshot: isPicture || undefined }, say.ask(id, more));
  }

  /** Claude Code gives a model's error as a reply, and these harnesses then call the run completed. */
  wrote(text = ''): void {
    this.#hasFailed = text.startsWith('API Error: ');
  }

  /** The page will hear this session's steps from now on. */
  enter(): Facts {
    return !!this.run && say.WAITING;
  }

  /** The page will hear no more of this session's steps. */
  *leave(): Iterable<Facts> {
    // A call that waits for the user keeps its ask.
    if (!this.run || this.#asks.length > 0) return;
    for (const call of this.calls.keys()) yield say.result(call, { outcome: 'unknown' });
    this.calls.clear();
    yield [say.WAITING, say.SUMMARISED];
  }
}

export class Summaries {
  readonly #all = new Map<string, Summarised>();

  of(session: string): Summarised {
    if (this.#all.size > LIMITS.runIds) for (const [id, each] of this.#all) if (!each.run) this.#all.delete(id);
    return this.#all.get(session) ?? this.#all.set(session, new Summarised()).get(session)!;
  }
}
