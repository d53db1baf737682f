// Most wires are a list of typed events, and most decoders a table with a row for each type.
import type { Loose } from '../../model/json';
import { unknown, type Facts } from './facts';
import { guess } from './guess';

/** What an event gives: the same facts each time, or a function of it and of whatever else the table is read with. */
export type Row<Event, More extends unknown[] = []> = Facts | ((event: Loose<Event>, ...more: More) => Facts);

/** A key that ends with `*` stands for every type that begins so. */
export type Table<Event, More extends unknown[] = []> = Record<string, Row<Event, More>>;

/** A table with a row for each member of a maker's published union, by its `Key`. A missing row fails the type check. */
export type TableOf<Union, Key extends keyof Union, More extends unknown[] = []> = {
  [Each in Union as Each[Key] & string]: Row<Each, More>;
};

/** The row of an event that says nothing of a run. */
export const IGNORED: Facts = [];

/** Such rows for these types, which are apart by spaces. */
export const ignored = (types: string): Record<string, Facts> =>
  Object.fromEntries(types.split(/\s+/).map((type) => [type, IGNORED]));

/** The facts that a table gives for an event. A type with no row is counted as unknown. */
export function read<More extends unknown[]>(
  table: Record<string, Facts | ((event: never, ...more: More) => Facts)>,
  type: string | undefined = '',
  event?: unknown,
  ...more: More
): Facts {
  const isPrefix = (key: string): boolean => key.endsWith('*') && String(type).startsWith(key.slice(0, -1));
  const key = Object.hasOwn(table, type) ? type : Object.keys(table).find(isPrefix);
  const row = key === undefined ? [unknown(type), guess(type, event)] : table[key];
  return typeof row === 'function' ? row((event ?? {}) as never, ...more) : row;
}
