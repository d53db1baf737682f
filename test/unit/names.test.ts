// What a page sends is stored only if it has the form of a name or an id.
import { expect, test } from 'vitest';
import { keptId, keptName } from '../../lib/model/names.ts';
import { replay } from '../../lib/replay/replay.ts';
import { Net } from './conformance/wire.ts';

test.each(['bash', 'mcp__git__log', 'Harbour:book_berth', '@cf/meta/llama-3.1:8b', 'claude-opus-4@20250514'])(
  '%s is a name',
  (name) => {
    expect(keptName(name)).toBe(name);
  },
);

test.each([
  'Spring renewal, 40k',
  '查询北京明天的天气',
  'ann@example.com',
  'https://example.com/private',
  '4111-1111-1111-1111',
  'sk-abcdefghijklmnopqrstuvwx',
  'x'.repeat(1000),
])('%s is not a name', (name) => {
  expect(keptName(name)).toBeUndefined();
});

test('an id that may be a secret is hashed, the same way each time', () => {
  const token = 'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln';
  expect(keptId(token)).toMatch(/^sha256:[\da-f]{32}$/);
  expect(keptId(keptId(token))).toBe(keptId(token));
  expect(keptId(`${token}2`)).not.toBe(keptId(token));
  expect(keptId('ses_4f2a')).toBe('ses_4f2a');
});

function sessionsFrom(...events: object[]) {
  const net = new Net();
  net.stream('/events?session=SECRET');
  for (const event of events) {
    net.t += 100;
    net.sse(event);
  }
  return replay(net.trace).sessions;
}

test("an ordinary app's event is no step of an agent", () => {
  expect(sessionsFrom({ type: 'proposal', id: 2, name: 'Spring renewal, 40k' })).toEqual([]);
  expect(sessionsFrom({ type: 'proposal', id: 2, name: 'Spring' })).toEqual([]);
});

test("a home-made agent's session is stored without the value of ?session=", () => {
  const sessions = sessionsFrom({ type: 'proposed', id: 2, tool: 'search' }, { type: 'ran', id: 2, ms: 50 });
  expect(sessions).toMatchObject([
    { runs: [{ spans: expect.arrayContaining([expect.objectContaining({ tool: 'search' })]) }] },
  ]);
  expect(JSON.stringify(sessions)).not.toContain('SECRET');
});
