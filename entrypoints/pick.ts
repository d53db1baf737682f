import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { startPicker } from '../components/picker/picker';

// The popup injects this into every frame of a tab.
export default defineUnlistedScript(() => {
  const relay = globalThis.waitlight;
  if (relay?.isConnected() && document.body) startPicker(relay.lifetime);
});
