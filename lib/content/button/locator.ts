import { isShown, shownIn } from '../dom';
import { followButton } from './follow';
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

/** Finds the model button: the user's pick, or else the site's selector, or else a guess. */
export class ButtonLocator {
  button: Element | undefined;
  /** Neither a pick nor the selector found it. */
  isGuess = false;
  #unfollow: (() => void) | undefined;

  constructor(private readonly onMove: () => void) {}

  /** While the page `isAsking`, it makes no new guess: a question's option can look like a model button. */
  locate(nearby: Element[], { picked, selector, model }: ButtonHints, isAsking: boolean): Element | undefined {
    this.unfollow();
    const kept = this.button && isShown(this.button) ? this.button : undefined;
    if (kept && !this.isGuess) return kept;
    const known = (picked && findPicked(nearby, picked)) || (selector ? shownIn(nearby, selector)[0] : undefined);
    this.isGuess = !known;
    this.button = known ?? kept ?? (isAsking ? undefined : guessButton(nearby, model));
    return this.button;
  }

  /** The site's selector now finds a button, where before it found none. */
  isOutdated({ selector }: ButtonHints): boolean {
    const named = selector && this.isGuess && document.querySelector(selector);
    return !!named && isShown(named);
  }

  /** Calls `onMove` when the button leaves the place where it now is. */
  follow(): void {
    this.#unfollow ??= this.button && followButton(this.button, this.onMove);
  }

  unfollow(): void {
    this.#unfollow?.();
    this.#unfollow = undefined;
  }
}
