import { useEffect, useState } from 'preact/hooks';
import browser from 'webextension-polyfill';

/** The shortcut's keys. They are empty if another extension had them first, or the user took them away. */
export function useShortcut(): string | undefined {
  const [keys, setKeys] = useState<string>();
  useEffect(() => {
    const refresh = (): void =>
      void browser.commands.getAll().then((all) => setKeys(all.find(({ name }) => name === 'next')?.shortcut ?? ''));
    addEventListener('focus', refresh);
    refresh();
    return () => removeEventListener('focus', refresh);
  }, []);
  return keys;
}

export function openShortcutSettings(): Promise<unknown> {
  return import.meta.env.FIREFOX
    ? browser.commands.openShortcutSettings()
    : browser.tabs.create({ url: 'chrome://extensions/shortcuts' });
}
