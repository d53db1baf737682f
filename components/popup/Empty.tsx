import type { VNode } from 'preact';
import { t } from '../../lib/text/i18n';

/** With `hasNextStep`, a notice above already says what to do. */
export function Empty({ hasNextStep }: { hasNextStep: boolean }): VNode {
  return (
    <section class="empty">
      <div class="sketch" aria-hidden="true">
        <i />
        <i />
        <i />
      </div>
      <h2>{t('label_noRuns')}</h2>
      <p class="muted">{t(hasNextStep ? 'popup_emptyPromise' : 'popup_emptyNext')}</p>
    </section>
  );
}
