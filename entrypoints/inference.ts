import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { createInference } from '../lib/content/inference/follow';

// The background injects this into a frame where the user has sent what may be a prompt, and no decoder has the page.
export default defineUnlistedScript(() => {
  const relay = globalThis.waitlight;
  if (relay?.isConnected()) relay.infer ??= createInference(relay);
});
