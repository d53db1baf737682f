// OTLP/JSON, by OpenTelemetry's conventions for GenAI agents. What they have no word for is under `waitlight.`.
import { sessionKey } from '../../storage/history/database';
import { familiesOf } from '../../model/family';
import type { Run, Span } from '../../model/timeline';
import { kindOf, nestedRuns, type NestedRun, type Place } from './nest';
import { commas, type Pieces, type Source } from './source';

type Attributes = Record<string, string | number | boolean | undefined>;

interface Ids {
  traceId: string;
  spanId: string;
  parentSpanId?: string;
}

const KIND = { internal: 1, client: 3 };
const STATUS_ERROR = 2;
/** The one attribute that is not a whole number. */
const COST = 'waitlight.cost_usd';

/**
 * The conventions' names for those who host an agent on a site of their own. Anywhere else the provider is not known:
 * any server may speak OpenAI's protocol, or serve a model of any name.
 */
const PROVIDERS = new Map([
  ['chatgpt.com', 'openai'],
  ['claude.ai', 'anthropic'],
  ['chat.deepseek.com', 'deepseek'],
]);

/** One trace for each run, with its steps and its subagents' runs inside. */
export async function* otlpOf(source: Source): Pieces {
  const comma = commas();
  yield '{"resourceSpans":[';
  for (const [protocol, families] of Map.groupBy(familiesOf(source.sessions), ([root]) => root!.protocol)) {
    const resource = JSON.stringify({ attributes: keyValues({ 'service.name': protocol }) });
    yield `${comma()}{"resource":${resource},"scopeSpans":[{"scope":{"name":"waitlight"},"spans":[`;
    const spanComma = commas();
    for await (const nested of nestedRuns({ ...source, sessions: families.flat() })) {
      yield spanComma() + JSON.stringify(spansOf(nested, await idsOf(nested))).slice(1, -1);
    }
    yield ']}]}';
  }
  yield ']}\n';
}

async function idsOf(place: Place): Promise<Ids> {
  const [digest, host] = await Promise.all([digestOf(place), place.host && idsOf(place.host)]);
  return { traceId: host?.traceId ?? digest.slice(0, 32), spanId: digest.slice(32, 48), parentSpanId: host?.spanId };
}

/** Ids come from what identifies a run, so exporting it again gives the same ones. */
async function digestOf({ session, startedAt }: Place): Promise<string> {
  const identity = new TextEncoder().encode(`${sessionKey(session)} ${startedAt}`);
  const bytes = new Uint8Array(await crypto.subtle.digest('SHA-256', identity));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

function spansOf({ session, run }: NestedRun, ids: Ids): object[] {
  const isInternal = ids.parentSpanId !== undefined;
  const agent = {
    ...ids,
    name: 'invoke_agent',
    kind: isInternal ? KIND.internal : KIND.client,
    ...body(run.startedAt, run, {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.conversation.id': session.id,
      'gen_ai.request.model': run.model,
      'gen_ai.usage.input_tokens': run.inputTokens,
      'gen_ai.usage.output_tokens': run.outputTokens,
      ...(!isInternal && clientAttributes(session.origin, run)),
      'waitlight.kind': 'run',
      'waitlight.session.parent_id': session.parentId,
      'waitlight.session.name': session.name,
      'waitlight.session.title': session.title,
      'waitlight.joined': run.joined,
      'waitlight.inferred': run.inferred,
      'waitlight.rough': run.rough,
      'waitlight.open': run.outcome === 'running' || undefined,
      'waitlight.run.id': run.id,
      'waitlight.cached_tokens': run.cachedTokens,
      'waitlight.reasoning_tokens': run.reasoningTokens,
      [COST]: run.cost,
    }),
  };
  const steps = run.spans.map((span, index) => ({
    traceId: ids.traceId,
    spanId: BigInt.asUintN(64, BigInt(`0x${ids.spanId}`) + BigInt(index + 1))
      .toString(16)
      .padStart(16, '0'),
    parentSpanId: ids.spanId,
    name: [span.kind === 'tool' ? 'execute_tool' : kindOf(span), span.tool].filter(Boolean).join(' '),
    kind: KIND.internal,
    ...body(run.startedAt + (span.startMs ?? 0), span, {
      ...(span.kind === 'tool' && { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.conversation.id': session.id }),
      'gen_ai.tool.name': span.tool,
      'gen_ai.tool.call.id': span.callId,
      'waitlight.kind': kindOf(span),
      'waitlight.timing': span.timing,
      'waitlight.attempt': span.attempt,
      'waitlight.batched': span.batched,
      'waitlight.unchecked': span.unchecked,
      'waitlight.open': span.open,
      // OTLP has no span without a start, so it borrows its run's and says so.
      'waitlight.start_not_seen': span.startMs === undefined || undefined,
    }),
  }));
  return [agent, ...steps];
}

/** What the conventions put on the span of a remote agent, and not on that of one which runs inside another. */
function clientAttributes(origin: string, { cachedTokens }: Run): Attributes {
  const { hostname, port, protocol } = new URL(origin);
  return {
    'gen_ai.provider.name': PROVIDERS.get(hostname),
    'gen_ai.usage.cache_read.input_tokens': cachedTokens,
    'server.address': hostname.replace(/^\[|\]$/g, ''),
    'server.port': Number(port) || (protocol === 'https:' ? 443 : 80),
  };
}

function body(startedAt: number, { durationMs, outcome }: Run | Span, attributes: Attributes): object {
  const nanoseconds = (ms: number): string => String(BigInt(Math.round(ms * 1000)) * 1000n);
  const isError = outcome === 'failed';
  return {
    startTimeUnixNano: nanoseconds(startedAt),
    endTimeUnixNano: nanoseconds(startedAt + durationMs),
    attributes: keyValues({ ...attributes, 'waitlight.outcome': outcome, ...(isError && { 'error.type': '_OTHER' }) }),
    ...(isError && { status: { code: STATUS_ERROR } }),
  };
}

function keyValues(attributes: Attributes): object[] {
  return Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => {
      if (key === COST) return { key, value: { doubleValue: value } };
      if (typeof value === 'number') return { key, value: { intValue: String(value) } };
      return { key, value: typeof value === 'boolean' ? { boolValue: value } : { stringValue: value } };
    });
}
