// What a page sends is stored only if it has the form of a name or an id.
import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { keptId, keptModel, keptName, keptTitle } from '../../lib/model/names.ts';
import { replay } from '../../lib/replay/replay.ts';
import { Net } from './conformance/wire.ts';

const HASH = /^sha256:[\da-f]{32}$/;
const KEYS = [
  `AIza${'Sy'.repeat(17)}A`,
  `hf_${'aB'.repeat(17)}`,
  'sk-abcdefghijklmnopqrstuvwx',
  `sk-${'0a1b'.repeat(8)}`,
  'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln',
  'x7Kq2'.repeat(8),
];
const UUID = '6748ab93-e960-4098-8db6-e055008a9b7c';

describe('an id', () => {
  test.each([
    UUID,
    `session_${UUID}/agent-0`,
    `agent:main:dashboard:${UUID}`,
    'agent:main:main',
    'ses_d50aed63fffelslkchnnpcvjxb',
    'ses_4f2a',
    'toolu_01A09q90qw90lq917835lq9',
    'call_1#2',
    '507f1f77bcf86cd799439011',
    'page-kzqwrtypsdf',
    'page-k3j2h4g5f6d-openai-chat',
    '~page-k3j2h4g5f6d.12',
    'inferred-3',
    'default',
    'conv1',
    '42',
  ])('%s is kept', (id) => {
    expect(keptId(id)).toBe(id);
  });

  test.each([
    'agent:main:whatsapp:direct:+15555550123',
    'agent:main:telegram:direct:alice',
    'agent:main:15555550123',
    '15555550123',
    'user15555550123',
    '555-555-0123',
    '4111111111111111',
    '1985-03-02',
    'ann@example.com',
    'ann.lee',
    'https://example.com/chat?token=abc',
    'how-do-i-treat-my-depression',
    `how-do-i-treat-my-depression-${UUID}`,
    'HowDoITreatMyDepression',
    'Top10ways2treatDepression',
    'page-about-my-divorce',
    'divorce-chat',
    'Tax questions',
    '税务问题',
    '1-'.repeat(200),
    ...KEYS,
  ])('%s is hashed, and only once', (id) => {
    expect(keptId(id)).toMatch(HASH);
    expect(keptId(keptId(id))).toBe(keptId(id));
  });

  test('has the hash that releases have stored', () => {
    expect(keptId('Tax questions')).toBe(
      `sha256:${createHash('sha256').update('Tax questions').digest('hex').slice(0, 32)}`,
    );
  });
});

describe("a developer's name", () => {
  test.each([
    'bash',
    'Web Search',
    '搜索',
    'búsqueda',
    'खोज/पढ़ें',
    '$web_search',
    '🔍 Read / write',
    'Harbour:book_berth',
    'github/create_issue',
    'browser.open',
    'hf_hub_download',
    'sk_learn_train_classifier',
    'text_editor_20250124',
    `mcp__${UUID}__search`,
    'getUserAccountDetailsV2FromTheBillingServer',
  ])('%s is kept', (name) => {
    expect(keptName(name)).toBe(name);
  });

  test.each([
    'read:/home/alice/taxes.txt',
    'cat ~/notes',
    'C:\\Users\\alice',
    'clients/acme/merger.docx',
    'Mail ann@example.com',
    'https://example.com/private',
    'example.com/private',
    'ping 192.168.1.20',
    'Call +15555550123',
    'Call 555-555-0123',
    '4111 1111 1111 1111',
    'two\nlines',
    ' ',
    'x'.repeat(121),
    ...KEYS,
  ])('%s is not', (name) => {
    expect(keptName(name)).toBeUndefined();
  });
});

test.each([
  ...[
    '@cf/meta/llama-3.1:8b',
    'claude-opus-4@20250514',
    'accounts/fireworks/models/llama-v3p1-8b',
    'openai/gpt-4.1-2025-04-14',
    'ep-20240612090709-hzjz5',
    'GPT-4o mini',
    '通义千问',
  ].map((name) => [name, name]),
  ['hosted_vllm//home/bob/acme-merger/model', 'model'],
  ['C:\\Users\\bob\\llama.gguf', 'llama.gguf'],
  ['bob/models/llama.gguf', 'llama.gguf'],
  ['arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.amazon.nova', 'us.amazon.nova'],
  ['https://acme.example/bob', undefined],
  ...KEYS.map((key) => [key, undefined]),
])('the model %s is stored as %s', (name, kept) => {
  expect(keptModel(name!)).toBe(kept);
});

test('a free title is stored only if it is one word of ASCII that could be a name', () => {
  const titles = ['web_search', 'Web Search', '查询北京明天的天气', 'read:/etc/hosts', ...KEYS];
  expect(titles.filter(keptTitle)).toEqual(['web_search']);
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

test.each([
  [{ type: 'proposed', tool: 'Web Search' }, 'Web Search'],
  [{ type: 'tool_proposed', name: 'Web Search' }, 'Web Search'],
  [{ type: 'proposal', name: 'Spring renewal' }, 'tool'],
])('the step %j is stored as %s', (step, tool) => {
  const [session] = sessionsFrom({ ...step, id: 2 }, { type: 'ran', id: 2, ms: 50 });
  expect(session!.runs[0]!.spans.find(({ kind }) => kind === 'tool')).toMatchObject({ tool });
});
