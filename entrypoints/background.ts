import browser from 'webextension-polyfill';
import { defineBackground } from 'wxt/utils/define-background';
import { goToNext } from '../lib/background/alerts/shortcut';
import { startAlerts } from '../lib/background/alerts/watch';
import { dropDeadFrames, dropTab, moveTab } from '../lib/background/frames';
import { keepScriptsInStep } from '../lib/background/scripts';
import { startRetention } from '../lib/background/retention';
import { serve } from '../lib/background/serve';
import { startSettling } from '../lib/background/settle';
import { keepEarlierUsers } from '../lib/storage/consent';
import { forgetTabs } from '../lib/storage/history/journals';
import { undoAbandonedImport } from '../lib/storage/history/undo';

export default defineBackground(() => {
  void keepEarlierUsers();
  serve();
  browser.tabs.onRemoved.addListener(dropTab);
  browser.tabs.onReplaced.addListener(moveTab);
  browser.runtime.onStartup.addListener(() => void forgetTabs().catch(() => {}));
  keepScriptsInStep();
  void dropDeadFrames();
  startSettling();
  browser.runtime.onInstalled.addListener(({ reason }) => {
    if (reason === 'install') void browser.tabs.create({ url: '/welcome.html' });
  });
  startAlerts();
  browser.commands.onCommand.addListener(goToNext);
  startRetention();
  undoAbandonedImport().catch(() => {});
});
