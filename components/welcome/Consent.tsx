import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { consent, isStorePackage, mayRead } from '../../lib/storage/consent';
import { t } from '../../lib/text/i18n';
import './consent.css';

/** Asks for consent where it is still needed, and otherwise shows its children. */
export function AfterConsent({ children }: { children?: ComponentChildren }): JSX.Element {
  const [isGiven, setGiven] = useState(isStorePackage() ? undefined : true);
  useEffect(() => {
    const refresh = (): void => void mayRead().then(setGiven);
    refresh();
    return consent.watch(refresh);
  }, []);
  if (isGiven !== false) return <>{isGiven && children}</>;
  return (
    <div class="consent" role="region" aria-labelledby="consent-title">
      <h2 id="consent-title">{t('consent_title')}</h2>
      <p>{t('consent_reads')}</p>
      <p>{t('consent_keeps')}</p>
      <button class="primary" onClick={() => consent.setValue(true)}>
        {t('consent_agree')}
      </button>
    </div>
  );
}
