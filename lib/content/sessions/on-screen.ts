import { DESCRIPTORS } from '../../page/protocols/descriptors';
import type { Tracker } from './tracker';

/** What other tabs have written to `localStorage`, which says what is on their screens and not on this one. */
const foreign = new Map<string | null, string | null>();
/** The latest prompt since which the address has named a session. Until then, it is a new chat's. */
let addressed: Tracker['prompted'];

export function noteForeignWrite({ key, newValue }: StorageEvent): void {
  foreign.set(key, newValue);
}

/** The id of the session that the page shows. Navigation changes it without a signal, so ask again when the DOM moves. */
export function sessionOnScreen({ viewed, prompted }: Tracker): string | undefined {
  const rule = DESCRIPTORS[viewed?.protocol ?? '']?.sessionIn;
  if (!rule) return viewed?.session;
  const { pathname, search, hash } = location;
  const { storageKey } = rule;
  const text = storageKey ? localStorage.getItem(storageKey) : pathname + search + hash;
  if (storageKey && text === foreign.get(storageKey)) return viewed?.session;
  const named = rule.pattern.exec(text ?? '')?.[1];
  if (named) addressed = prompted;
  return named ?? (rule.namedLate && prompted !== addressed ? prompted?.session : undefined);
}
