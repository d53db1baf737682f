import { defineUnlistedScript } from 'wxt/utils/define-unlisted-script';
import { EVENTS } from '../lib/model/page-events';
import { PROTOCOLS } from '../lib/page/protocols';
import type { Host, Router } from '../lib/page/network/connection';
import { createDecoders } from '../lib/page/decoding/last-resort';

// The background injects this into a page's own world when the page's traffic looks like an agent's.
export default defineUnlistedScript(() => {
  function detail(host: Host): Router {
    const router = createDecoders(PROTOCOLS, host, {
      address: () => location.href,
      stored: (key) => localStorage.getItem(key) ?? undefined,
    });
    // The site, or recording, may have been off until now.
    addEventListener(EVENTS.power, router.restate);
    return router;
  }
  dispatchEvent(new CustomEvent(EVENTS.decoders, { detail }));
});
