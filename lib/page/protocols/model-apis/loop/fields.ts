// Tables with a row for each field of a maker's published type. A missing row fails the type check.
import * as say from '../../../decoding/facts';
import type { Counts, Facts } from '../../../decoding/facts';
import { read, type Row } from '../../../decoding/table';

export type FieldsOf<Part, More extends unknown[]> = Record<keyof Part, Row<Part, More>>;

/** Reads the fields that a part has, in the table's order. A part with none of them is unknown. */
export function readFields<More extends unknown[]>(
  table: Parameters<typeof read<More>>[0],
  part: Record<string, unknown>,
  ...more: More
): Facts {
  const known = Object.keys(table).filter((field) => part[field]);
  if (known.length === 0) return Object.keys(part).map((field) => !!part[field] && say.unknown(field));
  return known.map((field) => read(table, field, part, ...more));
}

type Count = Exclude<keyof Counts, 'id'>;

/** The counts that each field of a usage report adds to. */
export type UsageTable<Usage> = { [Field in keyof Usage]-?: Count[] | UsageTable<NonNullable<Usage[Field]>> };

export function countsOf(table: object, usage: unknown, counts: Counts = {}): Counts {
  for (const [field, row] of Object.entries(table)) {
    const value = (usage as Record<string, unknown> | undefined)?.[field];
    if (!Array.isArray(row)) countsOf(row, value, counts);
    else if (typeof value === 'number')
      for (const count of row as Count[]) counts[count] = (counts[count] ?? 0) + value;
  }
  return counts;
}

/** What OpenRouter, Perplexity and xAI add to a usage report. */
export interface Priced {
  cost?: number | { total_cost?: number };
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number };
  cost_in_usd_ticks?: number;
}

const TICKS_IN_DOLLAR = 1e10;

export function costOf({ cost, is_byok, cost_details, cost_in_usd_ticks: ticks }: Priced): number | undefined {
  if (typeof cost !== 'number') return cost?.total_cost ?? (ticks ? ticks / TICKS_IN_DOLLAR : undefined);
  // With the user's own key, `cost` is only the router's fee.
  return cost + ((is_byok || cost === 0 ? cost_details?.upstream_inference_cost : 0) ?? 0);
}
