import { useRef, useState } from 'preact/hooks';

interface Draft<T> {
  /** What the field holds, while that may differ from what is stored. */
  text?: string;
  /** Stores `value`. With none, the text cannot be stored, and the value from before the typing is put back. */
  type(text: string, value?: T): void;
  /** The user has left the field. Text that was not stored can stay, to be corrected. */
  finish(options?: { keepsText: boolean }): void;
}

/** A field that is saved as it is typed, so that closing the tab loses nothing. */
export function useDraft<T>(stored: T, save: (value: T) => unknown): Draft<T> {
  const [text, setText] = useState<string>();
  const edit = useRef<{ before: T; saved: T }>(undefined);
  return {
    text,
    type(typed, value) {
      const { before, saved } = edit.current ?? { before: stored, saved: stored };
      edit.current = { before, saved: value ?? before };
      if (edit.current.saved !== saved) save(edit.current.saved);
      setText(typed);
    },
    finish({ keepsText } = { keepsText: false }) {
      edit.current = undefined;
      if (!keepsText) setText(undefined);
    },
  };
}
