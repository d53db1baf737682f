// Where the overlay goes: never over the page's own content, and always somewhere.
import type { Page } from 'puppeteer-core';
import { describe, expect, test } from 'vitest';
import { covered } from '../support/covered.ts';
import { boxesOf, chat, coveredControls, hasButton, MODEL_BUTTON, openRun, textsOf } from '../support/drawn.ts';
import { inEachBrowser } from '../support/each-browser.ts';
import { cards, colour, COOL, count, label, lit } from '../support/expect-drawn.ts';

const TEXT = 'Some words of a long conversation. '.repeat(300);
const add = (page: Page, style: string, text = '', attributes = {}) =>
  page.evaluate(
    (style, text, attributes) => {
      const element = Object.assign(
        document.createElement('div'),
        { className: 'added', textContent: text },
        attributes,
      );
      element.style.cssText = `position: absolute; overflow: hidden; ${style}`;
      document.body.append(element);
    },
    style,
    text,
    attributes,
  );

inEachBrowser((running) => {
  describe('what is on the page', () => {
    test.for([
      ['the edge of a tall bubble', 'height: 400px; border-radius: 9px; background: navy', {}],
      ['a progress bar', 'height: 4px; background: navy', { role: 'progressbar' }],
    ] as const)('is not covered by the pill where it is %s', async ([, style, attributes]) => {
      const { page, start } = await openRun(running, chat(''), COOL);
      await start();
      await count(page, '.pill').toBe(1);
      const [pill] = await boxesOf(page, '.pill');
      await add(page, `left: 0; top: ${pill!.y + pill!.height / 2}px; width: 100%; ${style}`, '', attributes);
      await expect.poll(() => covered(page)).toEqual([]);
    });

    test('is not covered by a card when text arrives under it, and the heat keeps its caption', async () => {
      const { page, start } = await openRun(running, chat(), COOL);
      const run = await start();
      run.call('read');
      run.fail('read');
      await cards(page).toContain('read Failed');
      const [before] = await boxesOf(page, '.cards');
      await add(page, 'inset: 0 0 auto; height: 338px', TEXT);
      await expect.poll(async () => (await boxesOf(page, '.cards'))[0]?.y).toBeGreaterThan(before!.y);
      expect(await covered(page)).toEqual([]);

      await add(page, 'inset: 338px 0 auto; height: 262px; z-index: -1', TEXT);
      await page.$eval('#model', (button) =>
        button.before('Some words that fill the whole of the toolbar, to its very end'),
      );
      await count(page, '.label, .cards').toBe(0);
      await expect
        .poll(() => textsOf(page, '.face'))
        .toEqual([expect.stringMatching(/^Waiting · \d+s · 1 failed Not progress$/)]);
    });

    test('leaves the label, and then the button, to tell of calls that have no room for cards', async () => {
      const style = '<style nonce="page">main { background: white } #fill { flex: 1 }</style>';
      const { page, start } = await openRun(running, chat() + style, COOL);
      await add(page, 'inset: 0; z-index: -1', TEXT);
      const run = await start();
      for (const tool of 'abcde') run.call(tool);
      run.fail('a');
      await label(page).toMatch(/^Running 4 tools · 1 failed Total/);
      await count(page, '.cards').toBe(0);
      await page.$eval('#model', (button) => {
        button.before(Object.assign(document.createElement('button'), { id: 'fill' }));
        button.style.cssText = 'width: 110px; height: 18px; padding: 0; overflow: hidden';
      });
      await expect.poll(() => textsOf(page, '.face, .label')).toEqual(['4 tools · 1 failed']);

      for (const tool of 'bcde') run.fail(tool);
      await page.$eval('#model', (button) => {
        button.replaceChildren();
        button.style.cssText = 'width: 24px; height: 24px; padding: 0';
      });
      await expect.poll(() => textsOf(page, '.face, .label')).toEqual(['']);
      await colour(page).toBe('blue');
      await count(page, '.face.failed').toBe(1);
    });

    test.for([
      ['the toolbar changes', '', `document.querySelector('#send').className = 'changed'`],
      ['a tooltip goes', '<span role="tooltip">Stop</span>', `document.querySelector('[role=tooltip]').remove()`],
    ] as const)('is not measured while the clock ticks and text arrives, but is when %s', async ([, popup, change]) => {
      const { page, start } = await openRun(running, `${chat()}<p id="answer"></p><p>${popup}</p>`, COOL);
      await start();
      await label(page).toMatch(/^Waiting · [1-9]s/);
      async function placeAfterTick() {
        // A place that has been chosen again is written again.
        await page.$eval('pierce/.label', (label) => void ((label as HTMLElement).style.translate = '1px 2px'));
        await page.$eval('#answer', (answer) => answer.append('Some words of an answer'));
        await label(page).not.toBe((await textsOf(page, '.label .body')).join());
        await page.evaluate(
          () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
        );
        return boxesOf(page, '.label');
      }
      // It does measure once more soon after it has come up, and when the clock gains a digit. A busy machine shifts both.
      const unmoved = [{ x: 1, y: 2 }];
      await expect.poll(async () => [await placeAfterTick(), await placeAfterTick()]).toMatchObject([unmoved, unmoved]);
      await page.evaluate(change);
      await expect.poll(async () => (await boxesOf(page, '.label'))[0]!.y).toBeGreaterThan(340);
    });

    test('is not covered where an approval has taken the place of the button, which is not reported missing', async () => {
      const { page, puppet, start } = await openRun(running, chat(), COOL);
      const run = await start();
      await expect.poll(() => hasButton(running, puppet.origin)).toBe(true);
      run.call('bash');
      run.ask('bash');
      await colour(page).toBe('purple');
      await page.$eval('main', (composer) => composer.remove());
      await add(page, 'inset: 180px 8px 8px; border: 1px solid; border-radius: 8px', 'rm -rf build');
      await count(page, '.pill').toBe(1);
      for (const width of [800, 420]) {
        await page.setViewport({ width, height: 600 });
        await expect.poll(async () => covered(page, (await boxesOf(page, '.added'))[0])).toEqual([]);
      }
      expect(await hasButton(running, puppet.origin)).not.toBe(false);
    });

    test('keeps the pill near where the button was, and off a dividing line', async () => {
      const { page, start } = await openRun(running, chat(), COOL);
      const run = await start();
      await lit(page).toBe(true);
      const [button] = await boxesOf(page, '#model');
      run.call('bash');
      run.ask('bash');
      await page.$eval('main', (composer) => composer.remove());
      await add(page, `inset: 0 auto 0 0; width: ${button!.x + 60}px; border-right: 1px solid`);
      await count(page, '.pill').toBe(1);
      await expect.poll(() => covered(page)).toEqual([]);
      await label(page).toMatch(/^Needs you: bash/);
      const [pill] = await boxesOf(page, '.pill');
      expect(Math.hypot(pill!.x - button!.x, pill!.y - button!.y)).toBeLessThan(150);
    });

    test('shrinks the pill to its sign where an approval leaves only a margin', async () => {
      const { page, start } = await openRun(running, chat(''), COOL);
      const run = await start();
      run.call('bash');
      run.ask('bash');
      await add(page, 'inset: 0 36px 0 0', TEXT);
      await expect.poll(async () => (await boxesOf(page, '.pill'))[0]?.width).toBeLessThan(30);
      await colour(page, '.pill').toBe('purple');
      expect(await covered(page)).toEqual([]);
    });

    test('has nothing of ours on it while a modal dialog is open', async () => {
      const { page, start } = await openRun(running, chat(''), COOL);
      await start();
      await count(page, '.pill').toBe(1);
      await add(page, 'inset: 20px 300px auto', 'Settings', { role: 'dialog', ariaModal: 'true' });
      await count(page, '.pill').toBe(0);
      await page.$eval('.added', (dialog) => dialog.remove());
      await count(page, '.pill').toBe(1);
      expect(await covered(page)).toEqual([]);
    });
  });

  describe('a change that no click or signal announces', () => {
    const opaque = '<style nonce="page">main { background: white }</style>';

    test('brings the overlay back to a button that was away', async () => {
      const { page, start } = await openRun(running, chat(), COOL);
      await start();
      await lit(page).toBe(true);
      const button = (await page.$('#model'))!;
      await button.evaluate((button) => button.remove());
      await count(page, '.pill').toBe(1);
      await button.evaluate((button) => document.querySelector('#send')!.before(button.cloneNode(true)));
      await lit(page).toBe(true);
      expect(await boxesOf(page, '.pill')).toEqual([]);
    });

    test('moves the label off a new control, even one that comes just after a change of state', async () => {
      const { page, start } = await openRun(running, chat() + opaque, COOL);
      const run = await start();
      await label(page).toMatch(/^Waiting · [1-9]/);
      run.write();
      await label(page).toMatch(/^Writing/);
      await page.$eval('#send', (send) => void (send.className = 'busy'));
      run.reason();
      await label(page).toMatch(/^Reasoning/);
      await page.$eval('#model', (button) =>
        button.before(Object.assign(document.createElement('button'), { textContent: '2 queued' })),
      );
      await expect.poll(() => coveredControls(page)).toEqual([]);
    });

    test('hides all under a modal dialog, and brings the cards back when there is room', async () => {
      const { page, start } = await openRun(running, chat() + opaque, COOL);
      const run = await start();
      await lit(page).toBe(true);
      await add(page, 'inset: 0; background: silver', 'Sign in', { role: 'dialog', ariaModal: 'true' });
      await count(page, '.face, .label').toBe(0);
      await page.$eval('.added', (dialog) => dialog.remove());
      await add(page, 'inset: 0; z-index: -1', TEXT);
      for (const tool of ['read', 'grep']) run.call(tool);
      await label(page).toMatch(/^Running 2 tools/);
      await count(page, '.cards').toBe(0);
      await page.$eval('.added', (text) => text.replaceChildren());
      await count(page, '.card').toBe(2);
      expect(await covered(page)).toEqual([]);
    });

    test('moves the label off text that scrolls beneath a header with no fill', async () => {
      const style = 'header { position: fixed; inset: 0 0 auto; padding: 8px } div { margin: 80px 0 0 200px }';
      const html = `${chat('')}<style nonce="page">${style}</style><header>${MODEL_BUTTON}</header><div>${TEXT}</div>`;
      const { page, start } = await openRun(running, html, COOL);
      await start();
      await label(page).toMatch(/^Waiting · [1-9]/);
      await page.evaluate(() => scrollTo(0, 150));
      await expect.poll(() => covered(page)).toEqual([]);
    });

    test('follows a theme that is set on a wrapper, and a button that shrinks in its shadow root', async () => {
      const shadow = `<span id="host"><template shadowrootmode="open">${MODEL_BUTTON}</template></span>`;
      const html = chat(shadow).replace('<main>', '<div id="app"><main>').replace('</main>', '</main></div>');
      const { page, start } = await openRun(running, html, COOL);
      await start();
      await label(page).toMatch(/^Waiting · [1-9]/);
      await page.$eval('#app', (app) => void app.setAttribute('data-theme', 'dark'));
      const scheme = () => page.$eval('pierce/.label', (label) => getComputedStyle(label).colorScheme);
      await expect.poll(scheme).toBe('dark');
      await page.$eval('pierce/#model', (button) => void (button.textContent = 'o3'));
      await lit(page).toBe(true);
    });
  });

  test('a page that zooms its root, and reads from right to left, has its button lit and its words in order', async () => {
    const style = '<style nonce="page">html { zoom: 1.15; direction: rtl } main { left: 20px; top: 300px }</style>';
    const { page, start } = await openRun(running, chat() + style, COOL);
    const run = await start();
    for (const tool of ['read', 'grep']) run.call(tool);
    await count(page, '.card').toBe(2);
    await lit(page).toBe(true);
    expect(await coveredControls(page)).toEqual([]);
    const [[name], [more]] = [await boxesOf(page, '.face .name'), await boxesOf(page, '.face .more')];
    expect(name!.x).toBeLessThan(more!.x);
  });
});
