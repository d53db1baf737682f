import type { Usage } from './signal';

const COUNTS = ['input', 'output', 'cached', 'cost'] as const;

/** Combines two reports of usage, count by count. A count that neither has stays out. */
export function combined(known: Usage | undefined, more: Usage, by: (known: number, more: number) => number): Usage {
  const counts = COUNTS.filter((count) => more[count] !== undefined);
  return { ...known, ...Object.fromEntries(counts.map((count) => [count, by(known?.[count] ?? 0, more[count]!)])) };
}
