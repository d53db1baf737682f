// What every decoder must survive, tried on mangled copies of every recorded trace.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { replay } from '../../lib/replay/replay.ts';
import type { Trace, TraceLine } from '../../lib/replay/trace.ts';
import { MARKER } from '../harnesses/rig/scripts.ts';
import { signalsOf, readTrace, traceNames } from '../support/traces.ts';
import { NOT_IDS, NOT_NAMES } from './markers.ts';

const isFrame = (line: TraceLine) => line.event === 'data' || line.event === 'send';

/** The same connections and times, with each frame's text replaced by `change`. */
const mangled = (trace: Trace, change: (text: string, index: number) => string): Trace => ({
  ...trace,
  lines: trace.lines.map((line, index) => (isFrame(line) ? { ...line, text: change(line.text, index) } : line)),
});

/** A field of JSON with text in it, at any depth of quoting, up to its closing quote. */
const TEXT_FIELD = /(\\*)"([^"\\]+)\1": ?\1"[^"\\]*(?=\1")/g;
/** The fields on any wire that hold the name of a tool or a model, and those that hold an id. */
const NAME = /name$|^(model(_slug|_type|_?id)?|tool(_kind)?|recipient|permission|action)$/i;
const ID = /(id|key)$|^spawnedBy$/i;
/** Groq names a tool that it runs by its `type`, and opencode 2 a model by its `id`. */
const ALSO_NAMES = ['"type":"search', '"id":"scripted'];

function expectSound(trace: Trace) {
  for (const { spans, durationMs } of replay(trace).sessions.flatMap(({ runs }) => runs)) {
    const times = [durationMs, ...spans.flatMap((span) => [span.startMs ?? 0, span.durationMs])];
    expect(times.filter((ms) => !(Number.isFinite(ms) && ms >= 0))).toEqual([]);
  }
}

describe.each(traceNames())('%s', (name) => {
  const trace = readTrace(name);
  const texts = trace.lines.flatMap((line) => (isFrame(line) ? line.text : []));
  const picks = fc.array(fc.nat(), { minLength: 20, maxLength: 50 });
  const options = { seed: 5, numRuns: 12 };

  test('gives no negative span with its frames in any order, or twice', async () => {
    const property = fc.property(picks, (numbers) => {
      const pick = (index: number) => numbers[index % numbers.length]! + index;
      expectSound(mangled(trace, (text, index) => (pick(index) % 3 ? text : texts[pick(index) % texts.length]!)));
    });
    await fc.assert(property, options);
  });

  test('gives no negative span with values of the wrong type in its frames', async () => {
    const WRONG = ['null', '-1e99', '[]', '{}', '"__proto__"', 'true', '1e999'];
    const property = fc.property(picks, (numbers) => {
      let count = 0;
      const swap = (value: string) => {
        const pick = numbers[count++ % numbers.length]! + count;
        return pick % 9 ? value : WRONG[pick % WRONG.length]!;
      };
      expectSound(mangled(trace, (text) => text.replace(/(?<=[^\\]":)("[^"\\]*"|[\d.]+)/g, swap)));
    });
    await fc.assert(property, options);
  });

  test('lets a marker out of no field: not a name, not an id, nor one that it has never seen', async () => {
    const extra = fc.stringMatching(/^[a-z]{3,8}Text$/);
    const property = fc.property(picks, extra, (numbers, unknown) => {
      let count = 0;
      // Marking every field at once would hide the frames' kinds, and leave nothing to decode.
      const mark = (field: string, slashes: string, key: string) => {
        const number = numbers[count++ % numbers.length]! + count;
        const pick = number % 8;
        if (pick === 0) return field + ['', ',', unknown, ':', MARKER].join(`${slashes}"`);
        const marks = NAME.test(key) || ALSO_NAMES.includes(field) ? NOT_NAMES : ID.test(key) ? NOT_IDS : [MARKER];
        return pick < 3 ? field + marks[(number >> 3) % marks.length] : field;
      };
      const signals = signalsOf(mangled(trace, (text) => text.replace(TEXT_FIELD, mark)));
      expect(JSON.stringify(signals)).not.toContain(MARKER);
    });
    await fc.assert(property, options);
  });
});
