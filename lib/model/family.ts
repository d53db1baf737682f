// Sessions and their subagents. A page can claim any parents, even in a circle, so no session is visited twice.

interface Related {
  id: string;
  parentId?: string;
  /** Ids are unique only within an origin. */
  origin?: string;
}

/** Yields `root` and then its subagents at every depth. A session's children are asked for after it is yielded. */
export function* walkFamily<T extends Related>(root: T, childrenOf: (parent: T) => Iterable<T>): Generator<T> {
  const family = new Map([[root.id, root]]);
  for (const member of family.values()) {
    yield member;
    for (const child of childrenOf(member)) if (!family.has(child.id)) family.set(child.id, child);
  }
}

/** `root`, followed by its subagents among `sessions`, each after its parent. */
export function familyOf<T extends Related>(root: T, sessions: T[]): T[] {
  return [
    ...walkFamily(root, ({ id, origin }) => sessions.filter((each) => each.parentId === id && each.origin === origin)),
  ];
}

/** Every session once, in the family of its topmost ancestor. In a circle of parents, the first listed is the top. */
export function familiesOf<T extends Related>(sessions: T[]): T[][] {
  const keyOf = ({ origin, id }: Related): string => `${origin} ${id}`;
  const parentKey = ({ origin, parentId }: Related): string => (parentId ? keyOf({ origin, id: parentId }) : '');
  const keys = new Set(sessions.map(keyOf));
  const children = Map.groupBy(sessions, parentKey);
  const left = new Set(sessions);
  const takeChildren = (parent: T): T[] => children.get(keyOf(parent))?.filter((child) => left.delete(child)) ?? [];
  return [...sessions.filter((session) => !keys.has(parentKey(session))), ...sessions].flatMap((root) =>
    left.delete(root) ? [[...walkFamily(root, takeChildren)]] : [],
  );
}

/** The sessions that lists show inside another. One whose parent has gone is listed itself, and is not among them. */
export function subagentsAmong<T extends Related>(sessions: T[]): T[] {
  return familiesOf(sessions).flatMap((family) => family.slice(1));
}

/** A subagent's run is a part of its parent's, so wherever runs are counted, those of subagents are counted apart. */
export interface RunCount {
  own: number;
  bySubagents: number;
}

export function countRuns<T extends Related>(sessions: T[], runsOf: (session: T) => number): RunCount {
  const total = (some: T[]): number => some.reduce((sum, session) => sum + runsOf(session), 0);
  const bySubagents = total(subagentsAmong(sessions));
  return { own: total(sessions) - bySubagents, bySubagents };
}
