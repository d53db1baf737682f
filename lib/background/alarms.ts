import browser from 'webextension-polyfill';

/** Makes sure that a repeating alarm exists, without putting it off. Alarms may not survive a restart. */
export async function keepAlarm(name: string, periodInMinutes: number): Promise<void> {
  if (!(await browser.alarms.get(name))) await browser.alarms.create(name, { periodInMinutes });
}

export function onAlarm(name: string, listener: () => unknown): void {
  browser.alarms.onAlarm.addListener((alarm) => void (alarm.name === name && listener()));
}
