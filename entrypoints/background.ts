import browser from 'webextension-polyfill';
import { defineBackground } from 'wxt/utils/define-background';
import { startAlerts } from '../lib/alerts/watch';
import { dropDeadFrames, dropTab } from '../lib/background/frames';
import { keepScriptsInStep } from '../lib/background/scripts';
import { startRetention } from '../lib/background/retention';
import { serve } from '../lib/background/serve';

export default defineBackground(() => {
  browser.runtime.onMessage.addListener(serve);
  browser.tabs.onRemoved.addListener(dropTab);
  browser.storage.local.onChanged.addListener(({ paused }) => paused && dropDeadFrames());
  // Having a listener is what makes the browser start this script with it.
  browser.runtime.onStartup.addListener(() => {});
  keepScriptsInStep();
  void dropDeadFrames();
  browser.runtime.onInstalled.addListener(({ reason }) => {
    if (reason === 'install') void browser.tabs.create({ url: '/welcome.html' });
  });
  startAlerts();
  startRetention();
});
