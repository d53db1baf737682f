// Drawn runs, through each wire's encoder. `SEEDS=500` draws more of them.
import { expect, test } from 'vitest';
import { check, seedsOf } from './check.ts';
import { WIRES } from './wires/index.ts';

test.each(Object.keys(WIRES))('%s shows and stores what was drawn', { timeout: 600_000 }, (name) => {
  expect.hasAssertions();
  for (let seed = 0; seed < seedsOf(name); seed++) expect(check(name, seed)).toBeUndefined();
});
