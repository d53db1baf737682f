import { Panel } from '../../components/popup/Panel';
import { showPage } from '../../components/ui/page';
import { AfterConsent } from '../../components/welcome/Consent';
import { command } from '../../lib/messaging/command';

// A crashed tab says no goodbye, and its run must not read as running.
void command('dropDeadFrames');
document.documentElement.classList.add('panel');
showPage(
  <AfterConsent>
    <Panel />
  </AfterConsent>,
);
