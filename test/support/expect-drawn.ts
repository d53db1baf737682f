// Expectations that wait for the overlay to have drawn something.
import type { Page } from 'puppeteer-core';
import { expect } from 'vitest';
import { boxesOf, colourOf, isLit, textsOf } from './drawn.ts';

/** So slow that the heat is still blue however long a test takes. */
export const COOL = { fullHeatSeconds: 3000 };
export const label = (page: Page) => expect.poll(async () => (await textsOf(page, '.label .body')).join());
export const cards = (page: Page) => expect.poll(async () => (await textsOf(page, '.cards li')).join('\n'));
export const colour = (page: Page, selector = '#model') => expect.poll(() => colourOf(page, selector));
export const lit = (page: Page, selector = '#model') => expect.poll(() => isLit(page, selector));
export const count = (page: Page, selector: string) => expect.poll(async () => (await boxesOf(page, selector)).length);
