import { defineContentScript } from 'wxt/utils/define-content-script';
import { runRelay } from '../lib/bridge/relay';
import { LOCAL_HOSTS } from '../lib/hosts';
import { armInference } from '../lib/inference/arm';

export default defineContentScript({
  matches: LOCAL_HOSTS,
  runAt: 'document_start',
  allFrames: true,
  noScriptStartedPostMessage: true,
  main: () => runRelay(armInference),
});
