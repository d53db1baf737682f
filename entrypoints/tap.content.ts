import { defineContentScript } from 'wxt/utils/define-content-script';
import { LOCAL_HOSTS } from '../lib/hosts';
import { installTap } from '../lib/tap/install';

export default defineContentScript({
  matches: LOCAL_HOSTS,
  runAt: 'document_start',
  allFrames: true,
  world: 'MAIN',
  main: installTap,
});
