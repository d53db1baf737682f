import type { Run, Session, Span } from '../../lib/model/timeline.ts';

export const span = (kind: Span['kind'], startMs: number, durationMs: number): Span => ({ kind, startMs, durationMs });

export function call(
  tool: string,
  startMs: number | undefined,
  durationMs: number,
  outcome: Span['outcome'] = 'ok',
): Span {
  const isTimed = outcome !== 'denied' && outcome !== 'unknown';
  return { kind: 'tool', tool, startMs, durationMs, outcome, ...(isTimed && { timing: 'reported' }) };
}

export function run(startedAt: number, durationMs: number, spans: Span[], more: Partial<Run> = {}): Run {
  return { startedAt, durationMs, outcome: 'completed', model: 'deepseek-chat', spans, ...more };
}

/** A session with each kind of thing that a timeline can hold, and its subagent. Its last run ends before `now`. */
export function sampleSessions(origin: string, now = Date.now()): Session[] {
  const at = now - 600_000;
  const runs = [
    run(at, 5200, [span('waiting', 0, 5000), span('output', 5000, 200), call('lookup', undefined, 3100)], {
      joined: true,
    }),
    run(
      at + 100_000,
      95_000,
      [
        span('waiting', 0, 3000),
        span('retry', 3000, 9000),
        span('reasoning', 12_000, 14_000),
        call('task', 26_000, 50_000),
        span('approval', 76_000, 6000),
        call('rm', 82_000, 0, 'denied'),
        call('deploy', 82_000, 13_000, 'unknown'),
      ],
      { outcome: 'unknown' },
    ),
    run(at + 300_000, 41_000, [
      span('waiting', 0, 800),
      span('reasoning', 800, 1700),
      span('call', 2500, 500),
      span('approval', 3000, 9000),
      call('bash', 12_000, 28_000),
      call('read', 12_000, 38),
      call('web_fetch', 12_010, 11_400, 'failed'),
      span('output', 40_000, 1000),
    ]),
  ];
  const delegated = run(at + 127_000, 48_000, [
    span('reasoning', 0, 9000),
    call('grep', 9000, 30_000),
    span('output', 39_000, 9000),
  ]);
  return [
    { id: 'sample', origin, protocol: 'ai-sdk', runs },
    { id: 'sample-subagent', parentId: 'sample', origin, protocol: 'ai-sdk', runs: [delegated] },
  ];
}
