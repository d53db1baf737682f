// A trace is JSON Lines: a header, then what a page sent and received. `docs/formats.md` has the format.
import * as v from 'valibot';

const header = v.object({ startedAt: v.pipe(v.number(), v.minValue(0)) });
const at = { t: v.pipe(v.number(), v.finite()) };
const on = { ...at, conn: v.union([v.string(), v.number()]) };
const headers = v.optional(v.record(v.string(), v.string()));

const line = v.variant('event', [
  v.object({
    ...on,
    event: v.literal('open'),
    via: v.picklist(['fetch', 'xhr', 'websocket', 'eventsource', 'datachannel', 'event']),
    url: v.string(),
    method: v.optional(v.string(), 'GET'),
    headers,
  }),
  v.object({ ...on, event: v.picklist(['send', 'data']), text: v.string(), name: v.optional(v.string()) }),
  v.object({ ...on, event: v.literal('head'), status: v.number(), type: v.nullish(v.string()), headers }),
  v.object({
    ...on,
    event: v.picklist(['close', 'error']),
    status: v.optional(v.number()),
    name: v.optional(v.string()),
  }),
  v.object({ ...at, event: v.literal('navigate'), url: v.pipe(v.string(), v.url()) }),
  v.object({ ...at, event: v.literal('storage'), key: v.nullish(v.string()), value: v.nullish(v.string()) }),
]);

const SHAPE = 'A trace is JSON Lines, with one whole object on each line.';

export type TraceLine = v.InferOutput<typeof line> & { number: number };

export interface Trace {
  startedAt: number;
  lines: TraceLine[];
}

export class TraceError extends Error {
  constructor(number: number, fault: string) {
    super(`line ${number}: ${fault}`);
  }
}

export function parseTrace(text: string): Trace {
  const [first, ...rest] = text
    .split(/\r\n?|\n/)
    .map((source, index) => ({ source: source.trim(), number: index + 1 }))
    .filter(({ source }) => source)
    .map(({ source, number }) => ({ value: parseObject(source, number), number }));
  if (!first) throw new TraceError(1, 'the trace is empty');
  return {
    startedAt: check(header, first.value, first.number).startedAt,
    lines: rest
      // These say what really happened, for tests to compare with. A page cannot see them.
      .filter(({ value }) => !('truth' in value))
      .map(({ value, number }) => ({ ...check(line, value, number), number })),
  };
}

function parseObject(source: string, number: number): object {
  let value: unknown;
  try {
    value = JSON.parse(source);
  } catch {
    throw new TraceError(number, source.includes('\0') ? 'not UTF-8 text' : `not valid JSON. ${SHAPE}`);
  }
  if (typeof value !== 'object' || !value || Array.isArray(value))
    throw new TraceError(number, `not a JSON object. ${SHAPE}`);
  return value;
}

function check<Schema extends v.GenericSchema>(schema: Schema, value: object, number: number): v.InferOutput<Schema> {
  const result = v.safeParse(schema, value);
  if (result.success) return result.output;
  const [issue] = result.issues;
  const expected = issue.expected?.replace(/[()]/g, '');
  const fault =
    issue.input === undefined
      ? 'is missing'
      : `is wrong (${expected ? `${issue.received}, expected ${expected}` : issue.message})`;
  throw new TraceError(number, `"${v.getDotPath(issue)}" ${fault}`);
}
