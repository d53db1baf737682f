// What the files must say. test/harnesses/readers.test.ts opens the OTLP and trace files in real readers.
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { chromeTraceOf } from '../../lib/reports/export/chrome-trace.ts';
import { csvOf } from '../../lib/reports/export/csv.ts';
import { familiesOf } from '../../lib/model/family.ts';
import type { Session } from '../../lib/model/timeline.ts';
import { otlpOf } from '../../lib/reports/export/otlp.ts';
import { runsAt } from '../../lib/reports/in-progress.ts';
import { busyRun, call, ORIGIN, phase, richSession, runOf, sessionOf } from '../support/sample-history.ts';
import { HOSTILE, hostileSession, written } from '../support/transfer.ts';

const AT = Date.UTC(2026, 0, 2, 3, 4, 5);
const rowsOf = (csv: string) => parse<Record<string, string>>(csv, { bom: true, columns: true });

test('CSV has a row for each run and span, and leaves an unseen start empty', async () => {
  const rows = rowsOf(await written(csvOf, richSession(AT)));
  expect(rows).toHaveLength(4 + 8 + 11 + 5 + 3);
  expect(rows.filter(({ kind }) => kind === 'run')).toMatchObject([
    { session_id: 'rich', run: '1', started_at: '2026-01-02T03:04:05.000Z', duration_ms: '10000' },
    { session_id: 'rich', run: '2', outcome: 'completed', input_tokens: '18204', output_tokens: '1312' },
    { session_id: 'helper', parent_id: 'rich' },
    { session_id: 'inner', parent_id: 'helper' },
  ]);
  expect(rows.find(({ outcome }) => outcome === 'failed')).toMatchObject({
    tool: 'bash',
    started_at: '2026-01-02T03:14:24.700Z',
    start_ms: '9700',
    duration_ms: '2345',
    input_tokens: '',
  });
  expect(rows.find(({ tool }) => tool === 'lookup')).toMatchObject({
    started_at: '',
    start_ms: '',
    duration_ms: '450',
  });
});

test('no CSV cell is a formula, and other text is untouched', async () => {
  const rows = rowsOf(await written(csvOf, [hostileSession(AT)]));
  expect(rows.slice(2, 7).map(({ tool }) => tool)).toEqual([
    `'${HOSTILE[0]}`,
    HOSTILE[1],
    HOSTILE[2],
    `'${HOSTILE[3]}`,
    HOSTILE[4],
  ]);
  expect(rows.flatMap(Object.values).filter((cell) => /^\s*[=+\-@]/.test(cell))).toEqual([]);
});

test('OTLP has a trace for each run, with subagents inside and the same ids each time', async () => {
  const text = await written(otlpOf, richSession(AT).toReversed());
  expect(await written(otlpOf, richSession(AT))).toBe(text);
  const spans: any[] = JSON.parse(text).resourceSpans[0].scopeSpans[0].spans;
  expect(new Set(spans.map(({ spanId }) => spanId)).size).toBe(31);
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(2);
  const line = (span: any): string[] =>
    span ? [...line(spans.find(({ spanId }) => spanId === span.parentSpanId)), span.name] : [];
  const named = (name: string) => spans.find((span) => span.name === name);
  expect(line(named('execute_tool glob'))).toEqual([...Array(3).fill('invoke_agent'), 'execute_tool glob']);
  expect(spans.filter(({ status }) => status)).toMatchObject([
    { name: 'execute_tool bash', startTimeUnixNano: `${AT + 619_700}000000`, status: { code: 2 } },
  ]);
  const marked = spans.filter(({ attributes }) => attributes.some(({ key }: any) => key.endsWith('start_not_seen')));
  expect(marked).toEqual([named('execute_tool lookup')]);
});

/** The attributes of each span that the conventions name, with its kind. */
async function conventional(sessions: Session[]) {
  const spans: any[] = JSON.parse(await written(otlpOf, sessions)).resourceSpans[0].scopeSpans[0].spans;
  return spans.map(({ kind, attributes }) => ({
    kind,
    ...Object.fromEntries(
      attributes
        .filter(({ key }: any) => !key.startsWith('waitlight.'))
        .map(({ key, value }: any) => [key, Object.values(value)[0]]),
    ),
  }));
}

test('in OTLP, each kind of span has only what the conventions give it', async () => {
  const usage = { inputTokens: 9, outputTokens: 5, cachedTokens: 7, reasoningTokens: 2, model: 'm' };
  const origin = 'https://claude.ai';
  const sessions = [
    sessionOf('s', [runOf(AT, [call('task', 0, 9, { callId: 'c' })], usage)], { origin }),
    sessionOf('helper', [runOf(AT + 1, [], usage)], { origin, parentId: 's' }),
  ];
  const agent = {
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.request.model': 'm',
    'gen_ai.usage.input_tokens': '9',
    'gen_ai.usage.output_tokens': '5',
  };
  expect(await conventional(sessions)).toEqual([
    {
      kind: 3,
      ...agent,
      'gen_ai.conversation.id': 's',
      'gen_ai.provider.name': 'anthropic',
      'gen_ai.usage.cache_read.input_tokens': '7',
      'server.address': 'claude.ai',
      'server.port': '443',
    },
    {
      kind: 1,
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.conversation.id': 's',
      'gen_ai.tool.name': 'task',
      'gen_ai.tool.call.id': 'c',
    },
    { kind: 1, ...agent, 'gen_ai.conversation.id': 'helper' },
  ]);
  expect((await written(otlpOf, sessions)).match(/"waitlight.cached_tokens"/g)).toHaveLength(2);
});

test.each(['openai-chat', 'openai-responses', 'anthropic', 'gemini', 'dsh'])(
  'in OTLP, a server that speaks %s has no known provider',
  async (protocol) => {
    const [span] = await conventional([sessionOf('s', [runOf(AT, [], { model: 'gpt-5' })], { protocol })]);
    expect(span).toMatchObject({ 'server.address': 'localhost' });
    expect(Object.keys(span!)).not.toContain('gen_ai.provider.name');
  },
);

test('in a Chrome trace, overlapping tools have a track each, and an unseen start is marked', async () => {
  const events: any[] = JSON.parse(await written(chromeTraceOf, [richSession(AT)[0]!])).traceEvents;
  const trackOf = ({ tid }: any) => events.find((each) => each.name === 'thread_name' && each.tid === tid).args.name;
  expect(
    events.filter(({ cat }) => cat === 'tool').map((each) => [trackOf(each), each.name, each.ts, each.dur]),
  ).toEqual([
    ['Tools', 'read', 4_600_000, 1_240_000],
    ['Tools', 'bash', 619_700_000, 2_345_000],
    ['Tools', 'task', 623_000_000, 11_000_000],
    ['Tools', 'rm', 634_000_000, 0],
    ['Tools 2', 'grep', 4_610_000, 2_100_000],
    ['Start not seen', 'lookup (start not seen)', 0, 450_000],
  ]);
});

test('sessions that claim each other as parents are each exported once', () => {
  const sessions = Object.entries({ a: 'b', b: 'a', c: 'c', d: 'gone' }).map(([id, parentId]) =>
    sessionOf(id, [busyRun(AT, 1)], { parentId }),
  );
  expect(familiesOf(sessions).map((family) => family.map(({ id }) => id))).toEqual([['d'], ['a', 'b'], ['c']]);
});

test('each format has the reasoning tokens, and marks an upper bound', async () => {
  const spans = [call('read', 0, 5, { timing: undefined, batched: true })];
  const sessions = [sessionOf('s', [runOf(AT, spans, { outputTokens: 90, reasoningTokens: 61 })])];
  expect(rowsOf(await written(csvOf, sessions))).toMatchObject([
    { reasoning_tokens: '61' },
    { reasoning_tokens: '', batched: 'true' },
  ]);
  const [otlp, trace] = [await written(otlpOf, sessions), await written(chromeTraceOf, sessions)];
  expect(otlp).toContain('"waitlight.reasoning_tokens","value":{"intValue":"61"}');
  expect(otlp).toContain('waitlight.batched');
  expect(trace).toContain('"reasoningTokens":61');
  expect(trace).toContain('read (upper bound)');
});

test('each format has a question, compaction, rough times, cache and cost by their own names', async () => {
  const spans = [
    phase('approval', 0, 5, { question: true }),
    phase('compaction', 5, 5),
    call('a', 10, 5, { unchecked: true }),
  ];
  const sessions = [sessionOf('s', [runOf(AT, spans, { rough: true, cachedTokens: 7, cost: 0.25 })])];
  expect(rowsOf(await written(csvOf, sessions))).toMatchObject([
    { kind: 'run', rough: 'true', cached_tokens: '7', cost_usd: '0.25' },
    { kind: 'question', cost_usd: '' },
    { kind: 'compaction' },
    { kind: 'tool', unchecked: 'true' },
  ]);
  const [otlp, trace] = [await written(otlpOf, sessions), await written(chromeTraceOf, sessions)];
  expect(otlp + trace).not.toContain('approval');
  for (const text of ['"name":"question"', '"name":"compaction"', 'rough', 'unchecked', ':0.25']) {
    expect([otlp, trace]).toEqual([expect.stringContaining(text), expect.stringContaining(text)]);
  }
});

describe('a run that has been in one call for 45 s', () => {
  const stored = runOf(AT, [phase('waiting', 0, 2000), call('deploy', 2000, 0, { open: true, outcome: undefined })], {
    outcome: 'running',
  });
  const exported = (state: string) => {
    const tab: any = { origin: ORIGIN, sessions: [{ id: 's', startedAt: AT, status: { state } }] };
    return [sessionOf('s', [runsAt([tab], AT + 47_000)({ origin: ORIGIN, id: 's' }, stored)])];
  };

  test('is exported as it stands, and as not ended', async () => {
    const sessions = exported('tool');
    expect(rowsOf(await written(csvOf, sessions)).map((row) => `${row.duration_ms} ${row.open}`)).toEqual([
      '47000 true',
      '2000 ',
      '45000 true',
    ]);
    expect(JSON.parse(await written(chromeTraceOf, sessions)).traceEvents).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ name: 'Run 1 (not ended)', dur: 47e6 }),
        expect.objectContaining({ name: 'deploy (not ended)', dur: 45e6 }),
      ]),
    );
    expect(JSON.parse(await written(otlpOf, sessions)).resourceSpans[0].scopeSpans[0].spans[0]).toMatchObject({
      endTimeUnixNano: `${AT + 47_000}000000`,
      attributes: expect.arrayContaining([{ key: 'waitlight.open', value: { boolValue: true } }]),
    });
  });

  test('does not grow once its tab has lost contact', () => {
    expect(exported('disconnected')[0]!.runs).toEqual([stored]);
  });
});
