// The title that each session had on screen. They are in `storage.session`: never on disk, and gone with the browser.
import { storage } from 'wxt/utils/storage';
import type { Title } from '../model/presence';

/** Far more sessions than anyone opens between two starts of a browser. Past it, the oldest titles go. */
const MOST_TITLES = 2000;
/** A narrow list shows about this many characters of a title. */
const VISIBLE_LENGTH = 24;

/** By session key, the oldest first. */
type Stored = [key: string, text: string][];

const stored = storage.defineItem<Stored>('session:titles', { fallback: [] });

export async function readTitles(): Promise<Map<string, Title>> {
  const all = await stored.getValue();
  const startOf = (text: string): string => text.slice(0, VISIBLE_LENGTH).toLowerCase();
  const alike = Map.groupBy(all, ([, text]) => startOf(text));
  return new Map(all.map(([key, text]) => [key, { text, isShared: alike.get(startOf(text))!.length > 1 }]));
}

export async function addTitles(titles: Stored): Promise<void> {
  await stored.setValue([...new Map([...(await stored.getValue()), ...titles])].slice(-MOST_TITLES));
}

export async function removeTitles(isRemoved: (key: string) => boolean): Promise<void> {
  await stored.setValue((await stored.getValue()).filter(([key]) => !isRemoved(key)));
}

/** Calls `listener` now and after each change. Returns the way to stop. */
export function watchTitles(listener: (titles: Map<string, Title>) => void): () => void {
  const refresh = (): void => void readTitles().then(listener);
  refresh();
  return stored.watch(refresh);
}
