// Which session a page is showing. A protocol's `sessionIn` says where to look: in the address, or in `localStorage`.
import { keptId } from '../../model/names';
import { DESCRIPTORS } from '../../page/protocols/descriptors';
import type { Tracker } from '../../model/fold/tracker';

/**
 * The latest value that another tab wrote to each `localStorage` key. A site's tabs share that storage, so such a value
 * names the session on the other tab's screen, not on ours.
 */
const writtenByOtherTabs = new Map<string | null, string | null>();
/** The latest prompt after which we have found a session's id in the page. */
let promptWithId: Tracker['prompted'];
/** Every signal and every tick of the clock asks for the same id, and hashing it is slow. */
let latest: { id?: string; kept?: string } = {};

export function noteOtherTabsWrite({ key, newValue }: StorageEvent): void {
  writtenByOtherTabs.set(key, newValue);
}

/** The id of the session on screen. The user can move to another with no signal, so do not keep the answer. */
export function sessionOnScreen({ viewed, prompted }: Tracker): string | undefined {
  const rule = DESCRIPTORS[viewed?.protocol ?? '']?.sessionIn;
  if (!rule) return viewed?.session;
  const { pathname, search, hash } = location;
  const { storageKey } = rule;
  const text = storageKey ? localStorage.getItem(storageKey) : pathname + search + hash;
  if (storageKey && text === writtenByOtherTabs.get(storageKey)) return viewed?.session;
  const id = rule.pattern.exec(text ?? '')?.[1];
  if (id) {
    promptWithId = prompted;
    if (id !== latest.id) latest = { id, kept: keptId(storageKey ? id : decoded(id)) };
    return latest.kept;
  }
  // Some sites put a new chat's id in the address only after its first reply. Until then, the chat that was prompted is
  // on screen. Once an id has appeared, an address without one means that the user has left the chat.
  return rule.namedLate && prompted !== promptWithId ? prompted?.session : undefined;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
