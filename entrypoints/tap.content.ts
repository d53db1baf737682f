import { defineContentScript } from 'wxt/utils/define-content-script';
import { LOCAL_HOSTS } from '../lib/model/hosts';
import { installTap } from '../lib/page/network/install';

export default defineContentScript({
  matches: LOCAL_HOSTS,
  runAt: 'document_start',
  allFrames: true,
  world: 'MAIN',
  main: installTap,
});
