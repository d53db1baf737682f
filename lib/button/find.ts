import { shownIn, type Root } from '../layout/dom';
import { guessButton } from './guess';
import { findPicked } from './picked';

export interface Leads {
  /** The user's own choice, from the settings. */
  picked?: string;
  /** The site's selector. */
  selector?: string;
  model?: string;
}

export function findButton(roots: Root[], { picked, selector, model }: Leads): Element | undefined {
  return (
    (picked && findPicked(roots, picked)) || (selector && shownIn(roots, selector)[0]) || guessButton(roots, model)
  );
}
