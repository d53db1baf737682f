import browser from 'webextension-polyfill';
import { Popup } from '../../components/popup/Popup';
import { showPage } from '../../components/ui/page';
import { AfterConsent } from '../../components/welcome/Consent';
import { command } from '../../lib/messaging/command';
import { findTab } from '../../lib/background/live/inspect';

// A crashed tab says no goodbye, and its run must not read as running.
void command('dropDeadFrames');
void Promise.all([findTab(), browser.tabs.getCurrent()]).then(([tab, own]) => {
  document.documentElement.classList.toggle('in-tab', own !== undefined);
  showPage(
    <AfterConsent>
      <Popup firstTab={tab} />
    </AfterConsent>,
  );
});
