// A real harness whose decoder hears the prompt and cannot follow the run.
import { expect, onTestFinished, test } from 'vitest';
import { EVENTS } from '../../lib/model/page-events.ts';
import { hide } from '../support/browser.ts';
import { changeSettings } from '../support/inside.ts';
import { statesOf } from '../support/overlay.ts';
import { expectNotices, openPopup, press } from '../support/popup.ts';
import { startBench, type Bench } from './checks/bench.ts';
import { expectBadge } from './checks/call-back.ts';
import { spansOf } from './checks/durations.ts';
import { withEditedDecoders } from './checks/inferred.ts';
import { dsh } from './drivers/dsh.ts';
import { MARKER } from './rig/scripts.ts';

async function start(extension?: string): Promise<Bench> {
  const bench = await startBench(dsh, { protocol: 'dsh' }, extension);
  onTestFinished(() => bench.close());
  return bench;
}

async function expectInferredRun(bench: Bench): Promise<void> {
  const since = bench.shown.length;
  const play = await bench.play('unhurried');
  await play.reached('last-step-end');
  const run = await bench.ended(play);
  expect(statesOf(bench.shown.slice(since))).toEqual(expect.arrayContaining(['reasoning', 'output', 'tool bash']));
  expect(run).toMatchObject({ inferred: true, outcome: 'completed', session: { protocol: 'dsh' } });
  expect(spansOf(run, 'tool')).toHaveLength(1);
}

async function popupOf(bench: Bench, notice: string) {
  const popup = await openPopup(bench.running, bench.page);
  await popup.setViewport({ width: 420, height: 600 });
  await expectNotices(popup).toEqual([notice]);
  for (const value of ['light', 'dark']) {
    await popup.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]);
    await bench.shoot(`${notice}-${value}`, popup);
  }
  return popup;
}

test('turned on with no reload, runs are inferred until the notice’s button has reloaded the tab', async () => {
  const bench = await start();
  const turn = (on: boolean) => changeSettings(bench.running, { sites: { [bench.harness.place.origin]: { on } } });
  await turn(false);
  await bench.harness.open(bench.page);
  await turn(true);
  await expect
    .poll(() => bench.page.evaluate(`!dispatchEvent(new Event('${EVENTS.isOn}', { cancelable: true }))`))
    .toBe(true);

  await expectInferredRun(bench);
  const popup = await popupOf(bench, 'reload');
  await Promise.all([bench.page.waitForNavigation(), press(popup, 'Reload tab')]);
  await bench.page.bringToFront();
  await dsh.newSession!(bench.page);
  expect((await bench.completed(await bench.play('plain'))).inferred).toBeUndefined();
}, 240_000);

test('a release that has renamed its events is inferred, and the popup offers diagnostics', async () => {
  // The page needs the real names, so it is the decoder that is given others.
  const events = /(["'`])((?:turn|step|assistant|tool|request)\/[a-z]+)\1|assistant\\\/chunk|\|reasoning\)-delta/g;
  const edited = await withEditedDecoders((source) => source.replace(events, (name) => name.replace(/\/|-/, '$&old')));
  onTestFinished(edited.remove);
  const bench = await start(edited.folder);
  await bench.harness.open(bench.page);
  await expectInferredRun(bench);
  await expectInferredRun(bench);

  const popup = await popupOf(bench, 'outdated');
  await popup.evaluate('navigator.clipboard.writeText = async (text) => void (window.copied = text)');
  await press(popup, 'Copy diagnostics');
  const copied = (await popup.evaluate('copied')) as string;
  expect(JSON.parse(copied).pages).toMatchObject([{ protocol: 'dsh', decoded: false, inferred: true }]);
  expect(Object.keys(JSON.parse(copied).pages[0].unknownEvents)).toContain('dsh assistant/chunk');
  expect(copied).not.toContain(MARKER);
}, 240_000);

test.each([
  ['its common words', /approval\/(asked|decided|requested)/g],
  ['the page’s look', /approval\/(asked|decided|requested)|approvals\?/g],
])(
  'a release that has renamed only its approvals needs the user, by %s',
  async (by, names) => {
    const edited = await withEditedDecoders((source) => source.replace(names, 'old$&'));
    onTestFinished(edited.remove);
    const bench = await start(edited.folder);
    await bench.harness.open(bench.page);
    const play = await bench.play('lateApproval');
    const show = await hide(bench.page);
    await expectBadge(bench).toBe('?');
    await show();
    await bench.shows('approval');
    await bench.shoot(`renamed-approval-${by.split(' ').at(-1)}`);
    await play.approve();
    await bench.shows('tool');
    const run = await bench.ended(play);
    expect(run).toMatchObject({ inferred: true, outcome: 'completed' });
    expect([spansOf(run, 'approval').length, spansOf(run, 'tool').length]).toEqual([1, 1]);
  },
  240_000,
);
