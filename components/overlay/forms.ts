// The forms that each part of the overlay can take, from the fullest to the one that needs least room.

/** A tool's name on the button. Where neither fits, the label names the tool. */
export const NAME_FORMS = ['normal', 'small'] as const;
/** `brief` leaves out the run's totals, and `figures` the words for the state, which the button then shows alone. */
export const LABEL_FORMS = ['full', 'brief', 'figures'] as const;

export interface CardsForm {
  most: number;
  isRow?: boolean;
}

/** A part with no form is not drawn. */
export interface Forms {
  name?: (typeof NAME_FORMS)[number];
  label?: (typeof LABEL_FORMS)[number];
  cards?: CardsForm;
}

const MOST_STACKED = 5;
const MOST_IN_ROW = 3;

/** Many chats make each line of the conversation a button, which leaves only a strip for a row of cards. */
export function cardsForms(count: number): CardsForm[] {
  const widest = Math.min(count, MOST_IN_ROW);
  const rows = Array.from({ length: widest }, (_, fewer) => ({ most: widest - fewer, isRow: true }));
  return [{ most: MOST_STACKED }, ...rows];
}
