import browser from 'webextension-polyfill';
import { keepAlarm, onAlarm } from './alarms';
import { applyRetention } from '../storage/history/retention';
import { readSettings } from '../storage/settings';

const DAILY = 'retention';

/** Applies retention as the background starts, daily, and when the setting changes. */
export function startRetention(): void {
  // A database that will not open is reported when recording meets it.
  const apply = async (): Promise<void> => applyRetention((await readSettings()).retentionDays).catch(() => {});
  onAlarm(DAILY, apply);
  browser.storage.local.onChanged.addListener(({ retentionDays }) => retentionDays && apply());
  void keepAlarm(DAILY, 24 * 60);
  void apply();
}
