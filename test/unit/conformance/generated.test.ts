// Drawn runs, through each wire's encoder. `SEEDS=2000` draws more of them.
import { expect, test } from 'vitest';
import { check, SEEDS } from './check.ts';
import { WIRES } from './wires/index.ts';

test.each(Object.keys(WIRES))('%s shows and stores what was drawn', { timeout: 1000 * SEEDS }, (name) => {
  for (let seed = 0; seed < SEEDS; seed++) expect(() => check(name, seed)).not.toThrow();
});
