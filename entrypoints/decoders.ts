import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { EVENTS } from '../lib/model/page-events';
import { PROTOCOLS } from '../lib/page/protocols';
import type { Host, Router } from '../lib/page/network/connection';
import { createRouter } from '../lib/page/run-writer/router';

// The background injects this into a page's own world when the page's traffic looks like an agent's.
export default defineUnlistedScript(() => {
  const detail = (host: Host): Router => createRouter(PROTOCOLS, host);
  dispatchEvent(new CustomEvent(EVENTS.decoders, { detail }));
});
