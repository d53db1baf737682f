// The browser as the oracle: seeded sequences of operations on a response, with the extension and without it.
// To search further: SEED=7 SEQUENCES=1000 BROWSERS=chromium,firefox npx vitest run invisible -t sequences
import * as fc from 'fast-check';
import type { Page } from 'puppeteer-core';
import type { BrowserName } from '../../support/browser.ts';
import { OPERATIONS, READINGS, type Operation, type Sequence } from './operations.ts';

const AT_ONCE = 50;
const PAUSES_MS = [20, 60, 200, 600, 2000];

const oneOf = (table: object) =>
  fc.tuple(fc.constantFrom(...Object.keys(table)), fc.constantFrom(0, 0, 1, 2)) as fc.Arbitrary<Operation>;
const step = fc.oneof(
  fc.constantFrom('send', 'send', 'end', 'break'),
  fc.array(oneOf(OPERATIONS), { minLength: 1, maxLength: 2 }),
  fc.array(oneOf({ clone: 0, tee: 0, byobReader: 0, abort: 0 }), { minLength: 1, maxLength: 1 }),
  fc.array(oneOf(READINGS), { minLength: 1, maxLength: 1 }),
);
const sequence = fc
  .record<Sequence>({
    kind: fc.constantFrom('agent', 'agent', 'events', 'json'),
    steps: fc.array(step, { minLength: 3, maxLength: 7 }),
  })
  // Whether one read reaches the end of a body depends on how it was cut into chunks, which the browser does not repeat.
  .filter(({ steps }) => !/end.*readAnd/.test(String(steps)))
  // A known difference: JSON is taken over when its `body` is first touched, so what has arrived is a microtask late.
  .map(({ kind, steps }): Sequence => ({
    kind,
    steps: kind === 'json' && /break|readAnd/.test(String(steps)) ? [[['body', 0]], ...steps] : steps,
  }));

/** Sequences that once gave a difference. */
const KNOWN: Sequence['steps'][] = [
  [[['body', 0], ['clone', 0]], [['leaveLoop', 0]], [['text', 1]]],
  ['end', [['clone', 0]], [['abort', 0]], [['leaveLoop', 0]]],
  [[['text', 0]], [['abort', 1]]],
  ['end', [['byobReader', 0]], [['read', 0]], [['abort', 0]], [['read', 0]]],
  [[['forgeAbort', 0]], [['read', 0]]],
  [[['text', 0]], 'break'],
  [[['body', 0]], 'break', [['leaveLoop', 0]]],
  [[['body', 0]], 'break', [['byobReader', 0]], [['read', 0]]],
  [[['body', 0]], [['abort', 0], ['clone', 0]], [['body', 1]], [['read', 0]]],
  [[['read', 0]], [['read', 0]], [['release', 0]], 'end', [['abort', 0], ['reader', 0]], [['read', 0]]],
]; // prettier-ignore

/** A known difference: Firefox tells a script's reader less about a broken connection than it tells `text()`. */
const reworded = (note: string) => note.replace(/Content-Length header of .* Body\.$/, 'Error in input stream');

export async function drawSequences(browser: BrowserName, seed: number, count: number): Promise<Sequence[]> {
  const known = KNOWN.flatMap((steps) => (['agent', 'events', 'json'] as const).map((kind) => ({ kind, steps })));
  // A known difference, which has a test of its own: Firefox treats a response that is built on its own stream apart.
  const comparable = sequence.filter(({ steps }) => browser !== 'firefox' || !String(steps).includes('rebuild'));
  return [...known, ...(await fc.sample(comparable, { seed, numRuns: count, unbiased: true }))];
}

/**
 * The sequences that go differently in two pages, with each page's notes. A page cannot tell when bytes that it has not
 * read have arrived, so a short pause may end before they do. A real difference is still there with longer ones.
 */
export async function differences(pages: Page[], sequences: Sequence[], [pauseMs, ...longer] = PAUSES_MS) {
  const found: { sequence: Sequence; ours: string[]; theirs: string[] }[] = [];
  for (let from = 0; from < sequences.length; from += AT_ONCE) {
    const some = sequences.slice(from, from + AT_ONCE);
    const code = `play(${JSON.stringify(some)}, ${pauseMs})`;
    const notes = (await Promise.all(pages.map((page) => page.evaluate(code)))) as string[][][];
    some.forEach((each, index) => {
      const [ours, theirs] = notes.map((all) => all[index]!.map(reworded)) as [string[], string[]];
      if (ours.join() !== theirs.join()) found.push({ sequence: each, ours, theirs });
    });
  }
  if (longer.length === 0) return found;
  return differences(
    pages,
    found.map((each) => each.sequence),
    longer,
  );
}
