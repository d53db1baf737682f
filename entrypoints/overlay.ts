import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { mountOverlay } from '../components/overlay/mount';
import { startTab } from '../lib/content/sessions/tab';

// The background injects this into a frame when its relay asks.
export default defineUnlistedScript(() => {
  const relay = globalThis.waitlight;
  if (!relay?.isConnected() || relay.isStarted) return;
  relay.isStarted = true;
  mountOverlay(startTab(relay));
});
