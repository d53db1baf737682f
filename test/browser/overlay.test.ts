import type { Page } from 'puppeteer-core';
import { describe, expect, test } from 'vitest';
import type { Signal } from '../../lib/model/signal.ts';
import { violations } from '../support/axe.ts';
import { contains } from '../support/boxes.ts';
import { covered } from '../support/covered.ts';
import {
  beginPicking,
  boxesOf,
  chat,
  contrastOf,
  coveredControls,
  hasButton,
  isLit,
  MODEL_BUTTON,
  openRun,
  pixelsOf,
  textsOf,
} from '../support/drawn.ts';
import { inEachBrowser } from '../support/each-browser.ts';
import { cards, colour, COOL, count, label, lit } from '../support/expect-drawn.ts';
import { changeSettings, everythingStored } from '../support/inside.ts';
import { overlayNow } from '../support/overlay.ts';

/** Says what the puppet's wire cannot, as the tap would. */
function signal(page: Page, fact: Signal) {
  const detail = JSON.stringify({ ...fact, protocol: 'ai-sdk', session: 'chat' });
  return page.evaluate((detail) => void dispatchEvent(new CustomEvent('waitlight:signal', { detail })), detail);
}

inEachBrowser((running) => {
  describe('the model button', () => {
    test('shows each state, and is then as the site drew it', async () => {
      const { page, puppet, start } = await openRun(running, chat(), COOL);
      const markup = () => page.evaluate(() => document.head.outerHTML + document.body.outerHTML);
      const before = { pixels: (await pixelsOf(page, '#model')).data, markup: await markup() };
      const run = await start();
      await label(page).toMatch(/^Waiting · [1-9]\d*s Time waited, not progress$/);
      await colour(page).toBe('blue');
      await expect.poll(() => hasButton(running, puppet.origin)).toBe(true);
      run.reason();
      await label(page).toMatch(/^Reasoning · waited [1-9]\d*s Time waited, not progress$/);
      expect(await textsOf(page, '[role=status]')).toEqual(['Reasoning']);
      await signal(page, { type: 'retry', attempt: 2 });
      await label(page).toMatch(/^Retrying \(2\) · waited [1-9]/);

      run.prepare('write');
      await label(page).toMatch(/^Preparing a call Total \d+s/);
      run.call('write');
      await label(page).toMatch(/^Running a tool · \d+s Total \d+s · 1 call$/);
      expect(await textsOf(page, '.face, .label, .cards')).toEqual(['write', expect.not.stringContaining('write')]);
      for (const tool of ['read', 'bash']) run.call(tool);
      await label(page).toMatch(/^Running 3 tools Total \d+s · 3 calls$/);
      expect(await textsOf(page, '.face')).toEqual(['write+2']);
      await colour(page).toBe('teal');
      run.ask('bash');
      await label(page).toMatch(/^Needs you Total/);
      await colour(page).toBe('purple');
      expect(await overlayNow(page)).toBe('approval bash');
      expect(await markup()).toBe(before.markup);

      run.answer('bash', true);
      for (const tool of ['write', 'read', 'bash']) run.succeed(tool);
      await label(page).toMatch(/^Waiting · \d+s, not progress Total \d+s · 3 calls$/);
      await signal(page, { type: 'phase', phase: 'compaction' });
      await label(page).toMatch(/^Compacting context · \d+s Total/);
      await colour(page).toBe('pink');
      run.write();
      await label(page).toMatch(/^Writing the answer Total/);
      await colour(page).toBe('white');
      run.finish();
      await label(page).toBe('');
      expect((await pixelsOf(page, '#model')).data.equals(before.pixels)).toBe(true);

      (await start()).die();
      await label(page).toBe('Connection lost');
      await colour(page).toBe('grey');
    });

    test.each(['light', 'dark'])('heats from blue to gold and stays readable on a %s page', async (theme) => {
      const { page, start } = await openRun(running, chat(MODEL_BUTTON, theme), { fullHeatSeconds: 2000 });
      await start();
      for (const [agoMs, name] of [
        [0, 'blue'],
        [900e3, 'red'],
        [1440e3, 'orange'],
        [2000e3, 'gold'],
      ] as const) {
        await signal(page, { type: 'prompt', reply: name, agoMs });
        await colour(page).toBe(name);
        expect(await contrastOf(page, '#model')).toBeGreaterThan(4);
        expect(await contrastOf(page, '.label')).toBeGreaterThan(4.5);
      }
      await label(page).toMatch(/^Waiting · 33m \d\ds, not progress no activity for 33m/);
    });

    test('follows a change of the settings in mid-wait', async () => {
      const { page, start } = await openRun(running, chat(), COOL);
      await start();
      await colour(page).toBe('blue');
      await changeSettings(running, { fullHeatSeconds: 1, ramp: 'colour-blind' });
      await colour(page).toBe('gold');
      expect(await page.$eval('pierce/.dot', (dot) => getComputedStyle(dot).getPropertyValue('--heat-4'))).toBe(
        '#f5dc1e',
      );
    });

    test('is followed, still clicks, and stays under its menu', async () => {
      const { page, start } = await openRun(running, chat(), COOL);
      // With no run under way there is no timer, so only the observers can keep up.
      (await start()).die();
      await label(page).toBe('Connection lost');
      for (const change of [
        `document.querySelector('#model').replaceWith(document.querySelector('#model').cloneNode(true))`,
        `document.querySelector('#model').append(' Thinking')`,
        `document.querySelector('#send').append(' now')`,
        `scrollBy(0, 120)`,
      ]) {
        await page.evaluate(change);
        await lit(page).toBe(true);
      }
      await page.evaluate(() => scrollTo(0, 1000));
      await count(page, '.pill').toBe(1);
      await page.evaluate(() => scrollTo(0, 0));
      await lit(page).toBe(true);

      await start();
      await page.$eval('#model', (button) => {
        const menu = Object.assign(document.createElement('span'), { id: 'menu', role: 'menu' });
        menu.style.cssText = `position: absolute; inset: 40px 0 0 200px; background: #0c0`;
        button.addEventListener('click', () => button.after(menu));
      });
      await page.click('#model');
      await count(page, '#menu').toBe(1);
      await count(page, '.face').toBe(0);
      await colour(page).toBe('green');
      await expect.poll(() => coveredControls(page)).toEqual([]);
    });

    test.each([
      ['96px', 'run_shell_command', 'Running a tool'],
      ['30px', '', 'Running tool: run_shell_command'],
    ])('that is %s wide does not cut a name off', async (width, onButton, inLabel) => {
      const style = `<style nonce="page">#model { width: ${width}; height: 30px; padding: 0; overflow: hidden }</style>`;
      const { page, start } = await openRun(running, chat() + style);
      (await start()).call('run_shell_command');
      await label(page).toContain(inLabel);
      expect(await textsOf(page, '.face')).toEqual([onButton]);
      const [face] = await boxesOf(page, '.face');
      for (const name of await boxesOf(page, '.face .name')) expect(contains(face!, name)).toBe(true);
    });

    test('is found in an open shadow root, and not among look-alikes', async () => {
      const decoys = '<button>Models</button><button aria-haspopup="menu">Tools</button>';
      const shadow =
        '<span><template shadowrootmode="open"><select id="model"><option>qwen3:8b</select></template></span>';
      const { page, start } = await openRun(running, chat(decoys + shadow));
      await start();
      await expect.poll(() => isLit(page, '#model')).toBe(true);
    });

    test('is left alone when the site is turned off, and never has two overlays', async () => {
      const { page, puppet, start } = await openRun(running, `${chat()}<waitlight-overlay></waitlight-overlay>`);
      await start();
      await count(page, 'waitlight-overlay').toBe(1);
      await changeSettings(running, { sites: { [puppet.origin]: { on: false } } });
      await expect.poll(() => overlayNow(page)).toBe('none');
    });
  });

  test('the pill covers no control, moves by pointer and keyboard, and is remembered', async () => {
    const { page, puppet, start } = await openRun(running, chat(''), COOL);
    await start();
    await expect.poll(() => hasButton(running, puppet.origin)).toBe(false);
    await colour(page, '.pill').toBe('blue');
    expect(await coveredControls(page)).toEqual([]);
    const pill = async () => (await boxesOf(page, '.pill'))[0]!;
    async function drag(x: number, y: number) {
      const from = await pill();
      await page.mouse.move(from.x + 20, from.y + 10);
      await page.mouse.down();
      await page.mouse.move(x + 20, y + 10, { steps: 3 });
      await page.mouse.up();
    }

    await drag(150, 355);
    await expect.poll(async () => (await pill()).x).toBeLessThan(200);
    await expect.poll(() => coveredControls(page)).toEqual([]);
    await drag(40, 100);
    await expect.poll(async () => (await pill()).y).toBe(100);
    await page.keyboard.press('ArrowDown');
    await expect.poll(async () => (await pill()).y).toBe(116);
    await expect.poll(() => everythingStored(running)).toMatch(/"y":0\.20/);
    await page.reload();
    await start();
    await expect.poll(async () => (await pill()).y).toBe(116);
  });

  test('a note says that another session needs the user, even with cards off and nothing running on screen', async () => {
    const { page, puppet, start } = await openRun(running, chat(), { cards: false });
    const other = await puppet.prompt(page, 'other');
    await label(page).toMatch(/^Waiting/);
    (await start()).finish();
    other.call('bash');
    other.ask('bash');
    await expect.poll(() => textsOf(page, '.note')).toEqual(['Another session needs you Open']);
    await label(page).toBe('');
    expect(await covered(page)).toEqual([]);
    other.answer('bash', true);
    await count(page, '.note').toBe(0);
  });

  describe('tool cards', () => {
    test('stack, fold, end and leave', async () => {
      const tools = {
        read: { label: '<b>Reading</b>', waitMessage: 'Hold on', waitDelaySeconds: 0.2, errorMessage: 'Sorry' },
      };
      const { page, start } = await openRun(running, chat(), { tools });
      const run = await start();
      run.call('read');
      await cards(page).toMatch(/^<b>Reading<\/b> Running… \d+s Hold on$/);
      expect(await overlayNow(page)).toBe('tool read');
      for (const id of 'abcdef') run.call('bash', id);
      run.fail('read');
      run.ask('a');
      await cards(page).toMatch(
        /^<b>Reading<\/b> Failed \S+ Sorry\nbash Needs approval\n(bash Running… \d+s\n){3}\+2 more$/,
      );
      await page.click('pierce/.folded button');
      await cards(page).toMatch(/^(bash Running… \d+s\n){2}\+5 more$/);
      expect(await coveredControls(page)).toEqual([]);
      expect(running.name === 'chromium' ? await violations(page, 'waitlight-overlay') : []).toEqual([]);

      await changeSettings(running, { cards: false });
      await cards(page).toBe('');
      await changeSettings(running, { cards: true });
      run.die();
      await cards(page).toContain('bash End not seen');
      await cards(page).toBe('');

      const next = await start();
      next.call('grep');
      next.fail('grep');
      next.finish();
      await label(page).toBe('');
      await page.locator('pierce/[aria-label="Dismiss grep"]').click();
      await cards(page).toBe('');
    });

    test('stand side by side where every line of the chat is a button', async () => {
      const lines = `<style nonce="page">nav { position: absolute; inset: 0 0 auto } nav * { display: block; width: 100%;
        height: 295px } body > footer { position: absolute; inset: 450px 0 auto } footer * { width: 100%; height: 150px }
        </style><nav><button>Read</button></nav><footer><button>More</button></footer>`;
      const { page, start } = await openRun(running, chat() + lines);
      const run = await start();
      for (const tool of ['read', 'grep', 'bash', 'list']) run.call(tool);
      await cards(page).toMatch(/^read Running… \d+s\ngrep Running… \d+s\nbash Running… \d+s\n\+1 more$/);
      expect(await page.$eval('pierce/.cards', (list) => list.checkVisibility({ visibilityProperty: true }))).toBe(
        true,
      );
      expect(await coveredControls(page)).toEqual([]);
    });
  });

  describe('picking the button', () => {
    const toolbar = '<button class="a1">Web</button><button class="b2" disabled>Quick</button>';

    test('by pointer, before any run, survives new class names and text', async () => {
      const { page, start } = await openRun(running, chat(toolbar));
      await page.evaluate(
        `for (const name of ['pointerdown', 'click']) document.addEventListener(name, () => document.title = name)`,
      );
      await beginPicking(running, page);
      await page.click('.a1');
      await count(page, 'waitlight-picker').toBe(0);
      await beginPicking(running, page);
      await page.click('.b2');
      await count(page, 'waitlight-picker').toBe(0);
      expect(await page.title()).toBe('Chat');
      expect(await everythingStored(running)).not.toContain('Quick');

      await page.reload();
      await page.$eval('.b2', (button) => void Object.assign(button, { className: 'rebuilt', textContent: 'Deep' }));
      await start();
      await lit(page, '.rebuilt').toBe(true);
      await page.$eval('.rebuilt', (button) => button.remove());
      await count(page, '.pill').toBe(1);
    });

    test.for([
      ['before all', 'beforebegin', '.a1'],
      ['after all', 'afterend', '#send'],
      ['just before it', 'beforebegin', '.b2'],
      ['just after it', 'afterend', '.b2'],
    ] as const)('survives new text and a new sibling %s', async ([, where, beside]) => {
      const { page, start } = await openRun(running, chat(toolbar));
      await beginPicking(running, page);
      await page.click('.b2');
      await expect.poll(() => everythingStored(running)).toContain('"button"');
      await page.reload();
      await page.$eval('.b2', (button) => void (button.textContent = 'Deep'));
      await page.$eval(
        beside,
        (other, where) =>
          void other.insertAdjacentElement(
            where,
            Object.assign(document.createElement('button'), { textContent: 'New' }),
          ),
        where,
      );
      await start();
      await lit(page, '.b2').toBe(true);
    });

    test('refuses a paragraph and the message box, and goes on', async () => {
      const { page } = await openRun(running, `${chat(toolbar)}<p id="text">A line of the conversation</p>`);
      await beginPicking(running, page);
      for (const selector of ['#text', 'textarea']) await page.click(selector);
      await expect.poll(() => textsOf(page, '.banner .title')).toEqual([expect.stringContaining('not a button')]);
      expect(await everythingStored(running)).not.toContain('"button"');
      await page.click('.a1');
      await expect.poll(() => everythingStored(running)).toContain('"button"');
    });

    test('by keyboard in a frame, and Esc ends it in every frame', async () => {
      const { page, puppet } = await openRun(running, chat(toolbar));
      await page.evaluate(() => {
        const frame = Object.assign(document.createElement('iframe'), { src: '/frame', width: 780, height: 560 });
        document.body.replaceChildren(frame);
        return new Promise((resolve) => frame.addEventListener('load', () => resolve(true)));
      });
      const frame = page.frames()[1]!;
      const pickers = () =>
        expect.poll(
          async () => (await Promise.all([page, frame].map((each) => each.$$('waitlight-picker')))).flat().length,
        );
      await beginPicking(running, page);
      await pickers().toBe(2);
      await page.keyboard.press('Escape');
      await pickers().toBe(0);
      expect(await everythingStored(running)).not.toContain('"button"');

      await puppet.prompt(frame);
      await beginPicking(running, page);
      await frame.focus('textarea');
      await page.keyboard.press('ArrowRight');
      await page.keyboard.press('Enter');
      await expect.poll(() => isLit(frame, '.a1')).toBe(true);
      await pickers().toBe(0);
    });
  });

  test('the heat rises with no animation', async () => {
    const { page, start } = await openRun(running, chat(), { fullHeatSeconds: 2 });
    await start();
    expect(await page.$eval('waitlight-overlay', ({ shadowRoot }) => shadowRoot!.getAnimations().length)).toBe(0);
    await colour(page).toBe('gold');
  });
});
