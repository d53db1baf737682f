import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { EVENTS } from '../lib/bridge/channel';
import { PROTOCOLS } from '../lib/protocols';
import type { Host, Router } from '../lib/tap/connection';
import { createRouter } from '../lib/tap/router';

// The background injects this into a page's own world when its tap has caught the scent of an agent.
export default defineUnlistedScript(() => {
  const detail = (host: Host): Router => createRouter(PROTOCOLS, host);
  dispatchEvent(new CustomEvent(EVENTS.decoders, { detail }));
});
