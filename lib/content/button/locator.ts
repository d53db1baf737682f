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

/** A search reads the whole page, so one that has no button is searched only so often. */
const SEARCH_EVERY_MS = 5000;
/** Many pages take their button away while they ask, and bring it back a moment after the answer. */
const RETURN_MS = 2000;

/** Finds the model button: the user's pick, or else the site's selector, or else a guess. */
export class ButtonLocator {
  #button: Element | undefined;
  /** Neither a pick nor the selector found it. */
  #isGuess = false;
  #searchAt = 0;
  #returnsBy = 0;
  #wasAsking = false;

  constructor(private readonly onButton: (isFound: boolean) => void) {}

  /** While the page `isAsking`, it makes no new guess: a question's option can look like a model button. */
  locate({ picked, selector, model }: ButtonHints, isAsking: boolean): Element | undefined {
    const now = performance.now();
    if (isAsking || this.#wasAsking) this.#returnsBy = now + RETURN_MS;
    this.#wasAsking = isAsking;
    const kept = this.#button && isShown(this.#button) ? this.#button : undefined;
    if (kept && !this.#isGuess) return kept;

    const named = selector && shownIn([...document.querySelectorAll(selector)], selector)[0];
    const isDue = !kept && (this.#button || now >= this.#searchAt || (now < this.#returnsBy && !isAsking));
    if (named || isDue) {
      const nearby = named && !picked ? [named] : nearbyElements();
      const known = (picked && findPicked(nearby, picked)) || (selector && shownIn(nearby, selector)[0]);
      this.#isGuess = !known;
      this.#button = known || (isAsking ? undefined : guessButton(nearby, model));
      this.#searchAt = now + SEARCH_EVERY_MS;
    }
    if (this.#button || now >= this.#returnsBy) this.onButton(this.#button !== undefined);
    return this.#button;
  }

  /** Makes the next `locate` search afresh: for a button that is `missing`, in place of a `guess` too, or of `any`. */
  forget(which: 'missing' | 'guess' | 'any'): void {
    if (which === 'any' || (which === 'guess' && this.#isGuess)) this.#button = undefined;
    this.#searchAt = 0;
  }
}
