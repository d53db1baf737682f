// A harness often names a session after the user has left it. That title is read from the harness's own list.
import browser from 'webextension-polyfill';
import type { SessionList } from '../../model/descriptor';
import { LIMITS } from '../../model/limits';
import type { Presence } from '../../model/presence';
import { DESCRIPTORS } from '../../page/protocols/descriptors';
import { sessionKey } from '../../storage/history/database';
import { readPresences } from '../../storage/presences';
import { addTitles, readTitles } from '../../storage/titles';
import { readMemory } from '../alerts/memory';
import { inTurn } from '../queue';

/** A title comes with no signal, and watching a list would cost its page more than a few looks do. */
const LOOK_EVERY_MS = 2000;
/** Qwen Code can take about 20 s to show a title in its list. */
const LOOKS = 20;

let looksLeft = 0;

/** Looks at the lists for a while. */
export function readListsSoon(presences: Presence[]): void {
  if (!presences.some(listedIn)) return;
  if (looksLeft === 0) setTimeout(look, LOOK_EVERY_MS);
  looksLeft = LOOKS;
}

async function look(): Promise<void> {
  if (--looksLeft > 0) setTimeout(look, LOOK_EVERY_MS);
  for (const presence of await readPresences()) readList(presence).catch(() => {});
}

/** A frame's list, and the sessions to look for in it. */
function listedIn({ sessions, onScreen, isAsleep, isCrashed }: Presence): [SessionList, string[]] | undefined {
  const left = sessions.filter(({ id, parentId }) => id !== onScreen && parentId === undefined);
  const list = left.map(({ protocol }) => DESCRIPTORS[protocol]?.sessionList).find(Boolean);
  return list && !isAsleep && !isCrashed ? [list, left.map(({ id }) => id)] : undefined;
}

async function readList(presence: Presence): Promise<void> {
  const { tabId, frameId, origin } = presence;
  const [list, ids] = listedIn(presence) ?? [];
  if (!list || !ids) return;
  // React's keys can be seen only from the page's own world, where the answer may be anything.
  const target = { tabId, frameIds: [frameId] };
  const [answer] = await browser.scripting.executeScript({
    target,
    world: 'MAIN',
    func: titlesInPage,
    args: [origin, list, ids],
  });
  await inTurn(async () => {
    const [known, memory] = await Promise.all([readTitles(), readMemory()]);
    const changed = ids.flatMap((id, index): [string, string][] => {
      const [key, found] = [sessionKey({ origin, id }), (answer?.result as unknown[] | undefined)?.[index]];
      const text = typeof found === 'string' && found.trim().slice(0, LIMITS.name);
      return text && text !== known.get(key)?.text && !memory[key]?.deletedAt ? [[key, text]] : [];
    });
    if (changed.length > 0) await addTitles(changed);
  });
}

/** Runs in the page, so it can use nothing from outside itself. */
function titlesInPage(origin: string, { entry, title }: SessionList, ids: string[]): (string | undefined)[] {
  // The frame may have gone on to another site.
  if (location.origin !== origin) return [];
  const entries = [...document.querySelectorAll(entry)].map((element) => {
    type Fiber = { key: string | null; return?: Fiber };
    let fiber = Object.entries(element).find(([name]) => name.startsWith('__reactFiber'))?.[1] as Fiber | undefined;
    while (fiber?.key === null) fiber = fiber.return;
    return { element, names: [fiber?.key ?? '', ...[...element.attributes].map(({ value }) => value)] };
  });
  const entryOf = (id: string): Element | undefined =>
    entries.find(({ names }) => names.some((name) => name.endsWith(id)))?.element;
  return ids.map((id) => entryOf(id)?.querySelector(title)?.textContent);
}
