// Made-up sessions with the shapes that real ones have, for the tests and pictures of the views.
import { inOrder, type Run, type Session, type Span, type SpanKind } from '../../lib/model/timeline.ts';

export const ORIGIN = 'http://localhost:3080';

export const phase = (kind: SpanKind, startMs: number, durationMs: number, more: Partial<Span> = {}): Span => ({
  kind,
  startMs,
  durationMs,
  ...more,
});

export const call = (tool: string, startMs: number, durationMs: number, more: Partial<Span> = {}): Span =>
  phase('tool', startMs, durationMs, { tool, outcome: 'ok', timing: 'reported', ...more });

/** A completed run that ends with its last span. */
export function runOf(startedAt: number, spans: Span[], more: Partial<Run> = {}): Run {
  const durationMs = spans.reduce((end, span) => Math.max(end, (span.startMs ?? 0) + span.durationMs), 0);
  return { startedAt, durationMs, outcome: 'completed', model: 'deepseek-chat', spans: inOrder(spans), ...more };
}

export function sessionOf(id: string, runs: Run[], more: Partial<Session> = {}): Session {
  return { id, origin: ORIGIN, protocol: 'ai-sdk', runs, ...more };
}

/** Two runs ten minutes apart, with every kind of span, and a subagent that has one of its own. */
export function richSession(at: number): Session[] {
  const second = at + 610_000;
  const first = runOf(at, [
    phase('waiting', 0, 820),
    phase('reasoning', 820, 3400),
    phase('call', 4220, 380, { tool: 'read' }),
    call('read', 4600, 1240),
    call('grep', 4610, 2100),
    phase('waiting', 6710, 690),
    phase('output', 7400, 2600),
    call('lookup', 0, 450, { startMs: undefined }),
  ]);
  const last = runOf(
    second,
    [
      phase('waiting', 0, 600),
      phase('retry', 600, 2000, { attempt: 1 }),
      phase('reasoning', 2600, 4100),
      phase('call', 6700, 500, { tool: 'bash' }),
      phase('approval', 7200, 2500, { tool: 'bash', timing: 'observed' }),
      call('bash', 9700, 2345, { outcome: 'failed', callId: 'call_7f3a' }),
      phase('waiting', 12_045, 955),
      call('task', 13_000, 11_000),
      call('rm', 24_000, 0, { outcome: 'denied', timing: undefined }),
      phase('waiting', 24_000, 700),
      phase('output', 24_700, 3300),
    ],
    { inputTokens: 18_204, outputTokens: 1312 },
  );
  const helper = runOf(second + 13_100, [
    phase('waiting', 0, 900),
    phase('approval', 900, 1500, { tool: 'webfetch', timing: 'observed' }),
    call('webfetch', 2400, 3200),
    call('task', 5600, 4000),
    phase('output', 9600, 1200),
  ]);
  const inner = runOf(second + 18_800, [phase('waiting', 0, 700), call('glob', 700, 2100), phase('output', 2800, 900)]);
  return [
    sessionOf('rich', [first, last], { name: 'Fix the flaky checkout test' }),
    sessionOf('helper', [helper], { parentId: 'rich' }),
    sessionOf('inner', [inner], { parentId: 'helper' }),
  ];
}

const TOOLS = { read: 40, bash: 2600, grep: 180, edit: 70, webfetch: 1300, write: 55 };

/** A run of `calls` tool calls, with a wait before each. The same `seed` gives the same run. */
export function busyRun(startedAt: number, calls: number, seed = 1, more: Partial<Run> = {}): Run {
  const random = () => (seed = (seed * 48_271 + 12_345) % 2_147_483_647) / 2_147_483_647;
  const spans: Span[] = [];
  let at = 0;
  for (let index = 0; index < calls; index++) {
    const [tool, usual] = Object.entries(TOOLS)[Math.floor(random() * 600) % 6]!;
    const [waitMs, toolMs] = [700, usual].map((ms) => Math.round(ms * (0.4 + random() + 3 * random() ** 8))) as [
      number,
      number,
    ];
    const outcome = random() < usual / 30_000 ? 'failed' : 'ok';
    spans.push(phase('waiting', at, waitMs), call(tool, at + waitMs, toolMs, { outcome, callId: `call_${index}` }));
    at += waitMs + toolMs;
  }
  return runOf(startedAt, [...spans, phase('output', at, 1500)], more);
}
