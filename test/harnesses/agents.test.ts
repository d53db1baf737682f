// The real Claude Code and the real Codex, behind our own bridge.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import type { State } from '../../lib/model/status.ts';
import { read } from '../../lib/page/decoding/table.ts';
import { MESSAGES, SYSTEM } from '../../lib/page/protocols/agents/claude-code/messages.ts';
import { ITEMS } from '../../lib/page/protocols/agents/codex/items.ts';
import { NOTIFICATIONS } from '../../lib/page/protocols/agents/codex/notifications.ts';
import { hide } from '../support/browser.ts';
import { inside } from '../support/inside.ts';
import type { Bench } from './checks/bench.ts';
import { spansOf } from './checks/durations.ts';
import { checkHarness, type Options } from './checks/suite.ts';
import { claudeCode, codex } from './drivers/agent-bridge.ts';
import type { Play } from './rig/harness.ts';
import { install } from './rig/install.ts';
import type { ScriptName } from './rig/scripts.ts';

async function timed(bench: Bench, play: Play, outcome: string): Promise<void> {
  const run = await bench.completed(play);
  const [start, end] = [await play.reached('tool-start'), await play.reached('tool-end')];
  const spans = spansOf(run, 'tool');
  expect(spans).toMatchObject([{ tool: (await play.reached('call')).tool, outcome }]);
  expect([run.inputTokens, run.outputTokens]).toEqual([240, 60]);
  const errorMs = Math.abs(spans[0]!.durationMs - (end.at - start.at));
  bench.figures.toolErrorsMs.push(errorMs);
  expect(errorMs).toBeLessThan(bench.traits.misses!.toolTime!.worst!);
}

/** What the toolbar says of a hidden tab. */
async function callsBack(bench: Bench): Promise<void> {
  const home = await inside(bench.running);
  const badge = () => home.evaluate('chrome.action.getBadgeText({})');
  async function unseen(script: ScriptName, sign: string, causeOf: (play: Play) => Promise<{ at: number }>) {
    await expect.poll(badge).toBe('');
    const show = await hide(bench.page);
    const play = await bench.play(script);
    const { at } = await causeOf(play);
    await expect.poll(badge).toBe(sign);
    bench.figures.notes.push(`${script} gave ${sign} after ${Date.now() - at} ms`);
    await show();
    if (sign === '?') await bench.shoot(`asks-${script}`).then(play.approve);
    await bench.ended(play);
  }
  const ofSubagent = (play: Play, what: string) =>
    expect
      .poll(async () => (await bench.harness.truthOf(`${play.id}.sub`)).some((truth) => truth.what === what))
      .toBe(true)
      .then(async () => (await bench.harness.truthOf(`${play.id}.sub`)).find((truth) => truth.what === what)!);

  await unseen('approval', '?', (play) => play.reached('step-end'));
  await unseen('question', '?', (play) => play.reached('step-end'));
  await unseen('delegation', '?', (play) => ofSubagent(play, 'step-end'));
  await unseen('plain', '✓', (play) => play.reached('last-step-end'));
  await unseen('background', '✓', async (play) => {
    const { callId } = await ofSubagent(play, 'tool-start');
    await play.reached('last-step-end');
    for (let times = 0; times < 20; times++) expect(await sleep(200).then(badge)).toBe('…');
    await play.release(callId);
    return ofSubagent(play, 'last-step-end');
  });
  await unseen('lateError', '!', (play) => play.reached('refusal'));
  await bench.harness.open(bench.page);
}

const more: Options['more'] = {
  callsBack,
  tool: async (bench) => timed(bench, await bench.play('tool'), 'ok'),
  failure: async (bench) => timed(bench, await bench.play('failure'), 'failed'),
  async approval(bench) {
    const play = await bench.play('approval');
    await bench.shows('approval');
    await sleep(2000);
    await play.approve();
    await timed(bench, play, 'ok');
  },
};

async function reloadIn(bench: Bench, script: ScriptName, state: string, goOn: 'release' | 'approve'): Promise<void> {
  const play = await bench.play(script);
  await bench.shows(state);
  await bench.page.reload().then(() => bench.shows(state));
  await play[goOn]();
  await expect.poll(() => bench.runsOf(play)).toMatchObject([{ outcome: 'completed' }]);
  expect(spansOf(await bench.ended(play), state)).toHaveLength(1);
}

/** The SDK's bridge tells a new page nothing. */
const reloads: Options['more'] = {
  reload: (bench) => reloadIn(bench, 'held', 'tool', 'release'),
  reloadAsking: (bench) => reloadIn(bench, 'approval', 'approval', 'approve'),
};

/** Another client of the bridge, as on a phone, gives the approval. Claude Code does not tell the page of that. */
async function approvedElsewhere(bench: Bench): Promise<void> {
  const { host, hash } = new URL(bench.page.url());
  const phone = new WebSocket(`ws://${host}/api?chat=${hash.slice(1)}`);
  onTestFinished(() => phone.close());
  await once(phone, 'open');
  let approve = () => {};
  phone.onmessage = ({ data }) => {
    const { type, request_id, request } = JSON.parse(JSON.parse(data.slice(2))[1].data);
    if (type !== 'control_request') return;
    const response = { subtype: 'success', request_id, response: { behavior: 'allow', updatedInput: request.input } };
    const line = JSON.stringify({ type: 'control_response', response });
    approve = () => phone.send(`42${JSON.stringify(['stdin', { data: line }])}`);
  };
  const play = await bench.play('approval');
  await bench.shows('approval');
  await sleep(1000);
  approve();
  const run = await bench.ended(play);
  expect([...spansOf(run, 'approval'), ...spansOf(run, 'tool')]).toMatchObject([
    { batched: true },
    { batched: true, outcome: 'ok' },
  ]);
  await bench.harness.open(bench.page);
}

/** Neither says when a back-off is over. */
const waiting: State[] = ['waiting', 'retry'];
const CLAUDE = {
  protocol: 'claude-code',
  model: 'scripted',
  standIns: { waiting },
  misses: { toolTime: { reason: 'a call includes Claude Code’s work around it', worst: 500 } },
};
const CODEX = {
  protocol: 'codex',
  model: 'gpt-5.5',
  misses: { toolTime: { reason: 'Codex starts its clock after the command has begun', worst: 250 } },
  standIns: { waiting, call: ['waiting', 'output'] },
} satisfies Partial<Options>;
const scenarios = ['plain', 'denial', 'retry', 'error', 'subagent', 'interruption'] satisfies Options['scenarios'];

checkHarness(claudeCode('stream-json', 'quoted'), {
  ...CLAUDE,
  scenarios: [...scenarios, 'stop'],
  more: { ...more, ...reloads, approvedElsewhere },
});
checkHarness(claudeCode('sdk', 'nested'), {
  ...CLAUDE,
  standIns: { output: 'waiting', call: 'waiting' },
  scenarios: ['denial', 'error', 'subagent', 'stop'],
  more,
});
checkHarness(codex('bare'), { ...CODEX, scenarios, more: { ...more, ...reloads } });
checkHarness(codex('nested'), { ...CODEX, scenarios: ['plain'], more });

/** Those of these names for which a table has no row. */
const unknownTo = (table: object, names: string[]) => {
  const keys = Object.fromEntries(Object.keys(table).map((key) => [key, undefined]));
  expect(names.length).toBeGreaterThan(5);
  return names.filter((name) => read(keys, name));
};
const all = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, name]) => name!);

test("the tables have a row for each of Codex's generated types", async () => {
  const { name, version, packages } = codex('bare');
  const out = mkdtempSync(path.join(os.tmpdir(), 'waitlight-types-'));
  onTestFinished(() => rmSync(out, { recursive: true }));
  const command = path.join(await install(name, version, packages), 'node_modules/.bin/codex');
  execFileSync(command, ['app-server', 'generate-ts', '--out', out], { env: { PATH: process.env.PATH, HOME: out } });
  const typesIn = (file: string) => readFileSync(path.join(out, `${file}.ts`), 'utf8');
  const methods = all(
    typesIn('ServerNotification') + typesIn('ServerRequest'),
    /"method": "((thread|turn|item)\/.*?)"/g,
  );
  expect(unknownTo(NOTIFICATIONS, methods)).toEqual([]);
  expect(unknownTo(ITEMS, all(typesIn('v2/ThreadItem'), /"type": "(\w+)"/g))).toEqual([]);
});

test("the tables have a row for each of the Claude Agent SDK's published messages", async () => {
  const { name, version, packages } = claudeCode('sdk', 'bare');
  const file = path.join(
    await install(name, version, packages),
    'node_modules/@anthropic-ai/claude-agent-sdk/sdk.d.ts',
  );
  const types = readFileSync(file, 'utf8');
  const bodyOf = (type: string) =>
    types.split(`declare type ${type} = `)[1]!.split(/\n(?=\/\*\*|export |declare )/)[0]!;
  const bodies = all(bodyOf('SDKMessage'), /(SDK\w+)/g)
    .map(bodyOf)
    .join('\n');
  expect(unknownTo(MESSAGES, all(bodies, /^ {4}type: '(\w+)'/gm))).toEqual([]);
  expect(unknownTo(SYSTEM, all(bodies, /^ {4}subtype: '(\w+)'/gm))).toEqual([]);
});
