import type { HTTPResponse } from 'puppeteer-core';
import { expect } from 'vitest';
import type { Bench } from './checks/bench.ts';
import { cutOff, newChat } from './checks/limits.ts';
import { withGlobal } from './checks/page-setting.ts';
import { SCENARIOS } from './checks/scenarios.ts';
import { checkHarness } from './checks/suite.ts';
import { chainlit } from './drivers/chainlit.ts';

async function longPolling(bench: Bench) {
  await withGlobal(bench, 'transports', ['polling'], async () => {
    const hasToken = async (poll: HTTPResponse) => /polling/.test(poll.url()) && /stream_token/.test(await poll.text());
    const [poll] = await Promise.all([bench.page.waitForResponse(hasToken), SCENARIOS.tool(bench)]);
    expect(poll.ok()).toBe(true);
  });
}

checkHarness(chainlit, {
  protocol: 'chainlit',
  // An app shows a tool's step only once it runs.
  standIns: { call: 'waiting' },
  pace: { isHeavy: true },
  scenarios: [
    'plain',
    'tool',
    'parallel',
    'failure',
    'approval',
    'denial',
    'question',
    'error',
    'stop',
    'interruption',
    'death',
  ],
  more: { cutOff, newChat, longPolling },
});
