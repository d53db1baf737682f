import type { Usage } from './signal';

const COUNTS = ['input', 'output', 'cached', 'reasoning', 'cost'] as const;

export const added = (known: Usage, more: Usage): Usage => combined(known, more, (sum, count) => sum + count);

export const largest = (known: Usage | undefined, more: Usage): Usage => combined(known, more, Math.max);

/** Combines two reports of usage, count by count. A count that neither has stays out. */
function combined(known: Usage | undefined, more: Usage, by: (known: number, more: number) => number): Usage {
  const counts = COUNTS.filter((count) => more[count] !== undefined);
  return { ...known, ...Object.fromEntries(counts.map((count) => [count, by(known?.[count] ?? 0, more[count]!)])) };
}

/** The counts that were added to `before`. */
export function less(total: Usage, before: Usage): Usage {
  const counts = COUNTS.filter((count) => total[count] !== undefined);
  return Object.fromEntries(counts.map((count) => [count, Math.max(0, total[count]! - (before[count] ?? 0))]));
}
