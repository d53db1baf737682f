// The timeline format, as a file must have it. The checks are plain functions: a backup has millions of spans, and a
// schema library takes longer over each than the database takes to store it.
import { LIMITS } from '../../model/limits';
import { inOrder, SPAN_KINDS, type Run, type SessionSummary, type Span } from '../../model/timeline';

type Expectation =
  | 'object'
  | 'list'
  | 'id'
  | 'name'
  | 'origin'
  | 'protocol'
  | 'time'
  | 'duration'
  | 'count'
  | 'amount'
  | 'flag'
  | 'choice';

/** A value that the format does not allow. */
export class Mismatch extends Error {
  /** The keys that lead to it, from what was being checked. */
  readonly path: (string | number)[] = [];
  constructor(
    readonly value: unknown,
    readonly expected: Expectation,
    readonly detail: string | number = '',
  ) {
    super(expected);
  }
}

/** Gives the value to store, or throws a `Mismatch`. */
type Check<T> = (value: unknown) => T;

/** The year 2200. A sum of a time and two durations is still a date, and fits OTLP's nanoseconds. */
const LATEST_MS = 7_258_118_400_000;
const LONGEST_MS = 1e12;

/** Checks the value that was found under `key`. */
export function at<T>(key: string | number, check: Check<T>, value: unknown): T {
  try {
    return check(value);
  } catch (error) {
    if (error instanceof Mismatch) error.path.unshift(key);
    throw error;
  }
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function rule<T>(expected: Expectation, isRight: (value: unknown) => boolean, detail?: string | number): Check<T> {
  return (value) => {
    if (isRight(value)) return value as T;
    throw new Mismatch(value, expected, detail);
  };
}

const upTo = (expected: Expectation, most: number): Check<number> =>
  rule(expected, (value) => typeof value === 'number' && value >= 0 && value <= most);
const text = (expected: 'id' | 'name'): Check<string> =>
  rule(
    expected,
    (value) => typeof value === 'string' && value !== '' && value.length <= LIMITS[expected],
    LIMITS[expected],
  );
const oneOf = <T extends string>(choices: readonly T[]): Check<T> =>
  rule('choice', (value) => choices.includes(value as T), choices.map((choice) => `"${choice}"`).join(', '));

/** Other programs write `null`, or no text, for what they do not have. */
function maybe<T>(check: Check<T>): Check<T | undefined> {
  return (value) => (value === undefined || value === null || value === '' ? undefined : check(value));
}

const object = rule<Record<string, unknown>>('object', isObject);
export const list = rule<unknown[]>('list', Array.isArray);

/** Fields that are not named here are left out. The type demands a check for every field of the format. */
function record<T>(fields: { [Key in keyof Required<T>]: Check<T[Key]> }): Check<T> {
  const checks = Object.entries<Check<unknown>>(fields);
  return (value) => {
    const found = object(value);
    const kept: Record<string, unknown> = {};
    for (const [key, check] of checks) {
      const field = at(key, check, found[key]);
      if (field !== undefined) kept[key] = field;
    }
    return kept as T;
  };
}

const [id, name] = [text('id'), text('name')];
const duration = upTo('duration', LONGEST_MS);
const count = maybe(rule<number>('count', (value) => Number.isSafeInteger(value) && (value as number) >= 0));
const flag = maybe(rule<boolean>('flag', (value) => typeof value === 'boolean'));
const address = rule<string>(
  'origin',
  (value) => typeof value === 'string' && /^https?:$/.test(URL.parse(value)?.protocol ?? ''),
);

const span = record<Span>({
  kind: oneOf(SPAN_KINDS),
  startMs: maybe(duration),
  durationMs: duration,
  tool: maybe(name),
  callId: maybe(id),
  outcome: maybe(oneOf(['ok', 'failed', 'denied', 'stopped', 'unknown'])),
  timing: maybe(oneOf(['reported', 'observed'])),
  batched: flag,
  unchecked: flag,
  question: flag,
  attempt: count,
  open: flag,
});

export const checkRun = record<Run>({
  id: maybe(id),
  startedAt: upTo('time', LATEST_MS),
  durationMs: duration,
  outcome: oneOf(['running', 'completed', 'failed', 'stopped', 'unknown']),
  model: maybe(name),
  inputTokens: count,
  outputTokens: count,
  cachedTokens: count,
  reasoningTokens: count,
  cost: maybe(upTo('amount', Number.MAX_SAFE_INTEGER)),
  joined: flag,
  rough: flag,
  inferred: flag,
  spans: (value) => inOrder(list(value).map((each, index) => at(index, span, each))),
});

const summary = record<SessionSummary>({
  id,
  origin: (value) => new URL(address(value)).origin,
  protocol: rule('protocol', (value) => typeof value === 'string' && /^[a-z][a-z0-9-]{0,31}$/.test(value)),
  parentId: maybe(id),
  name: maybe(name),
  title: maybe(name),
});

/** All of a session but what is in its list of runs. */
export function checkSession(value: unknown): SessionSummary {
  const session = summary(value);
  at('runs', list, object(value).runs);
  return session;
}
