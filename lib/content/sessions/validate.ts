// Any script in the page can forge a signal, and a decoder passes on whatever the wire held. Only these fields, of
// these types and lengths, get through.
import * as v from 'valibot';
import { LIMITS } from '../../model/limits';
import type { Addressed } from '../../model/signal';
import { compact } from '../../model/spans';

const clipped = (length: number): v.GenericSchema<unknown, string> =>
  v.pipe(
    v.union([v.string(), v.number()]),
    v.transform((value) => String(value).slice(0, length).toWellFormed()),
    v.nonEmpty(),
  );
const upTo = (most: number): v.GenericSchema<unknown, number> =>
  v.pipe(v.number(), v.minValue(0), v.maxValue(most), v.transform(Math.round));
/** A bad optional field is left out, and the fact stands. */
const maybe = <T>(schema: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T | undefined> =>
  v.fallback(v.optional(schema), undefined);

const id = clipped(LIMITS.id);
const name = clipped(LIMITS.name);
const flag = maybe(v.boolean());
const count = maybe(upTo(1e12));
const duration = maybe(upTo(LIMITS.durationMs));
const ending = v.picklist(['completed', 'failed', 'stopped', 'unknown']);
const common = {
  protocol: v.pipe(v.string(), v.regex(/^[a-z][a-z0-9-]{0,31}$/)),
  session: id,
  run: maybe(id),
  reportedAt: maybe(upTo(1e14)),
  replayed: flag,
};

const fact = <Type extends string, Fields extends v.ObjectEntries>(
  type: Type,
  fields: Fields,
): v.ObjectSchema<typeof common & { type: v.LiteralSchema<Type, undefined> } & Fields, undefined> =>
  v.object({ ...common, type: v.literal(type), ...fields });

const schema = v.variant('type', [
  fact('prompt', { id: maybe(id), agoMs: duration, queued: flag }),
  fact('start', { joined: flag, backdated: flag }),
  fact('phase', { phase: v.picklist(['waiting', 'reasoning', 'output']) }),
  fact('retry', { attempt: count }),
  fact('call', { call: id, tool: name }),
  fact('tool', { call: id, tool: maybe(name) }),
  fact('result', {
    call: id,
    outcome: v.picklist(['ok', 'failed', 'denied', 'stopped', 'unknown']),
    tool: maybe(name),
    durationMs: duration,
    batched: flag,
  }),
  fact('ask', { id, call: maybe(id), tool: maybe(name) }),
  fact('answer', { id, decision: v.picklist(['granted', 'denied', 'answered']) }),
  fact('end', { outcome: ending }),
  fact('pause', { forMs: upTo(LIMITS.durationMs), outcome: maybe(ending), attempt: count }),
  fact('withdraw', {}),
  fact('lost', {}),
  fact('beat', { keepalive: flag }),
  fact('usage', { id: maybe(id), input: count, output: count, total: flag }),
  fact('info', { model: maybe(name), parent: maybe(id) }),
  fact('view', {}),
]);

export function validSignal(value: unknown): Addressed | undefined {
  const { success, output } = v.safeParse(schema, value);
  return success ? compact(output) : undefined;
}

export function isNameClipped({ tool, model }: { tool?: unknown; model?: unknown }): boolean {
  return [tool, model].some((text) => typeof text === 'string' && text.length > LIMITS.name);
}
