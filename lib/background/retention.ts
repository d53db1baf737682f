import browser from 'webextension-polyfill';
import { listSessions } from '../storage/history/read';
import { applyRetention, isShorter } from '../storage/history/retention';
import { believedTime, readClock, saveClock } from '../storage/retention-clock';
import { DEFAULTS, readSettings } from '../storage/settings';
import { keepAlarm, onAlarm } from './alarms';

const DAILY = 'retention';

/** Applies retention as the background starts, daily, and when the user shortens it. */
export function startRetention(): void {
  onAlarm(DAILY, () => apply().catch(ignore));
  browser.storage.local.onChanged.addListener(({ retentionDays: change }) => {
    const [before = DEFAULTS.retentionDays, after = before] = [change?.oldValue, change?.newValue] as number[];
    if (isShorter(after, before)) apply().catch(ignore);
  });
  void keepAlarm(DAILY, 24 * 60);
  listSessions({ limit: 1 })
    .then(([latest]) => apply(latest?.updatedAt))
    .catch(ignore);
}

async function apply(lastActiveAt?: number): Promise<void> {
  const [{ retentionDays }, clock] = await Promise.all([readSettings(), readClock(lastActiveAt)]);
  await saveClock(clock);
  await applyRetention(retentionDays, believedTime(clock, retentionDays));
}

/** A database that will not open is reported when recording meets it. */
function ignore(): void {}
