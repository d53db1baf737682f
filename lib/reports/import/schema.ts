// The timeline format, as a file must have it. Each check's message is the key of what it expects.
import * as v from 'valibot';
import { LIMITS } from '../../model/limits';
import { compact } from '../../model/spans';
import { inOrder, SPAN_KINDS, type Session } from '../../model/timeline';

export type Expectation =
  'object' | 'list' | 'id' | 'name' | 'origin' | 'protocol' | 'time' | 'duration' | 'count' | 'flag' | 'choice';

type Schema<T> = v.GenericSchema<unknown, T>;

/** The year 2200. A sum of a time and two durations is still a date, and fits OTLP's nanoseconds. */
const LATEST_MS = 7_258_118_400_000;
const LONGEST_MS = 1e12;

const check = <T>(expected: Expectation, isRight: (value: unknown) => boolean): Schema<T> =>
  v.custom<T>(isRight, expected);
const upTo = (expected: Expectation, most: number): Schema<number> =>
  check(expected, (value) => typeof value === 'number' && value >= 0 && value <= most);
const text = (expected: 'id' | 'name'): Schema<string> =>
  check(expected, (value) => typeof value === 'string' && value !== '' && value.length <= LIMITS[expected]);
/** Other programs write `null`, or no text, for what they do not have. */
const maybe = <T>(schema: Schema<T>): v.OptionalSchema<Schema<T | undefined>, undefined> =>
  v.optional(
    v.pipe(
      v.unknown(),
      v.transform((value) => (value === null || value === '' ? undefined : value)),
      v.optional(schema),
    ),
  );
/** Fields that are not named here are left out. */
const record = <Fields extends v.ObjectEntries>(
  fields: Fields,
): Schema<v.InferOutput<v.ObjectSchema<Fields, undefined>>> => v.pipe(v.object(fields, 'object'), v.transform(compact));
const list = <T>(item: Schema<T>): Schema<T[]> => v.array(item, 'list');

const [id, name] = [text('id'), text('name')];
const duration = upTo('duration', LONGEST_MS);
const count = check<number>('count', (value) => Number.isSafeInteger(value) && (value as number) >= 0);
const flag = v.boolean('flag');
const origin = v.pipe(
  check<string>('origin', (value) => typeof value === 'string' && /^https?:$/.test(URL.parse(value)?.protocol ?? '')),
  v.transform((address) => new URL(address).origin),
);

const span = record({
  kind: v.picklist(SPAN_KINDS, 'choice'),
  startMs: maybe(duration),
  durationMs: duration,
  tool: maybe(name),
  callId: maybe(id),
  outcome: maybe(v.picklist(['ok', 'failed', 'denied', 'stopped', 'unknown'], 'choice')),
  timing: maybe(v.picklist(['reported', 'observed'], 'choice')),
  batched: maybe(flag),
  unchecked: maybe(flag),
  question: maybe(flag),
  attempt: maybe(count),
  open: maybe(flag),
});

const run = record({
  id: maybe(id),
  startedAt: upTo('time', LATEST_MS),
  durationMs: duration,
  outcome: v.picklist(['running', 'completed', 'failed', 'stopped', 'unknown'], 'choice'),
  model: maybe(name),
  inputTokens: maybe(count),
  outputTokens: maybe(count),
  cachedTokens: maybe(count),
  cost: maybe(upTo('count', Number.MAX_SAFE_INTEGER)),
  joined: maybe(flag),
  rough: maybe(flag),
  inferred: maybe(flag),
  spans: v.pipe(list(span), v.transform(inOrder)),
});

const session = record({
  id,
  origin,
  protocol: check<string>('protocol', (value) => typeof value === 'string' && /^[a-z][a-z0-9-]{0,31}$/.test(value)),
  parentId: maybe(id),
  name: maybe(name),
  title: maybe(name),
  runs: list(run),
});

export const TIMELINE: Schema<{ sessions: Session[] }> = record({ sessions: list(session) });
