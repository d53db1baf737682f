import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { t } from '../../lib/text/i18n';

interface Props {
  hasMore: boolean;
  label: string;
  class: string;
  onClick(): void;
}

/** A list's "show more" button. After a press it stays even when nothing is left, so that the focus is not lost. */
export function ShowMore({ hasMore, label, class: look, onClick }: Props): JSX.Element | null {
  const [wasPressed, setPressed] = useState(false);
  if (!hasMore && !wasPressed) return null;
  return (
    <button class={look} aria-disabled={!hasMore} onClick={hasMore ? () => (setPressed(true), onClick()) : undefined}>
      {hasMore ? label : t('label_allShown')}
    </button>
  );
}
