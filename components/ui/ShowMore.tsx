import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { t } from '../../lib/text/i18n';

interface Props {
  hasMore: boolean;
  label: string;
  class: string;
  onClick(): void;
}

/** Lengthens a list. Once pressed it stays, even with nothing left to show, so that it keeps the keyboard's focus. */
export function ShowMore({ hasMore, label, class: look, onClick }: Props): JSX.Element | null {
  const [wasPressed, setPressed] = useState(false);
  if (!hasMore && !wasPressed) return null;
  return (
    <button class={look} aria-disabled={!hasMore} onClick={hasMore ? () => (setPressed(true), onClick()) : undefined}>
      {hasMore ? label : t('label_allShown')}
    </button>
  );
}
