import { expect, test } from 'vitest';
import { statusOf } from '../../lib/model/status.ts';
import { play } from '../../lib/replay/replay.ts';
import { readTrace, traceNames } from '../support/traces.ts';

/** Each time that a run comes to be no longer followed, or is followed again. */
function changesIn(name: string): string[] {
  const changes: string[] = [];
  play(readTrace(name), 'page', (tracker) => {
    tracker.resume([]);
    tracker.listen(({ state }) => {
      const isUnheard = statusOf(state).isUnheard;
      if (isUnheard ? changes.at(-1) !== 'left' : changes.at(-1) === 'left') changes.push(isUnheard ? 'left' : 'back');
    });
  });
  return changes;
}

test('a run is no longer followed only where its page left it, and only until the page is back', () => {
  const names = traceNames().filter((name) => /^(librechat|qwen|mastra|dsh|n8n|polled-trace)\//.test(name));
  const found = names.map((name) => [name, changesIn(name)] as const).filter(([, changes]) => changes.length > 0);
  expect(Object.fromEntries(found)).toEqual({
    'librechat/recorded-return': ['left', 'back'],
    'librechat/resume': ['left', 'back'],
    'qwen/leave': ['left'],
    'qwen/return': ['left', 'back'],
  });
});
