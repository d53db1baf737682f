/**
 * Keeps at least the latest `most` entries. It forgets many at once, since the search for the oldest passes over every
 * one that was deleted before.
 */
export function trim<Key>(entries: Set<Key> | Map<Key, unknown>, most: number): void {
  if (entries.size <= most * 1.05) return;
  for (const key of entries.keys().take(entries.size - most)) entries.delete(key);
}
