// The forms that each part of the overlay can take, from the fullest to the one that needs least room.

/** A tool's name on the button. Where neither fits, the label names the tool. */
export const NAME_FORMS = ['name', 'smallName'] as const;
/** `brief` leaves out the run's totals, and `short` all but a clock or a few words. The button can carry these too. */
export const WORD_FORMS = ['brief', 'short'] as const;
export const LABEL_FORMS = ['full', ...WORD_FORMS] as const;
export const PILL_FORMS = [...LABEL_FORMS, 'icon'] as const;

export type LabelForm = (typeof PILL_FORMS)[number];

export interface CardsForm {
  most: number;
  isRow?: boolean;
}

/** A label or cards with no form are not drawn. A face with none is only a tint. */
export interface Forms {
  face?: (typeof NAME_FORMS | typeof WORD_FORMS)[number];
  label?: LabelForm;
  cards?: CardsForm;
}

const STACK = { most: 5 };
const MOST_IN_ROW = 3;

export const FULLEST: Forms = { face: 'name', label: 'full', cards: STACK };

/** Many chats make each line of the conversation a button, which leaves only a strip for a row of cards. */
export function cardsForms(count: number): CardsForm[] {
  const widest = count > 1 ? Math.min(count, MOST_IN_ROW) : 0;
  return [STACK, ...Array.from({ length: widest }, (_, fewer) => ({ most: widest - fewer, isRow: true }))];
}

export const isName = (form: Forms['face']): boolean => form === 'name' || form === 'smallName';
