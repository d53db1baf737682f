import { expect } from 'vitest';
import type { Bench } from './checks/bench.ts';
import { cutOff, newChat } from './checks/limits.ts';
import { SCENARIOS } from './checks/scenarios.ts';
import { checkHarness } from './checks/suite.ts';
import { chainlit } from './drivers/chainlit.ts';

async function longPolling(bench: Bench) {
  const { page, harness } = bench;
  // The page reads the server's `transports` setting from this global.
  const { identifier } = await page.evaluateOnNewDocument(
    `Object.defineProperty(window, 'transports', { get: () => ['polling'], set() {} })`,
  );
  await harness.open(page);
  await page.removeScriptToEvaluateOnNewDocument(identifier);
  const polled = page.waitForResponse(
    async (poll) => /polling/.test(poll.url()) && /stream_token/.test(await poll.text()),
  );
  await SCENARIOS.tool(bench);
  expect((await polled).ok()).toBe(true);
  await harness.open(page);
}

checkHarness(chainlit, {
  protocol: 'chainlit',
  // An app shows a tool's step only once it runs.
  standIns: { call: 'waiting' },
  scenarios: ['plain', 'tool', 'parallel', 'failure', 'approval', 'denial', 'question', 'error', 'stop', 'death'],
  more: { cutOff, newChat, longPolling },
});
