import { shownIn } from '../placement/dom';
import { guessButton } from './guess';
import { findPicked } from './picked';

export interface ButtonHints {
  /** The user's own choice, from the settings. */
  picked?: string;
  /** The site's selector. */
  selector?: string;
  model?: string;
}

export function findButton(nearby: Element[], { picked, selector, model }: ButtonHints): Element | undefined {
  return (
    (picked && findPicked(nearby, picked)) || (selector && shownIn(nearby, selector)[0]) || guessButton(nearby, model)
  );
}
