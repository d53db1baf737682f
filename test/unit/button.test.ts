import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ENOUGH, score, type Cues } from '../../lib/content/button/guess.ts';
import { firstClear, nearest, overlaps, within } from '../../lib/content/placement/place.ts';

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

test('a place is in the window and clear of every obstacle', async () => {
  const [at, long] = [fc.integer({ min: -100, max: 900 }), fc.integer({ min: 1, max: 300 })];
  const box = fc.record({ x: at, y: at, width: long, height: long });
  const window = { width: 800, height: 600 };
  let placed = 0;
  const property = fc.property(box, fc.array(box, { maxLength: 15 }), ({ x, y, ...size }, obstacles) => {
    const found = nearest({ x, y }, size, { window, obstacles });
    if (!found) return;
    placed++;
    expect(within(window, found)).toEqual(found);
    expect(obstacles.filter((obstacle) => overlaps(obstacle, found))).toEqual([]);
  });
  await fc.assert(property, { seed: 7, numRuns: 300 });
  expect(placed).toBeGreaterThan(250);
});

test('a candidate slides past controls, but no further than its reach', () => {
  const room = { window: { width: 800, height: 600 }, obstacles: [{ x: 100, y: 90, width: 50, height: 30 }] };
  const slid = (reach: number) =>
    firstClear({ x: 90, y: 100, slide: 'right', reach }, { width: 80, height: 20 }, room)?.x;
  expect([slid(66), slid(65)]).toEqual([156, undefined]);
});
