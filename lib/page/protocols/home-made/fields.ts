// Home-made agents have no standard field names, so the obvious ones are accepted, in any case and with any separator.
import type { Result } from '../../decoding/facts';

export type Fields = Record<string, unknown>;

/** The value of the first of `names`, which are in lower case without separators, that `fields` has. */
export function field(fields: unknown, names: string): unknown {
  // Every JSON reply on a page comes here, and a list can be long.
  if (typeof fields !== 'object' || !fields || Array.isArray(fields)) return undefined;
  const values = new Map(Object.entries(fields).map(([key, value]) => [key.replace(/[_-]/g, '').toLowerCase(), value]));
  return names.split(' ').reduce<unknown>((found, name) => found ?? values.get(name), undefined);
}

export function word(fields: unknown, names: string): string | undefined {
  const value = field(fields, names);
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

export const toolOf = (fields: unknown): string | undefined => word(fields, 'tool toolname') ?? word(fields, 'name');

export const sessionOf = (fields: unknown): string | undefined =>
  word(fields, 'session sessionid conversationid threadid chatid');

export function msOf(fields: unknown): number | undefined {
  const ms = field(fields, 'ms durationms elapsedms latencyms timems tookms milliseconds duration');
  return typeof ms === 'number' ? ms : undefined;
}

export const FAILED = /^(fail|err)/i;
export const REFUSED = /refus|den(y|ied)|block|reject/i;

/** `undefined` if the fields do not say how a call went. */
export function resultOf(fields: unknown): Result | undefined {
  const said = field(fields, 'ok success succeeded status outcome');
  if (said === false || FAILED.test(String(said)) || field(fields, 'error failed')) return { failed: true };
  if (REFUSED.test(String(said))) return { outcome: 'denied' };
  return said === undefined ? undefined : { failed: false };
}
