import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { createInference } from '../lib/content/inference/inference';

// The background injects this into a frame whose runs the decoders may not be able to follow.
export default defineUnlistedScript(() => {
  const relay = globalThis.waitlight;
  if (relay?.isConnected()) relay.inference ??= createInference(relay);
});
