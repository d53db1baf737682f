import { expect, test } from 'vitest';
import { play } from '../../lib/replay/replay.ts';
import { traceOf } from '../support/traces.ts';

test("an ordinary app's socket at the same path is not claimed", () => {
  const trace = traceOf([
    { event: 'open', conn: 1, via: 'websocket', method: 'GET', url: 'ws://localhost/sockets/events/42' },
    { event: 'data', conn: 1, text: { kind: 'joined', timestamp: '2027-01-01T00:00:00' } },
    { event: 'send', conn: 1, text: { role: 'user', content: 'Hello' } },
  ]);
  expect(play(trace)).toMatchObject({ signals: [], notices: [{ notice: 'match' }] });
});
