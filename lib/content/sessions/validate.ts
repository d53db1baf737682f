// Any script in the page can forge a signal, and a decoder passes on whatever the wire held. Only these fields, of
// these types and forms, get through.
import * as v from 'valibot';
import { LIMITS } from '../../model/limits';
import { keptId, keptModel, keptName, keptSessionId, shownTitle } from '../../model/names';
import type { Addressed } from '../../model/signal';
import { compact } from '../../model/spans';

type Schema<T> = v.GenericSchema<unknown, T>;

const between = (least: number, most: number): Schema<number> =>
  v.pipe(v.number(), v.minValue(least), v.maxValue(most));
const upTo = (most: number): Schema<number> => v.pipe(between(0, most), v.transform(Math.round));
/** A bad optional field is left out, and the fact stands. */
const maybe = <T>(schema: Schema<T>): Schema<T | undefined> => v.fallback(v.optional(schema), undefined);

const id = v.pipe(
  v.union([v.pipe(v.string(), v.nonEmpty()), v.number()]),
  v.transform((value) => keptId(String(value))),
);
const tool = maybe(
  v.pipe(
    v.string(),
    v.nonEmpty(),
    v.transform((name) => keptName(name) ?? 'tool'),
  ),
);
const title = maybe(v.pipe(v.string(), v.transform(shownTitle)));
const model = maybe(v.pipe(v.string(), v.transform(keptModel)));
const flag = maybe(
  v.pipe(
    v.boolean(),
    v.transform((isSet) => isSet || undefined),
  ),
);
const count = maybe(upTo(1e12));
const duration = maybe(upTo(LIMITS.durationMs));
const ending = v.picklist(['completed', 'failed', 'stopped', 'unknown']);
const common = {
  protocol: v.pipe(v.string(), v.regex(/^[a-z][a-z0-9-]{0,31}$/)),
  session: id,
  run: maybe(id),
  local: maybe(id),
  reportedAt: maybe(upTo(1e14)),
  agoMs: duration,
  replayed: flag,
  inferred: flag,
};

const fact = <Type extends string, Fields extends v.ObjectEntries>(
  type: Type,
  fields: Fields,
): v.ObjectSchema<typeof common & { type: v.LiteralSchema<Type, undefined> } & Fields, undefined> =>
  v.object({ ...common, type: v.literal(type), ...fields });

const schema = v.variant('type', [
  fact('phase', { phase: v.picklist(['waiting', 'reasoning', 'output', 'compaction']) }),
  fact('beat', { keepalive: flag }),
  fact('call', { call: id, tool }),
  fact('tool', { call: id, tool, title, after: maybe(id), tentative: flag, awaited: flag }),
  fact('result', {
    call: id,
    outcome: v.picklist(['ok', 'failed', 'denied', 'stopped', 'unknown']),
    tool,
    durationMs: duration,
    batched: flag,
    unchecked: flag,
  }),
  fact('prompt', {}),
  fact('start', { joined: flag, open: maybe(v.pipe(v.array(id), v.maxLength(2 * LIMITS.openCalls))) }),
  fact('retry', { attempt: count }),
  fact('ask', { id, call: maybe(id), tool, question: flag, vague: flag }),
  fact('answer', { id, decision: v.picklist(['granted', 'denied', 'answered']) }),
  fact('end', { outcome: ending }),
  fact('pause', { forMs: upTo(LIMITS.durationMs), outcome: maybe(ending), attempt: count }),
  fact('withdraw', {}),
  fact('lost', {}),
  fact('usage', {
    id: maybe(id),
    input: count,
    output: count,
    cached: count,
    cost: maybe(between(0, 1e6)),
    total: flag,
  }),
  fact('info', { model, parent: maybe(id) }),
  fact('view', {}),
]);

export function validSignal(value: unknown): Addressed | undefined {
  const { success, output } = v.safeParse(schema, value);
  return success ? compact({ ...output, session: keptSessionId(output.protocol, output.session) }) : undefined;
}

export function isNameTooLong({ tool, model }: { tool?: unknown; model?: unknown }): boolean {
  return [tool, model].some((text) => typeof text === 'string' && text.length > LIMITS.name);
}
