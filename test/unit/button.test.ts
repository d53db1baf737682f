import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ENOUGH, score, type Cues } from '../../lib/content/button/guess.ts';
import { GAP, grown, nearestClear, overlaps } from '../../lib/content/placement/box.ts';
import { contains } from '../support/boxes.ts';

const PLAIN: Cues = { name: '', markup: '', text: '' };

test.each<[Partial<Cues>, boolean]>([
  [{ name: 'Select model' }, true],
  [{ markup: 'modelPicker' }, true],
  [{ text: '选择模型' }, true],
  [{ name: 'Model', opens: 'menu' }, true],
  [{ text: 'ChatGPT 5', opens: 'menu' }, true],
  [{ text: 'meta-llama/Llama-3.3-70B', opens: 'menu' }, true],
  [{ text: 'Claude Opus 4.5', place: 'byPrompt' }, true],
  [{ text: 'House-Blend' }, true],
  [{ markup: 'model-pill', text: 'Scripted', opens: 'menu' }, true],
  [{ text: 'Scripted', opens: 'menu', place: 'bySend' }, true],
  [{ markup: 'composer-model', text: 'demo / Scripted', place: 'byPrompt' }, true],
  [{ text: 'acme-large-2', place: 'bySend' }, true],
  [{ text: 'Nova 1.5', place: 'bySend' }, true],
  [{ text: 'Kimi K2.5 Thinking', place: 'byPrompt' }, true],
  [{ name: 'Model', text: 'mine', opens: 'field', place: 'navigation' }, true],
  [{ text: 'ChatGPT 5', opens: 'menu', place: 'navigation' }, true],
  [{ text: 'Claude vs GPT notes', opens: 'menu' }, false],
  [{ text: 'Claude vs GPT notes', place: 'byPrompt' }, false],
  [{ name: 'Model selection ideas', text: 'Model selection ideas', opens: 'menu', place: 'navigation' }, false],
  [{ text: 'House blend', place: 'navigation' }, false],
  [{ name: 'Choose model variant', text: 'Default', opens: 'menu', place: 'byPrompt' }, false],
  [{ text: 'Plan mode', opens: 'menu', place: 'bySend' }, false],
  [{ text: 'Search', place: 'bySend' }, false],
  [{ text: 'Models', place: 'byPrompt' }, false],
  [{ text: 'GPT-5 launch notes' }, false],
  [{ text: 'What is GPT-5?', place: 'byPrompt' }, false],
  [{ text: 'Philosophy', opens: 'menu' }, false],
  [{ name: 'Select a file', opens: 'menu', place: 'byPrompt' }, false],
  [{ name: 'remodel', opens: 'menu' }, false],
])('%j is the model button: %s', (cues, isButton) => {
  expect(score({ ...PLAIN, ...cues }, 'house-blend') >= ENOUGH).toBe(isButton);
});

test('a place is in its area and clear of every obstacle, and no place with room to spare is nearer', async () => {
  const [at, long] = [fc.integer({ min: -100, max: 900 }), fc.integer({ min: 1, max: 300 })];
  const box = fc.record({ x: at, y: at, width: long, height: long });
  const area = { x: 20, y: 10, width: 780, height: 590 };
  let compared = 0;
  const property = fc.property(box, fc.array(box, { maxLength: 15 }), fc.array(box), (wanted, obstacles, others) => {
    const found = nearestClear(wanted, area, obstacles);
    const away = ({ x, y }: { x: number; y: number }) => Math.hypot(x - wanted.x, y - wanted.y);
    expect(!found || contains(area, found)).toBe(true);
    expect(obstacles.filter((each) => found && overlaps(each, found))).toEqual([]);
    for (const { x, y } of others) {
      const other = { ...wanted, x, y };
      if (!contains(area, other) || obstacles.some((each) => overlaps(each, grown(other, GAP)))) continue;
      compared++;
      expect(found && away(found)).toBeLessThanOrEqual(away(other));
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 300 });
  expect(compared).toBeGreaterThan(200);
});

test('a box goes past a control, but not out of its area', () => {
  const placed = (width: number) =>
    nearestClear({ x: 90, y: 100, width: 80, height: 20 }, { x: 90, y: 100, width, height: 20 }, [
      { x: 100, y: 90, width: 50, height: 30 },
    ])?.x;
  expect([placed(300), placed(139)]).toEqual([150 + GAP, undefined]);
});
