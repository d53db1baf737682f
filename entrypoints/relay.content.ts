import { defineContentScript } from 'wxt/utils/define-content-script';
import { runRelay } from '../lib/content/relay';
import { LOCAL_HOSTS } from '../lib/model/hosts';
import { watchSubmissions } from '../lib/content/inference/submissions';

export default defineContentScript({
  matches: LOCAL_HOSTS,
  runAt: 'document_start',
  allFrames: true,
  noScriptStartedPostMessage: true,
  main: () => runRelay(watchSubmissions),
});
