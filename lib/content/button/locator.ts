import { isShown, nearbyElements, shownIn } from '../dom';
import { guessButton } from './guess';
import { findPicked } from './picked';

export interface ButtonHints {
  /** The user's own choice, from the settings. */
  picked?: string;
  /** The site's selector. */
  selector?: string;
  /** The model's name as the run gave it, which helps a guess. */
  model?: string;
}

/** A search reads the whole page, so the longer a button is missing, the less often it is looked for. */
const SEARCH_GAP_MS = { first: 200, longest: 5000 };
/** Many pages take their button away while they ask, and bring it back a moment after the answer. */
const RETURN_MS = 2000;

/** Finds the model button: the user's pick, or else the site's selector, or else a guess. */
export class ButtonLocator {
  #button: Element | undefined;
  /** Neither a pick nor the selector found it. */
  #isGuess = false;
  #searchAt = 0;
  #gapMs = SEARCH_GAP_MS.first;
  #returnsBy = 0;
  #wasAsking = false;

  constructor(private readonly onButton: (isFound: boolean) => void) {}

  /** While the page `isAsking`, it makes no new guess: a question's option can look like a model button. */
  locate({ picked, selector, model }: ButtonHints, isAsking: boolean): Element | undefined {
    const now = performance.now();
    if (isAsking || this.#wasAsking) this.#returnsBy = now + RETURN_MS;
    if (this.#wasAsking && !isAsking) this.forget('missing');
    this.#wasAsking = isAsking;
    const kept = this.#button && isShown(this.#button) ? this.#button : undefined;
    if (kept && !this.#isGuess) return kept;

    const named = selector && shownIn([...document.querySelectorAll(selector)], selector)[0];
    if (named || (!kept && (this.#button || this.isDue))) {
      const nearby = named && !picked ? [named] : nearbyElements();
      const known = (picked && findPicked(nearby, picked)) || (selector && shownIn(nearby, selector)[0]);
      this.#isGuess = !known;
      this.#button = known || (isAsking ? undefined : guessButton(nearby, model));
      this.#gapMs = this.#button ? SEARCH_GAP_MS.first : Math.min(1.5 * this.#gapMs, SEARCH_GAP_MS.longest);
      this.#searchAt = now + this.#gapMs;
    }
    if (this.#button || now >= this.#returnsBy) this.onButton(this.#button !== undefined);
    return this.#button;
  }

  /** It is time to look again for a button that is missing. */
  get isDue(): boolean {
    return !this.#button && performance.now() >= this.#searchAt;
  }

  /** Makes the next `locate` search afresh: for a button that is `missing`, in place of a `guess` too, or of `any`. */
  forget(which: 'missing' | 'guess' | 'any'): void {
    if (which === 'any' || (which === 'guess' && this.#isGuess)) this.#button = undefined;
    [this.#searchAt, this.#gapMs] = [0, SEARCH_GAP_MS.first];
  }
}
