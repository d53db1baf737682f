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
/** A fact with a broken id must not pass for one with none, which would pair by name. */
const callId = v.optional(
  v.union([
    id,
    v.pipe(
      v.union([v.null(), v.literal('')]),
      v.transform(() => undefined),
    ),
  ]),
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
const either = maybe(v.boolean());
const count = maybe(upTo(1e12));
const duration = maybe(upTo(LIMITS.durationMs));
const ending = v.picklist(['completed', 'failed', 'stopped', 'unknown', 'aborted', 'calls', 'continues', 'yields']);
const phase = v.picklist(['waiting', 'reasoning', 'output', 'compaction']);
const stage = maybe(v.picklist(['writing', 'written', 'held', 'running']));
const call = { call: callId, tool, runBy: maybe(v.picklist(['page', 'provider'])), resultOptional: either };
const ask = { call: callId, tool, question: either, vague: flag, all: flag, guessed: flag };
const listOf = <T>(item: Schema<T>): Schema<T[]> => v.pipe(v.array(item), v.maxLength(LIMITS.openCalls));
const common = {
  protocol: v.pipe(v.string(), v.regex(/^[a-z][a-z0-9-]{0,31}$/)),
  session: v.optional(id),
  run: maybe(id),
  reply: maybe(id),
  reportedAt: maybe(upTo(1e14)),
  agoMs: duration,
  replayed: flag,
  rewinds: flag,
  snapshot: flag,
  ofPrompt: flag,
  inferred: flag,
};

const fact = <Type extends string, Fields extends v.ObjectEntries>(
  type: Type,
  fields: Fields,
): v.ObjectSchema<typeof common & { type: v.LiteralSchema<Type, undefined> } & Fields, undefined> =>
  v.object({ ...common, type: v.literal(type), ...fields });

const schema = v.variant('type', [
  fact('phase', { phase }),
  fact('call', call),
  fact('tool', { ...call, title, tentative: flag, paused: flag, all: flag }),
  fact('result', {
    call: callId,
    outcome: v.picklist(['ok', 'failed', 'denied', 'stopped', 'unknown']),
    tool,
    durationMs: duration,
    bound: maybe(v.picklist(['batch', 'order', 'always'])),
    unchecked: flag,
  }),
  fact('retry', { attempt: count }),
  fact('ask', { ...ask, id: maybe(id), fromTool: flag }),
  fact('answer', {
    id: maybe(id),
    call: callId,
    vague: flag,
    guessed: flag,
    decision: v.picklist(['granted', 'denied', 'answered']),
  }),
  fact('start', { joined: flag }),
  fact('rename', { to: id }),
  fact('finish', { ending, waitMs: duration, attempt: count }),
  fact('close', {
    how: v.picklist(['ended', 'aborted', 'failed', 'timeout', 'unfollowed']),
    ending: maybe(ending),
    rejoined: flag,
  }),
  fact('end', { ending }),
  fact('lost', { left: flag, unheard: flag }),
  fact('back', { goesOn: flag }),
  fact('state', {
    ageMs: upTo(1e14),
    joined: flag,
    reopened: flag,
    phase: maybe(phase),
    calls: listOf(v.object({ ...call, id, stage, isRunning: flag, tentative: flag })),
    asks: listOf(v.object({ ...ask, id, ids: listOf(id) })),
  }),
  fact('usage', {
    scope: v.picklist(['request', 'run', 'session']),
    id: maybe(id),
    input: count,
    output: count,
    cached: count,
    reasoning: count,
    cost: maybe(between(0, 1e6)),
  }),
  fact('info', { model, parent: maybe(id) }),
  v.object({
    ...common,
    type: v.picklist([
      'prompt',
      'resume',
      'name',
      'withdraw',
      'stop',
      'activity',
      'keepalive',
      'unknown',
      'view',
      'summarised',
    ]),
  }),
]);

export function validSignal(value: unknown): Addressed | undefined {
  const { success, output } = v.safeParse(schema, value);
  if (!success) return undefined;
  const session = output.session && keptSessionId(output.protocol, output.session);
  return compact({ ...output, session }) as Addressed;
}

export function isNameTooLong({ tool, model }: { tool?: unknown; model?: unknown }): boolean {
  return [tool, model].some((text) => typeof text === 'string' && text.length > LIMITS.name);
}
