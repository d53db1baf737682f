import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { zstdDecompressSync } from 'node:zlib';
import type { ElementHandle, Page } from 'puppeteer-core';
import type { Driver, Place } from '../rig/driver.ts';
import { writeFiles } from '../rig/files.ts';
import { MARKER } from '../rig/scripts.ts';

const version = '2026.9.6';
/** The page sends the gateway's token on its socket, so the marker shows that it is not kept either. */
const TOKEN = `token-${MARKER}`;
const OFFLINE = [
  'DISABLE_BONJOUR',
  'NO_AUTO_UPDATE',
  'NO_RESPAWN',
  'OFFLINE',
  'SKIP_CHANNELS',
  'SKIP_CRON',
  'SKIP_GMAIL_WATCHER',
  'SKIP_CANVAS_HOST',
];
const COMPOSER = '.agent-chat__composer-combobox textarea';
const SEND = '.new-session-page__start-submit:not([class*="--blocked"]), .chat-send-btn--send';
const MODEL = {
  id: 'scripted',
  name: 'Scripted',
  reasoning: true,
  input: ['text'],
  contextWindow: 200_000,
  maxTokens: 8000,
};

const settings = ({ home, project, port, modelUrl }: Place) => ({
  gateway: { mode: 'local', bind: 'loopback', port, auth: { mode: 'token', token: TOKEN } },
  update: { checkOnStart: false },
  telemetry: { enabled: false },
  discovery: { mdns: { mode: 'off' } },
  logging: { file: path.join(home, 'openclaw.log') },
  plugins: { enabled: false },
  browser: { enabled: false },
  tools: { allow: ['exec', 'ask_user', 'sessions_spawn'], exec: { mode: 'ask' } },
  agents: {
    defaults: {
      workspace: project,
      skipBootstrap: true,
      model: { primary: 'demo/scripted' },
      heartbeat: { every: '0m' },
    },
  },
  models: {
    mode: 'replace',
    catalogRefresh: { enabled: false },
    providers: { demo: { baseUrl: modelUrl, apiKey: 'none', api: 'openai-completions', models: [MODEL] } },
  },
});

const indirect = (id: string, args: object) => ({ name: 'tool_call', input: { id, args } });

/** The page keeps the panes of other sessions in the document, out of sight. */
async function shown(page: Page, selector: string): Promise<ElementHandle> {
  const find = (css: string) =>
    [...document.querySelectorAll(css)].find(
      (element) => !element.closest('[inert]') && element.checkVisibility({ visibilityProperty: true }),
    );
  return (await page.waitForFunction(find, {}, selector)) as ElementHandle;
}

/** The messages in the gateway's own transcripts. */
function transcriptsOf({ home }: Place): any[] {
  const file = path.join(home, '.openclaw/agents/main/agent/openclaw-agent.sqlite');
  const database = new DatabaseSync(file, { readOnly: true, timeout: 10_000 });
  const rows = database.prepare('SELECT event_json, event_zstd FROM transcript_events').all();
  database.close();
  return rows.map((row) => JSON.parse(`${row.event_json ?? zstdDecompressSync(row.event_zstd as Uint8Array)}`).message);
}

export const openclaw: Driver = {
  name: 'openclaw',
  version,
  packages: { npm: [`openclaw@${version}`] },

  async configure(place) {
    await writeFiles(path.join(place.home, '.openclaw'), { 'openclaw.json': settings(place) });
    return {
      // `./work` runs unasked, unless the call itself asks for an approval.
      command: ['sh', '-c', 'openclaw approvals allowlist add "$PWD/work" && exec openclaw gateway run'],
      env: Object.fromEntries(OFFLINE.map((name) => [`OPENCLAW_${name}`, '1'])),
    };
  },
  readyPath: '/readyz',

  tools: {
    work: (command, needsApproval) => ({ name: 'exec', input: { command, ...(needsApproval && { ask: 'always' }) } }),
    // By default, all but the core tools are reached through `tool_call`.
    question: (question, options) =>
      indirect('ask_user', {
        questions: [{ id: 'way', header: 'Way', question, options: options.map((label) => ({ label })) }],
      }),
    subagent: (task) => indirect('sessions_spawn', { task }),
  },

  buttons: {
    model: '[data-chat-model-select]',
    stop: 'button[aria-label^="Stop"]',
    approve: 'button::-p-text(Allow once)',
    deny: 'button::-p-text(Deny)',
  },
  async open(page, { origin }) {
    await page.goto(`${origin}/new#token=${TOKEN}`);
    await page.waitForSelector('[data-chat-model-select] ::-p-text(Scripted)', { timeout: 90_000 });
  },
  async prompt(page, text) {
    const composer = await shown(page, COMPOSER);
    await composer.click();
    // A prompt that was refused stays in the composer.
    await composer.evaluate((textarea) => (textarea as HTMLTextAreaElement).select());
    await page.keyboard.sendCharacter(text);
    await (await shown(page, SEND)).asLocator().click();
  },
  async answer(page) {
    await page.locator('.chat-question-panel__option-copy').click();
    await page.locator('.chat-question-panel__advance').click();
  },
  async newSession(page) {
    await page.locator('[aria-label^="New "]').click();
    await shown(page, '.new-session-page__start-submit');
  },

  async executions(place, callIds) {
    const messages = transcriptsOf(place);
    return callIds.map((id) => {
      const { timestamp, details } = messages.find((message) => message?.toolCallId === id);
      return { start: timestamp - details.durationMs, end: timestamp };
    });
  },
};
