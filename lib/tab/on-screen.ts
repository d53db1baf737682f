import { siteOf } from '../sites';
import type { Tracker } from './tracker';

/** The id of the session that the page shows. Navigation changes it without a signal, so ask again when the DOM moves. */
export function sessionOnScreen({ viewed }: Tracker): string | undefined {
  const rule = siteOf(viewed?.protocol)?.sessionIn;
  if (!rule) return viewed?.session;
  const { pathname, search, hash } = location;
  const text = rule.storageKey ? localStorage.getItem(rule.storageKey) : pathname + search + hash;
  return rule.pattern.exec(text ?? '')?.[1];
}
