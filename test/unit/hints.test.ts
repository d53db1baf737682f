import { expect, test } from 'vitest';
import { Network } from '../../lib/content/inference/network.ts';
import type { Hint } from '../../lib/model/page-events.ts';
import { hintIn } from '../../lib/page/hints/classify.ts';
import { HintReader } from '../../lib/page/hints/reader.ts';

test.each([
  ['data: {"type":"reasoning-delta","payload":{"text":"a"}}', 'reasoning'],
  ['data: {"choices":[{"delta":{"reasoning_content":"a"}}]}', 'reasoning'],
  ['{"parts":[{"text":"a","thought":true}]}', 'reasoning'],
  ['event: thinking data: a', 'reasoning'],
  ['data: {"choices":[{"delta":{"content":"a","reasoning":null,"tool_calls":[]}}]}', ''],
  ['42["event",{"type":"token"}]', 'text'],
  ['{"type":"text","text":"{\\"type\\":\\"tool_call\\"}"}', 'text'],
  ['{"type":"tool-input-delta","toolName":"grep"}', 'data grep'],
  ['{"type":"session.tool.success"}', 'result'],
  ['{"type":"tool-call-input-streaming-end"}', 'data'],
  ['{"type":"tool_end"}', 'result'],
  ['{"type":"tool_use","name":"grep","input":{}}', 'call grep'],
  ['{"type":"tool_use","input":{"name":"Alice"}}', 'call'],
  ['{"type":"tool_use","name":"Look up Alice"}', 'call'],
  ['{"type":"tool","tool":"bash","state":{"status":"running"}}', 'call bash'],
  ['{"type":"tool","tool":"bash","state":{"status":"completed"}}', 'result'],
  ['{"parts":[{"functionResponse":{"name":"grep"}}]}', 'result'],
  ['{"type":"created","tools":[{"type":"function","name":"grep"}]}', ''],
  ['rest of a line","type":"tool_call"}', ''],
])('%s hints at "%s"', (line, expected) => {
  const { kind = '', tool = '' } = hintIn(line);
  expect(`${kind} ${tool}`.trim()).toBe(expected);
});

/** What inference makes of chunks that come `gapMs` apart. */
function heard(chunks: string[], gapMs = 100) {
  let now = 1000;
  const hints: CustomEvent[] = [];
  const post = (hint: Hint) => hints.push({ detail: JSON.stringify(hint), timeStamp: now } as CustomEvent);
  const reader = new HintReader(post, () => now);
  for (const chunk of chunks) {
    now += gapMs;
    reader.read(chunk);
  }
  const network = new Network({ hints, responses: [], startedAt: 0 });
  network.update(performance.now());
  return network;
}
const times = (count: number, ...chunks: string[]): string[] => Array(count).fill(chunks).flat();

test('an event’s name counts for its data, whatever the line ends', () => {
  expect(heard(times(4, 'event: reasoning\r\ndata: {"text":"a"}\r\n\r\n')).phase).toBe('reasoning');
});

test('frames with no telling word go on with the kind before them', () => {
  expect(heard(['{"type":"reasoning"}', ...times(3, '{"delta":"a"}')]).phase).toBe('reasoning');
});

test('a field called text goes on with thoughts that were named once, and is otherwise the answer', () => {
  const pieces = times(12, '{"op":"append","text":"a"}');
  expect([heard(['{"kind":"thinking"}', ...pieces]).phase, heard(pieces).phase]).toEqual(['reasoning', 'output']);
});

test('unmarked frames after thoughts that were each marked are the answer', () => {
  expect(heard([...times(4, '{"type":"thinking"}'), ...times(6, '{"delta":"a"}')]).phase).toBe('output');
});

test('a call that a summary repeats does not begin again', () => {
  const [call, result] = ['call', 'result'].map((type) => `{"type":"tool_${type}","callId":"1"}`);
  expect([heard([call!]).call, heard([call!, result!, call!]).call]).toEqual([expect.anything(), undefined]);
});

test('a call has the name that was given while it was written', () => {
  const frames = ['{"type":"tool.input.started","name":"grep"}', '{"type":"tool.called"}'];
  expect(heard(frames).call).toMatchObject({ name: 'grep' });
});

test('text that does not flow is no answer, and does not end a call', () => {
  const { phase, call } = heard(['{"type":"tool_call"}', ...times(6, '{"text":"a title"}')], 1000);
  expect([phase, call !== undefined]).toEqual([undefined, true]);
});

test('two conversations on one stream give no state', () => {
  const frames = ['a', 'b'].map((id) => `{"type":"reasoning","sessionId":"${id}"}`);
  expect(heard(times(4, ...frames)).phase).toBe('reasoning');
  expect(heard(times(6, ...frames)).phase).toBeUndefined();
});
