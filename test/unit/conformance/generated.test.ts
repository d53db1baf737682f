// Drawn runs, through each wire's encoder. `SEEDS=500` draws more of them.
import { expect, test } from 'vitest';
import { check, seedsOf } from './check.ts';
import { WIRES } from './wires/index.ts';

/** Seeds beyond the usual ones, each of which once found a fault. */
test.each([
  ['dsh', 391],
  ['qwen', 292],
  ['ai-sdk-4', 61],
  ['ai-sdk, regenerating under one id', 230],
  ['opencode', 1147],
  ['opencode-2', 548],
  ['openclaw', 491],
  ['openclaw', 534],
  ['openclaw', 696],
  ['mastra', 239],
  ['cloudcli', 167],
  ['ai-sdk', 203],
  ['ai-sdk, with no message ids', 367],
  ['openclaw', 762],
  ['ag-ui', 246],
  ['kimi', 242],
  ['opencode-2', 430],
  ['opencode-2', 1374],
  ['qwen', 1473],
  ['gemini', 1284],
  ['status-board', 461],
  ['mastra', 463],
  ["ai-sdk, the page's tools", 1498],
])('%s is right on seed %i', (name, seed) => expect(check(name, seed)).toBeUndefined());

/** Known faults, one of each kind. Each needs several oddities in one run, so the usual seeds draw none. */
test.fails.each([
  ['ai-sdk', 1977, 'an approval is deleted, and a reloaded page does not know which call it then grants'],
  ['ai-sdk', 443, 'a page is reloaded after a pause, and cannot count the uses of an id'],
  ['ai-sdk', 1390, "a reloaded page takes a provider's call for an earlier one with its id that got no result"],
  ['ai-sdk, with no message ids', 1676, 'nothing names the run that a reloaded page continues'],
  ['mastra', 962, 'a reload beside a second tab counts some tokens twice'],
  ['chainlit', 520, "the server's clock is set back between two results, while an approval is open"],
])('%s is right on seed %i, where %s', (name, seed) => expect(check(name, seed)).toBeUndefined());

test.each(Object.keys(WIRES))('%s shows and stores what was drawn', { timeout: 600_000 }, (name) => {
  expect.hasAssertions();
  for (let seed = 0; seed < seedsOf(name); seed++) expect(check(name, seed)).toBeUndefined();
});
