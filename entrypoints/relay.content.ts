import { defineContentScript } from 'wxt/utils/define-content-script';
import { runRelay } from '../lib/content/relay';
import { LOCAL_HOSTS } from '../lib/model/hosts';
import { armInference } from '../lib/content/inference/arm';

export default defineContentScript({
  matches: LOCAL_HOSTS,
  runAt: 'document_start',
  allFrames: true,
  noScriptStartedPostMessage: true,
  main: () => runRelay(armInference),
});
